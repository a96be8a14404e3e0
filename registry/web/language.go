package web

import (
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/ingeotec/acervo/internal/base/words"
)

var languages = sync.OnceValue(func() language.Matcher {
	return language.NewMatcher([]language.Tag{language.English, language.Spanish})
})

// Language returns "en" or "es", by the first of the wishes that either suits.
// A wish is a language's code or an Accept-Language header.
func Language(wishes ...string) string {
	if strings.Join(wishes, "") == "" {
		return "en"
	}
	_, i := language.MatchStrings(languages(), wishes...)
	return []string{"en", "es"}[i]
}

// spanish maps the templates' English to Spanish.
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

// A speaker writes phrases, numbers and dates in one language.
type speaker struct {
	language string
	printer  *message.Printer
}

func speakerOf(code string) speaker { return speaker{code, message.NewPrinter(language.Make(code))} }

// translate takes English, with the verbs of fmt if there are arguments.
func (s speaker) translate(text string, args ...any) string {
	if s.language == "es" && spanish()[text] != "" {
		text = spanish()[text]
	}
	if len(args) == 0 {
		return text
	}
	return s.printer.Sprintf(text, args...)
}

// number leaves an unknown figure blank.
func (s speaker) number(n any) string {
	if known, ok := n.(*int64); ok {
		if known == nil {
			return ""
		}
		n = *known
	}
	return s.printer.Sprint(number.Decimal(n, number.MaxFractionDigits(4)))
}

func (s speaker) size(bytes int64) string {
	text := strings.Replace(words.Bytes(bytes), " ", "\u00a0", 1)
	if s.language == "es" {
		return strings.Replace(text, ".", ",", 1)
	}
	return text
}

func (s speaker) date(t time.Time) string {
	return s.translate("%[1]s %[2]s %[3]s", t.Format("2"), s.translate(t.Month().String()), t.Format("2006"))
}
