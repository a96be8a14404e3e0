package check_test

import (
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func TestASecretIsAnErrorThatDoesNotQuoteIt(t *testing.T) {
	const body = "QwErTyUiOpAsDfGhJkLzXcVbNmQwErTyUi"
	token := "hf_" + body
	padding := strings.Repeat("some words\n", 20_000)
	for _, c := range []struct {
		format           collection.Format
		path, text, want string
	}{
		{"bytes", "run.sh", padding + "export HF_TOKEN=" + token, "run.sh:20001"},
		{"bytes", "run.log.gz", checktest.Gzipped("a\n" + token + "\n"), "run.log.gz:2"},
		{"bytes", "events", "\x00\x00" + token + "\x00", "at byte 2"},
		{"text", "notes.txt", token + "\n", "notes.txt:1"},
		{"jsonl", "a.jsonl", `{"text": "use ` + token + `"}` + "\n", "a.jsonl:1"},
		{"card", "a.card.md", "---\nlicense: " + token + "\n---\n", "a.card.md:2"}, // which another finding would quote
		{"transformers", "tokenizer_config.json", `{"token": "` + token + `"}`, "tokenizer_config.json:1"},
		{"transformers", "training_args.bin", "PK\x03\x04\x00" + padding + "X%\x00\x00\x00" + token + "q\x12", "at byte"},
	} {
		found := false
		for _, finding := range checktest.InspectAs(t, c.format, c.path, []byte(c.text)).Findings {
			found = found || finding.Rule == "file/secret" && strings.Contains(finding.String(), c.want)
			if strings.Contains(finding.String(), body[:8]) {
				t.Errorf("%s quotes the token", finding)
			}
		}
		if !found {
			t.Errorf("%s: no secret was found at %s", c.path, c.want)
		}
	}
}
