package release

import (
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A Waiver is a maintainer's reason for publishing despite an error. As it is
// given, its path may be a pattern. A manifest has one for each file.
type Waiver struct {
	Rule   string `json:"rule"`
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// ParseWaiver reads RULE:PATH=REASON. The path ends at the first "=" that has
// no backslash before it.
func ParseWaiver(text string) (Waiver, error) {
	rule, rest, _ := strings.Cut(text, ":")
	end := strings.Index(strings.ReplaceAll(rest, `\=`, "  "), "=")
	if end < 0 || strings.TrimSpace(rest[end+1:]) == "" {
		return Waiver{}, fault.Invalid.Errorf("--waive %q: want RULE:PATH=REASON, with the rule as the finding gives it, and its path or a pattern", text)
	}
	w := Waiver{Rule: strings.TrimSpace(rule), Path: strings.TrimSpace(rest[:end]), Reason: strings.TrimSpace(rest[end+1:])}
	return w, w.Validate()
}

// Validate refuses a waiver whose reason could not stand in a manifest.
func (w Waiver) Validate() error {
	if err := ValidateReason(w.Reason); err != nil {
		return fmt.Errorf("--waive %s:%s: %w", w.Rule, w.Path, err)
	}
	return nil
}

// Covers reports whether the waiver names this very finding, as a manifest's does.
func (w Waiver) Covers(f Finding) bool { return w.Rule == f.Rule && w.Path == f.Path }

// Matches is Covers for a waiver whose path may be a pattern.
func (w Waiver) Matches(f Finding) bool { return w.Rule == f.Rule && MatchPath(w.Path, f.Path) }

// MatchPath reports whether a pattern names a path, its file or a folder above it.
func MatchPath(pattern, file string) bool {
	if pattern == file {
		return true
	}
	if pattern == "" {
		return false
	}
	pattern, file = path.Clean(pattern), path.Clean(file)
	return pattern == "." || strings.HasPrefix(file, pattern+"/") ||
		doublestar.MatchUnvalidated(pattern, file) ||
		doublestar.MatchUnvalidated(pattern, path.Base(file)) ||
		doublestar.MatchUnvalidated(pattern+"/**", file)
}
