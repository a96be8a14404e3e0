package check

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/release"
)

// A Rule is one thing that a check looks for.
type Rule struct {
	ID       string
	Severity release.Severity
	Meaning  string // a sentence for the manual
	Cure     string // a clause that ends each finding's message
	Absolute bool   // no waiver lets it through, and the bytes are never stored

	cutShort bool // the file ends too soon
	doubt    bool // an absolute rule that does not hold up a restore
	unread   bool // the doubt is only that the file was not vetted whole
}

// ErrorRule makes a rule whose breach stops a release, unless it is waived.
func ErrorRule(id, meaning, cure string) *Rule {
	return &Rule{ID: id, Severity: release.Error, Meaning: meaning, Cure: cure}
}

// WarningRule makes a rule whose breach stops nothing but a strict check.
func WarningRule(id, meaning, cure string) *Rule {
	return &Rule{ID: id, Severity: release.Warning, Meaning: meaning, Cure: cure}
}

// AbsoluteRule makes a rule that cannot be waived.
func AbsoluteRule(id, meaning, cure string) *Rule {
	return &Rule{ID: id, Severity: release.Error, Meaning: meaning, Cure: cure, Absolute: true}
}

// CutShortRule makes the ErrorRule for a file that ends too soon, which is worth fetching again.
func CutShortRule(id, meaning, cure string) *Rule {
	rule := ErrorRule(id, meaning, cure)
	rule.cutShort = true
	return rule
}

// DoubtRule makes an AbsoluteRule for what is not proved harmless. It does not
// keep a release that was published already from being restored.
func DoubtRule(id, meaning, cure string) *Rule {
	rule := AbsoluteRule(id, meaning, cure)
	rule.doubt = true
	return rule
}

// UnreadRule makes the DoubtRule for a guarded file that was not vetted whole.
func UnreadRule(id, meaning, cure string) *Rule {
	rule := DoubtRule(id, meaning, cure)
	rule.unread = true
	return rule
}

// Absolute reports whether a finding's bytes may not even be stored.
func Absolute(f release.Finding) bool { return f.Absolute }

// A Report gathers what the rules say of one artifact: one finding a rule,
// however often it is broken.
type Report struct{ breaches []breach }

type breach struct {
	rule    *Rule
	line    int64
	message string
	count   int64
}

// Add records a breach at a line, or at none if line is 0. Later breaches of
// the same rule are only counted.
func (r *Report) Add(rule *Rule, line int64, format string, args ...any) {
	r.AddMany(rule, line, 1, format, args...)
}

// AddMany is Add for a breach that stands for count of them.
func (r *Report) AddMany(rule *Rule, line, count int64, format string, args ...any) {
	if i := slices.IndexFunc(r.breaches, func(b breach) bool { return b.rule == rule }); i >= 0 {
		r.breaches[i].count += count
		return
	}
	r.breaches = append(r.breaches, breach{rule, line, fmt.Sprintf(format, args...), count})
}

// Broke reports whether a breach of the rule has been recorded.
func (r *Report) Broke(rule *Rule) bool {
	return slices.ContainsFunc(r.breaches, func(b breach) bool { return b.rule == rule })
}

// forbidden reports whether an absolute rule is broken.
func (r *Report) forbidden() bool {
	return slices.ContainsFunc(r.breaches, func(b breach) bool { return b.rule.Absolute })
}

func (r *Report) findings(path string) (findings []release.Finding) {
	for _, b := range r.breaches {
		message := b.message
		if b.count > 1 {
			message += fmt.Sprintf(" (the first of %s)", humanize.Comma(b.count))
		}
		findings = append(findings, release.Finding{
			Rule:     b.rule.ID,
			Severity: b.rule.Severity,
			Path:     path,
			Line:     b.line,
			Message:  message + "; " + b.rule.Cure,
			Absolute: b.rule.Absolute,
		})
	}
	return findings
}
