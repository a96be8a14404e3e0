package check

import (
	"cmp"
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
}

var rules = map[string]*Rule{}

// Rules lists every rule by ID.
func Rules() (list []Rule) {
	for _, rule := range rules {
		list = append(list, *rule)
	}
	slices.SortFunc(list, func(a, b Rule) int { return cmp.Compare(a.ID, b.ID) })
	return list
}

// Absolute reports whether a finding's bytes may not even be stored.
func Absolute(f release.Finding) bool { return rules[f.Rule] != nil && rules[f.Rule].Absolute }

func define(rule Rule) *Rule {
	rules[rule.ID] = &rule
	return &rule
}

func errorRule(id, meaning, cure string) *Rule {
	return define(Rule{ID: id, Severity: release.Error, Meaning: meaning, Cure: cure})
}

func warningRule(id, meaning, cure string) *Rule {
	return define(Rule{ID: id, Severity: release.Warning, Meaning: meaning, Cure: cure})
}

func absoluteRule(id, meaning, cure string) *Rule {
	return define(Rule{ID: id, Severity: release.Error, Meaning: meaning, Cure: cure, Absolute: true})
}

// A report gathers what the rules say of one artifact: one finding a rule,
// however often it is broken.
type report struct{ breaches []breach }

type breach struct {
	rule    *Rule
	line    int64
	message string
	count   int64
}

// add records a breach at a line, or at none if line is 0. Later breaches of
// the same rule are only counted.
func (r *report) add(rule *Rule, line int64, format string, args ...any) {
	r.addMany(rule, line, 1, format, args...)
}

// addMany is add for a breach that stands for count of them.
func (r *report) addMany(rule *Rule, line, count int64, format string, args ...any) {
	if i := slices.IndexFunc(r.breaches, func(b breach) bool { return b.rule == rule }); i >= 0 {
		r.breaches[i].count += count
		return
	}
	r.breaches = append(r.breaches, breach{rule, line, fmt.Sprintf(format, args...), count})
}

func (r *report) broke(rule *Rule) bool {
	return slices.ContainsFunc(r.breaches, func(b breach) bool { return b.rule == rule })
}

// forbidden reports whether an absolute rule is broken.
func (r *report) forbidden() bool {
	return slices.ContainsFunc(r.breaches, func(b breach) bool { return b.rule.Absolute })
}

func (r *report) findings(path string) (findings []release.Finding) {
	for _, b := range r.breaches {
		message := b.message
		if b.count > 1 {
			message += fmt.Sprintf(" (the first of %s)", humanize.Comma(b.count))
		}
		findings = append(findings, release.Finding{
			Rule: b.rule.ID, Severity: b.rule.Severity, Path: path, Line: b.line, Message: message + "; " + b.rule.Cure,
		})
	}
	return findings
}
