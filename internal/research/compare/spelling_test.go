package compare

import (
	"slices"
	"testing"
)

func TestAWordSaysWhyItIsCountedAsAnother(t *testing.T) {
	for typed, want := range map[string]struct {
		token   string
		reasons []Reason
	}{
		"casa":    {"casa", nil},
		"cachai":  {"cachaha", []Reason{Laughs}},
		"jajaja":  {"jaja", []Reason{Laughs}},
		"Jaime":   {"jajame", []Reason{Capitals, Laughs}},
		"Haití":   {"hahati", []Reason{Capitals, Accents, Laughs}},
		"año":     {"ano", []Reason{Accents}},
		"goool":   {"gool", []Reason{Repeats}},
		"#chamba": {"_htag", []Reason{Hashtags}},
		"@Ana":    {"_usr", []Reason{Mentions}},
		"2018":    {"0", []Reason{Numbers}},
	} {
		token := SpellingsOf(typed).Tokens[0]
		if reasons := reasonsFor(typed, token); token != want.token || !slices.Equal(reasons, want.reasons) {
			t.Errorf("%s is counted as %s, because %q", typed, token, reasons)
		}
	}
	for token, want := range map[string]Reason{"cachaha": Laughs, "jaja": "", "_htag": Hashtags, "salu0": Numbers, "casa": ""} {
		if got := OddityOf(token); got != want {
			t.Errorf("%s is explained by %q", token, got)
		}
	}
}
