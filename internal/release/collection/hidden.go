package collection

import (
	"path"
	"slices"
	"strings"
)

// Hidden names, which start with a dot, often hold secrets and stale copies. So
// one is in a release only where a path of the definition has that dot too: a
// star never stands for it, and a whole folder does not take it in.

// IsHidden reports whether any name in a path starts with a dot.
func IsHidden(file string) bool { return strings.HasPrefix(file, ".") || strings.Contains(file, "/.") }

// isForbiddenName reports whether a hidden name would lead out of a folder, or
// has a meaning to git, the Hub or acervo wherever a release is copied.
func isForbiddenName(name string) bool {
	rest, hidden := strings.CutPrefix(strings.ToLower(name), ".")
	if !hidden {
		return false
	}
	return strings.Trim(rest, ". ") == "" || rest == "cache" || strings.HasPrefix(rest, "git") ||
		strings.HasPrefix(rest, "acervo") || strings.HasSuffix(rest, ".part")
}

// spellsDots reports whether the slot's path has each leading dot of a file that fits it.
func (s slot) spellsDots(file string) bool {
	if !IsHidden(file) {
		return true
	}
	spelled := strings.Split(strings.TrimPrefix(s.path, topFolder), "/")
	for i, name := range strings.Split(file, "/") {
		if IsHidden(name) && (i >= len(spelled) || !IsHidden(spelled[i]) || isForbiddenName(name)) {
			return false
		}
	}
	return true
}

var marksAsStars = strings.NewReplacer(regionMark, shardMark, numberMark, shardMark)

// hiddenNamesIn returns patterns for the hidden names in a kind's path.
func hiddenNamesIn(pattern string) (names []string) {
	for name := range strings.SplitSeq(strings.TrimPrefix(pattern, topFolder), "/") {
		if IsHidden(name) {
			names = append(names, onlyStars.Replace(marksAsStars.Replace(fold(name))))
		}
	}
	return names
}

// Spells reports whether some path of the definition has a hidden name, which is then worth a look.
func (c *Collection) Spells(hiddenName string) bool {
	return !isForbiddenName(hiddenName) && slices.ContainsFunc(c.grid().hiddenNames, func(pattern string) bool {
		fits, _ := path.Match(pattern, fold(hiddenName)) // it is well formed
		return fits
	})
}
