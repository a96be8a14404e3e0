package web

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render"
)

var languages = sync.OnceValue(func() language.Matcher {
	return language.NewMatcher([]language.Tag{language.English, language.Spanish})
})

// Language returns English or Spanish, by the first of the wishes that either
// suits. A wish is a language's code or an Accept-Language header.
func Language(wishes ...string) render.Language {
	if strings.Join(wishes, "") != "" {
		if _, i := language.MatchStrings(languages(), wishes...); i == 1 {
			return render.Language{Code: "es", Phrases: spanish()}
		}
	}
	return render.Language{Code: "en"}
}

// spanish holds the phrases by their English, and the rules' meanings by their IDs.
var spanish = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	names, _ := fs.Glob(files, "spanish/*.yaml")
	for _, name := range names {
		var part map[string]string
		data, _ := files.ReadFile(name)
		if err := yaml.Unmarshal(data, &part); err != nil {
			panic(fmt.Sprintf("%s: %v", name, err))
		}
		maps.Copy(all, part)
	}
	return all
})

// byRegionName returns rows in the order of their regions' names for the reader, with the pooled one last.
func byRegionName[T any](p render.Published, rows []T, code func(T) string) []T {
	names := map[string]string{}
	for _, row := range rows {
		names[code(row)] = p.RegionName(code(row))
	}
	place := map[string]int{collection.All: 1}
	alphabet := collate.New(language.Make(p.Language.Code))
	return slices.SortedStableFunc(slices.Values(rows), func(a, b T) int {
		return cmp.Or(place[code(a)]-place[code(b)], alphabet.CompareString(names[code(a)], names[code(b)]))
	})
}

func regionCode(r collection.Region) string { return r.Code }
