package collection

import (
	"strings"
	"testing"
)

func TestOlderDefinitionsBorrowOnlyTranslationsOfTheirOwnWords(t *testing.T) {
	later, err := BuiltIn(Default)
	if err != nil {
		t.Fatal(err)
	}
	sample, _ := later.Kind("sample")
	older := &Collection{Name: Default, Title: later.Title, Description: "Of 3 countries.", Kinds: []Kind{
		{Name: "sample", Format: sample.Format, Column: "sample", Link: "list"},
		{Name: "vocabulary", Format: sample.Format},
	}}
	if got, want := older.TextIn("es", later), (Text{later.Translations["es"].Title, "Of 3 countries."}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got, want := older.KindTextIn("es", "sample", later), (KindText{sample.Translations["es"].Text, "muestra", "list"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := older.KindTextIn("en", "sample", later).Title; got != sample.Title {
		t.Errorf("a kind with no title of its own is called %q", got)
	}
	if got := older.KindTextIn("es", "vocabulary", later).Title; got != "vocabulary" {
		t.Errorf("a kind of another format is called %q", got)
	}
}

func TestTheDefaultCollectionIsWholeInSpanish(t *testing.T) {
	c, err := BuiltIn(Default)
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]Text{c.Name: c.Translations["es"]}
	for _, kind := range c.Kinds {
		texts[kind.Name] = kind.Translations["es"].Text
	}
	for name, text := range texts {
		if text.Title == "" || text.Description == "" {
			t.Errorf("configs/%s.yaml: give %s `translations: {es: {title: …, description: …}}`", c.Name, name)
		}
	}
}

func TestATranslationNeedsALanguageCode(t *testing.T) {
	for _, code := range []string{"ES", "es-MX", "spa", "Spanish"} {
		_, err := Parse("c.yaml", []byte("name: c\nregions: [A]\nkinds:\n- {name: k, format: bytes, path: k, translations: {"+code+": {title: t}}}"))
		if err == nil || !strings.Contains(err.Error(), "line 4: a translation stands under") {
			t.Errorf("%s: %v", code, err)
		}
	}
}
