package gitdoc

import (
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/release/collection"
)

const (
	typed   = "| country | users | tweets |\n|:--|--:|--:|\n| Peru | 1 | 2 |\n  | | |\n Total | 1 | 2 |"
	written = "<!-- acervo:corpus -->\n\nnew\n\n<!-- /acervo:corpus -->"
)

func rewritten(source string) (string, error) {
	d, err := parse("page.md", []byte(source))
	if err == nil {
		err = d.adopt("corpus", func(header []string) (bool, []string) { return IsCorpusHeader(new(collection.Collection), header) })
	}
	if err != nil {
		return "", err
	}
	page, _ := d.rewrite(map[string]string{"corpus": "new\n"})
	return string(page), nil
}

func TestOnlyTheBlockChanges(t *testing.T) {
	// Each page has @ where its block is.
	for _, page := range []string{
		"@",
		"\ufeff@\n",
		"---\ntitle: x\n---\n# Título  \n\n@\n\n\n\ttabs \xff\n",
		"Right above:\n@\nand right below.\n",
		"```\n" + typed + "\n<!-- acervo:corpus -->\n```\n\n@\n\nWrite `<!-- /acervo:corpus -->` or\n\n    <!-- acervo:x -->\n",
		"<details>\n\n@\n\n</details>\n\n| country | tweets per user | tokens per tweet |\n|-|-|-|\n",
		"<!-- acervo:mirrors -->\n\n" + typed + "\n\n<!-- /acervo:mirrors -->\n\n@\n",
	} {
		for _, block := range []string{typed, written, "<!-- acervo:corpus --><!-- /acervo:corpus -->", "<!-- acervo:corpus -->\n" + typed + "\n<!-- /acervo:corpus -->"} {
			for _, end := range []string{"\n", "\r\n"} {
				spell := func(block string) string { return strings.ReplaceAll(strings.Replace(page, "@", block, 1), "\n", end) }
				if !strings.Contains(spell(block), "\n") && end != "\n" {
					continue
				}
				if got, err := rewritten(spell(block)); err != nil || got != spell(written) {
					t.Errorf("%q became\n%q, %v", spell(block), got, err)
				}
			}
		}
	}
}

func TestMarkersKeepTheirSpelling(t *testing.T) {
	got, err := rewritten("a\r\n<!--ACERVO:Corpus-->\nold\n<!--  / acervo: corpus -->\r\nb")
	if want := "a\r\n<!--ACERVO:Corpus-->\n\nnew\n\n<!--  / acervo: corpus -->\r\nb"; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDoubtfulPagesAreRefused(t *testing.T) {
	for source, want := range map[string]string{
		"\n<!-- acervo:corpus -->\ntext":                                 "page.md:2: the corpus block begins here, and never ends",
		"<!-- acervo:corpus -->\ntext\n" + written:                       "page.md:1: the corpus block begins here, and never ends",
		"\n\n<!-- /acervo:corpus -->":                                    "page.md:3: the corpus block ends here, and never began",
		typed + "\n\n" + typed:                                           "page.md:7: this table and the one at line 1",
		"| code | users | tweets | notes |\n|-|-|-|-|\n| PE | 1 | 2 | x": `would lose its column "notes"`,
		"\xff\xfe#\x00":                                                  "not text in UTF-8",
	} {
		if _, err := rewritten(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add("# a\r\n\r\n" + typed + "\r\n\r\nb")
	f.Add("a\n" + written + "\n```\n" + written)
	f.Fuzz(func(t *testing.T, source string) {
		once, err := rewritten(source)
		if err != nil {
			return
		}
		if !marker.MatchString(source) && once != source {
			before, rest, _ := strings.Cut(once, opening("corpus"))
			_, after, _ := strings.Cut(rest, closing("corpus"))
			if !strings.HasPrefix(source, before) || !strings.HasSuffix(source, after) {
				t.Errorf("bytes outside the block changed: %q", once)
			}
			if twice, err := rewritten(once); err != nil || twice != once {
				t.Errorf("%q became %q, %v", once, twice, err)
			}
		}
		_, _ = Read([]byte(source))
	})
}
