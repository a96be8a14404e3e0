package check

import (
	"slices"

	"github.com/ingeotec/acervo/internal/release"
)

// ruleOf returns the rule behind a finding. One that this program does not know is empty.
func (formats Formats) ruleOf(f release.Finding) *Rule {
	broken := func(rule *Rule) bool { return rule.ID == f.Rule }
	for _, format := range formats {
		if i := slices.IndexFunc(format.Rules, broken); i >= 0 {
			return format.Rules[i]
		}
	}
	if i := slices.IndexFunc(engineRules, broken); i >= 0 {
		return engineRules[i]
	}
	return &Rule{ID: f.Rule}
}

// CutShort reports whether a finding says that its file ends too soon.
func (formats Formats) CutShort(f release.Finding) bool { return formats.ruleOf(f).cutShort }

func (formats Formats) isDoubt(f release.Finding) bool { return f.Absolute && formats.ruleOf(f).doubt }

func (formats Formats) isUnread(f release.Finding) bool {
	return f.Absolute && formats.ruleOf(f).unread
}

// WithoutDoubts leaves out the findings of each DoubtRule.
func (formats Formats) WithoutDoubts(findings []release.Finding) []release.Finding {
	return slices.DeleteFunc(slices.Clone(findings), formats.isDoubt)
}

// WithoutUnread leaves out the findings of each UnreadRule.
func (formats Formats) WithoutUnread(findings []release.Finding) []release.Finding {
	return slices.DeleteFunc(slices.Clone(findings), formats.isUnread)
}

// WithoutEchoes drops the finding of an UnreadRule where another error gives
// its cause. It matters only once that error is waived.
func (formats Formats) WithoutEchoes(findings []release.Finding) []release.Finding {
	hasCause := map[string]bool{}
	for _, cause := range release.Errors(formats.WithoutUnread(findings)) {
		hasCause[cause.Path] = true
	}
	return slices.DeleteFunc(findings, func(f release.Finding) bool {
		return formats.isUnread(f) && hasCause[f.Path]
	})
}
