package collection

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/language"
)

// A Text is what a definition tells people about a collection or a kind, in one language.
type Text struct {
	Title       string `yaml:"title,omitempty" json:"title,omitempty"`
	Description string `yaml:"description,omitempty" json:"description,omitempty"`
}

// A KindText adds the words that stand for a kind in the grid.
type KindText struct {
	Text   `yaml:",inline"`
	Column string `yaml:"column,omitempty" json:"column,omitempty"`
	Link   string `yaml:"link,omitempty" json:"link,omitempty"`
}

// TextIn returns the collection's title and description for readers of a language.
//
// A release never changes, so its definition lacks what was translated after
// it. That is taken from the later definitions, as long as they still have the
// wording that the release has.
func (c *Collection) TextIn(language string, later ...*Collection) Text {
	original, text := Text{c.Title, c.Description}, c.Translations[language]
	for _, other := range later {
		text.borrow(original, Text{other.Title, other.Description}, other.Translations[language])
	}
	return Text{cmp.Or(text.Title, c.Title, c.Name), cmp.Or(text.Description, c.Description)}
}

// KindTextIn is TextIn for a kind.
func (c *Collection) KindTextIn(language, name string, later ...*Collection) KindText {
	kind, _ := c.Kind(name)
	original, text := Text{kind.Title, kind.Description}, kind.Translations[language]
	for _, definition := range later {
		other, ok := definition.Kind(name)
		if !ok || other.Format != kind.Format {
			continue
		}
		translated := other.Translations[language]
		text.borrow(original, Text{other.Title, other.Description}, translated.Text)
		text.Column = cmp.Or(text.Column, borrowed(kind.Column, other.Column, translated.Column))
		text.Link = cmp.Or(text.Link, borrowed(kind.Link, other.Link, translated.Link))
	}
	return KindText{
		Text:   Text{cmp.Or(text.Title, kind.Title, name), cmp.Or(text.Description, kind.Description)},
		Column: cmp.Or(text.Column, kind.Column),
		Link:   cmp.Or(text.Link, kind.Link, name),
	}
}

// borrow fills the gaps in the translation of original from that of a later text.
func (t *Text) borrow(original, later, translated Text) {
	t.Title = cmp.Or(t.Title, borrowed(original.Title, later.Title, translated.Title))
	t.Description = cmp.Or(t.Description, borrowed(original.Description, later.Description, translated.Description))
}

// borrowed returns what a later wording and its translation can lend to the original wording.
func borrowed(original, later, translated string) string {
	switch original {
	case later:
		return translated
	case "":
		return cmp.Or(translated, later)
	default:
		return ""
	}
}

func (c *Collection) validateTranslations() error {
	if err := validateLanguages(c.Translations); err != nil {
		return err
	}
	for i, kind := range c.Kinds {
		if err := validateLanguages(kind.Translations); err != nil {
			return at(err, "kinds", i)
		}
	}
	return nil
}

// validateLanguages refuses a translation that no reader would ever be shown.
func validateLanguages[T any](translations map[string]T) error {
	for _, code := range slices.Sorted(maps.Keys(translations)) {
		if base, err := language.ParseBase(code); err != nil || base.String() != code {
			return at(fmt.Errorf("a translation stands under %.40q; use its language's shortest code in lower case, such as es", code), "translations", code)
		}
	}
	return nil
}
