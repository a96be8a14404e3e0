// Package opaque is the format of the files that acervo does not understand.
// The rules that hold for any file apply to them, and they are searched for tweets.
package opaque

import (
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of such files.
const Name collection.Format = "bytes"

// Format is its entry in the table of formats.
var Format = &check.Format{
	Name:      Name,
	Version:   4,
	Rules:     []*check.Rule{table.RuleUnproven},
	Guard:     table.SearchGuard,
	MayRepeat: isSetting,
}

// settings are the extensions of what folders commonly share: configs, tokenizers, code, notes and licences.
var settings = []string{"", ".cfg", ".ini", ".jinja", ".json", ".md", ".model", ".py", ".toml", ".txt", ".yaml", ".yml"}

func isSetting(place string) bool { return slices.Contains(settings, strings.ToLower(path.Ext(place))) }
