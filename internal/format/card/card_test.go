package card

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/ingeotec/acervo/internal/release"
)

const sound = `---
license: mit
language: [es]
model-index:
- name: MX
  results:
  - task: {type: text-classification}
    dataset: {type: emoji-15, name: Emoji-15, split: test}
    metrics:
    - {type: accuracy, value: 0.4885}
    - {type: perplexity, value: 23.4}
- name: majority
  results:
  - task: {type: text-classification}
    dataset: {type: emoji-15, name: Emoji-15, split: test}
    metrics: [{type: accuracy, value: 0.21}]
---
# Vectores de México

PROSE
`

func flawsOf(text string) []Flaw {
	c, err := Parse([]byte(text))
	if flaw, ok := errors.AsType[*Flaw](err); ok {
		return []Flaw{*flaw}
	}
	return c.Flaws
}

func TestSavedAnyWay(t *testing.T) {
	own := release.Metric{Task: "text-classification", Dataset: "Emoji-15", Split: "test", Type: "accuracy", Value: 0.4885}
	perplexity, baseline := own, own
	perplexity.Type, perplexity.Value = "perplexity", 23.4
	baseline.Baseline, baseline.Value = "majority", 0.21
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sound)
	for name, text := range map[string]string{
		"plain":         sound,
		"BOM":           "\uFEFF" + sound,
		"UTF-16":        utf16,
		"CRLF":          strings.ReplaceAll(sound, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(sound, "\n", "\r"),
		"blank first":   "\n" + sound,
		"decimal comma": strings.NewReplacer("0.4885", "0,4885", "0.21", "0,21").Replace(sound),
		"quoted comma":  strings.Replace(sound, "0.4885", `"0,4885"`, 1),
		"percentage":    strings.Replace(sound, "0.4885", "48,85 %", 1),
		"margin":        strings.Replace(sound, "0.4885", "0.4885 ± 0.01", 1),
	} {
		c, err := Parse([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff([]release.Metric{own, perplexity, baseline}, c.Metrics); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if c.Flaws != nil || c.License != "mit" || c.Body != "# Vectores de México\n\nPROSE\n" {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}

func TestFlaws(t *testing.T) {
	for _, test := range []struct {
		old, replacement string
		kind             Kind
		line             int
		says             string
	}{
		{"México", "M\xe9xico", NotText, 18, "UTF-8"},
		{"PROSE", strings.Repeat("a", MaxSize), NotText, 0, "1 MiB"},
		{"PROSE", strings.Repeat("[a](", 100_000), NotText, 20, "far longer"},
		{"PROSE", strings.Repeat("|", 1000) + strings.Repeat("\na", 1000), NotText, 220, "far longer"},
		{sound, "Only text.", NoFrontMatter, 1, "no front matter"},
		{"\n---\n", "\n", BadFrontMatter, 1, "closes"},
		{sound, "---\n- a\n---\ntext", BadFrontMatter, 2, "not a mapping"},
		{"language: [es]", "language: [es]\nlicense: mit", BadFrontMatter, 4, "already defined"},
		{"language: [es]", "language: es: MX", BadFrontMatter, 3, "not valid YAML"},
		{"language: [es]", "language: es\ntags: {a: b}", BadFrontMatter, 4, "tags must be"},
		{"license: mit\n", "", BadLicense, 0, "no license"},
		{"mit", "MIT", BadLicense, 2, "written mit"},
		{"mit", "free", BadLicense, 2, "not one of"},
		{"mit", "other", BadLicense, 2, "license_link"},
		{"language: [es]\n", "", BadLanguage, 0, "no language"},
		{"[es]", "es-MX", BadLanguage, 3, "language_bcp47"},
		{"[es]", "Spanish", BadLanguage, 3, "ISO 639"},
		{"- name: MX\n  results", "- results", BadModelIndex, 5, "has no name"},
		{"{type: text-classification}", "classification", BadModelIndex, 7, "task must be a mapping"},
		{"name: Emoji-15, ", "", BadModelIndex, 8, "dataset has no name"},
		{"name: Emoji-15", "name: " + strings.Repeat("a", 2000), BadModelIndex, 8, "1,000 bytes"},
		{", value: 23.4", "", BadModelIndex, 11, "has no value"},
		{"23.4", "high", BadModelIndex, 11, "not a number"},
		{"23.4", ".nan", BadModelIndex, 11, "not a number"},
		{"23.4", "1,234", BadModelIndex, 11, "1.234 or 1234"},
		{"23.4", "TBF", Placeholder, 11, "TBF"},
		{"mit", "TODO", Placeholder, 2, "TODO"},
		{"PROSE", "Fine.\nTODO: say more", Placeholder, 21, "TODO"},
		{"PROSE", "| a | b |\n|-|-|\n| c | **TBF** |", Placeholder, 22, "TBF"},
		{"PROSE", "- Funded by: [More Information Needed]", Placeholder, 20, "[More Information Needed]"},
		{"PROSE", "## Uses\n\n<!-- say how -->\n\n## Limits\n\nFew.", EmptySection, 20, `"Uses"`},
		{"PROSE", "", EmptySection, 18, "Vectores"},
		{"# Vectores de México\n\nPROSE\n", "", EmptySection, 0, "no text"},
		{"PROSE", "It is good.\nIts accuracy is 0,52.", Disagreement, 21, "gives 0,52 for accuracy, but the front matter gives 0.4885 on line 10"},
	} {
		flaws := flawsOf(strings.Replace(sound, test.old, test.replacement, 1))
		if len(flaws) != 1 || flaws[0].Kind != test.kind || flaws[0].Line != test.line || !strings.Contains(flaws[0].Message, test.says) {
			t.Errorf("%.60q: got %+v, want kind %d on line %d saying %q", test.replacement, flaws, test.kind, test.line, test.says)
		}
	}
}

func TestProse(t *testing.T) {
	agree := []string{
		"Accuracy: 0.4885", "accuracy of 0.49", "an accuracy of 48.9%", "an accuracy of 48.85", "49% accuracy", "La exactitud es 0,49.",
		"Accuracy on 15 emojis and 92,178 tweets is 0.489, against 0.21 for the baseline.",
		"The majority class has an accuracy of 21%.", "A random baseline has an accuracy of 0.067.",
		"Accuracy is 0.51 on the dev set.", "Top-5 accuracy is 0.80.", "It improves accuracy by 2.5%.", "Accuracy is 27.9 points higher.",
		"Accuracy is high and F1 is 0.3.", "Accuracy was measured with fastText 0.9 in 2019.", "Accuracy is measured on 20% of the tweets.",
		"accuracy 0.4885 ± 0.02", "Perplexity: 23", "accuracy@5 is high", "Accuracy was measured. The rate was 0.05.",
		"| model | accuracy |\n|-|-|\n| ALL | 0.4777 |\n| MX | **0.4885** |", "| metric | value |\n|-|-|\n| Accuracy | 48,9 % |",
		// Logs, parts of a result, other metrics and changes.
		"| Training Loss | Epoch | Step | Accuracy |\n|-|-|-|-|\n| 0.9 | 1.0 | 50 | 0.41 |\n| 0.6 | 2.0 | 100 | 0.51 |",
		"| Epoch | Accuracy |\n|-|\n| 1.0 | 0.41 |",
		"After the first epoch, accuracy was 0.31.", "- val_accuracy: 0.51", "| Class | Accuracy |\n|-|-|\n| joy | 0.71 |\n| fear | 0.22 |",
		"| Type | Score |\n|-|-|\n| `TOKEN_ACC` | 99.80 |", "| Metric | Value |\n|-|-|\n| dot_accuracy@3 | 0.81 |",
		"| Task | acc_norm |\n|-|-|\n| emoji | 0.61 |", "- Balanced accuracy: 0.31", "- Lemma accuracy: 0.97", "Its balanced accuracy is 0.31.",
		"It has an accuracy@5 of 0.81.", "That is a relative accuracy gain of 12.5%.", "A 12% accuracy improvement.",
		"It retains 97% of accuracy.", "| Model | Relative accuracy |\n|-|-|\n| small | 27.9% |", "The original model has an accuracy of 0.61.",
		"Without pretraining, accuracy is 0.41.", "It was trained in mixed precision at 0.5 the cost.",
		"```\naccuracy = 0.99 # TODO\n```", "<!-- TODO -->\nSirve para todo. TODO EL CORPUS es de MÉTODO propio.",
	}
	disagree := []string{
		"Accuracy: 0.48", "**Accuracy**: `0.4895`", "an accuracy of 52%", "52% accuracy", "52 % de exactitud", "La exactitud es 0,01.",
		"accuracy = 52", "Perplexity: 25", "Perplexity of 2.34 on the test set", "It reaches an accuracy of 0.52 against a baseline of 0.21.",
		"Its accuracy on the test set of\n15 emojis is 0.52.", "Accuracy is 0.52, and perplexity is 23.4.", "- accuracy: .52",
		"## Accuracy\n\n0,52", "**Accuracy:**\n\n- 52% on the test set",
		"- Test accuracy: 0.52", "- eval_accuracy: 0.52", "| Model | Test Accuracy (%) |\n|-|-|\n| MX | 52.0 |",
		"- Accuracy: 0.52\n\n| Epoch | Accuracy |\n|-|-|\n| 1 | 0.4885 |",
		"Accuracy is 0.49.\n\nSo, accuracy is 0.59.", "An accuracy of 0.52 beats the baseline.",
		"| model | accuracy |\n|-|-|\n| majority | 0.21 |\n| MX | 0.52 |", "| metric | value |\n|-|-|\n| Accuracy | 0,52 |",
	}
	for _, prose := range slices.Concat(agree, disagree) {
		flaws := flawsOf(strings.Replace(sound, "PROSE", prose, 1))
		if want := slices.Contains(disagree, prose); want != (len(flaws) > 0) || want && flaws[0].Kind != Disagreement {
			t.Errorf("%q: got %+v", prose, flaws)
		}
	}
}

func TestRoundingAgrees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := float64(rapid.IntRange(2000, 99999).Draw(t, "value")) / 1e5
		digits := rapid.IntRange(2, 5).Draw(t, "digits")
		written := rapid.SampledFrom([]string{
			fmt.Sprintf("%.*f", digits, value), fmt.Sprintf("%.*f%%", digits-2, 100*value),
			strings.Replace(fmt.Sprintf("%.*f", digits, value), ".", ",", 1),
		}).Draw(t, "written")
		text := strings.NewReplacer("0.4885", fmt.Sprintf("%.5f", value), "PROSE", "The accuracy is "+written+".").Replace(sound)
		if flaws := flawsOf(text); flaws != nil {
			t.Fatal(flaws)
		}
	})
}

func TestSpeaks(t *testing.T) {
	for languages, want := range map[string]bool{"es": true, "spa": true, "[en, es]": true, "multilingual": true, "en": false} {
		c, err := Parse([]byte(strings.Replace(sound, "[es]", languages, 1)))
		if err != nil {
			t.Fatal(err)
		}
		if _, got := c.Speaks([]string{"es"}); got != want {
			t.Errorf("%s: got %v", languages, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sound)
	f.Add(strings.Replace(sound, "PROSE", "52% accuracy\n\n| a | accuracy |\n|-|-|\n| loss | 0,5 |", 1))
	f.Fuzz(func(t *testing.T, text string) {
		for _, flaw := range flawsOf(text) {
			if flaw.Message == "" || flaw.Line < 0 {
				t.Fatalf("%+v", flaw)
			}
		}
	})
}
