// Package card reads model cards: Markdown under Hugging Face's front matter,
// which is a YAML mapping between two lines of three dashes.
//
// A byte order mark, UTF-16 with one, and any line ends give the same Card as
// plain UTF-8. Unknown keys are allowed. The first entry of model-index is the
// model that the card describes; entries with other names are its baselines.
package card

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/release"
)

// MaxSize is the size in bytes of the largest card that is read.
const MaxSize = 1 << 20

// A Card is what a model's makers say of it.
type Card struct {
	License  string
	Language []string
	Metrics  []release.Metric
	Body     string // Markdown with LF line ends, not sanitised
	Flaws    []Flaw

	languageLine int
	declared     []declared
}

// A Flaw is something wrong with a card.
type Flaw struct {
	Kind    Kind
	Line    int // 0 if it has no one place
	Message string
}

func (f *Flaw) Error() string {
	if f.Line == 0 {
		return f.Message
	}
	return fmt.Sprintf("line %d: %s", f.Line, f.Message)
}

// A Kind sorts flaws by their cure.
type Kind int

// The kinds of flaw.
const (
	NotText Kind = iota
	NoFrontMatter
	BadFrontMatter
	BadLicense
	BadLanguage
	BadModelIndex
	Placeholder
	EmptySection
	Disagreement // between the prose and the front matter
)

func (c *Card) flag(kind Kind, line int, format string, args ...any) {
	c.Flaws = append(c.Flaws, Flaw{kind, line, fmt.Sprintf(format, args...)})
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	opening  = lazy.Regexp(`\A\s*---[ \t]*(\n|\z)`)
	closing  = lazy.Regexp(`(?m)^---[ \t]*(\n|\z)`)
)

// Parse reads a card. The error is a *Flaw that leaves nothing to show; lesser
// ones are in the card's Flaws.
func Parse(data []byte) (*Card, error) {
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	c := &Card{Body: text}
	if open := opening().FindString(text); open == "" {
		c.flag(NoFrontMatter, 1, "the card has no front matter")
	} else {
		end := closing().FindStringIndex(text[len(open):])
		if end == nil {
			return nil, &Flaw{BadFrontMatter, strings.Count(open, "\n"), "no line of three dashes closes the front matter"}
		}
		c.Body = text[len(open)+end[1]:]
		// Empty lines in place of the opening make YAML's line numbers the file's.
		if err := c.readFrontMatter(strings.Repeat("\n", strings.Count(open, "\n")) + text[len(open):][:end[0]]); err != nil {
			return nil, err
		}
	}
	firstLine := 1 + strings.Count(text[:len(text)-len(c.Body)], "\n")
	if err := checkEffort(c.Body, firstLine); err != nil {
		return nil, err
	}
	c.readBody(firstLine)
	return c, nil
}

func decode(data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", &Flaw{NotText, 0, "the card is larger than the limit of 1 MiB"}
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", &Flaw{NotText, 0, err.Error()}
	}
	text, number := lineEnds.Replace(string(data)), 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", &Flaw{NotText, number, "the line is not UTF-8 text"}
		}
	}
	return text, nil
}
