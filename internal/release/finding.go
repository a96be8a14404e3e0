package release

import (
	"fmt"
	"slices"
)

// A Severity says whether a finding stops a release.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Finding is what a check says.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Path     string   `json:"path"`
	Line     int64    `json:"line,omitempty"`
	Message  string   `json:"message"`
	// Absolute says that no waiver lets the file through, and that its bytes are never stored.
	Absolute bool   `json:"absolute,omitempty"`
	Waived   string `json:"waived,omitempty"` // the reason for which an error was let through
}

func (f Finding) String() string {
	place := f.Path
	if f.Line > 0 {
		place = fmt.Sprintf("%s:%d", f.Path, f.Line)
	}
	label := string(f.Severity)
	if f.Waived != "" {
		label = "waived"
	}
	return fmt.Sprintf("%s: %s: %s [%s]", place, label, f.Message, f.Rule)
}

// Blocks reports whether the finding stops a release: it is an error, and is not waived.
func (f Finding) Blocks() bool { return f.Severity == Error && f.Waived == "" }

// Errors returns the findings that stop a release.
func Errors(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !f.Blocks() })
}
