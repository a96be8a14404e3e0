package web

import (
	"io/fs"
	"regexp"
	"slices"
	"testing"
)

func TestEveryPhraseHasItsSpanish(t *testing.T) {
	phrase, verb := regexp.MustCompile(`[{(]t "([^"]+)"`), regexp.MustCompile(`%[a-z]`)
	names, _ := fs.Glob(files, "templates/*.html")
	for _, name := range names {
		text, _ := files.ReadFile(name)
		for _, match := range phrase.FindAllStringSubmatch(string(text), -1) {
			english, translated := match[1], spanish()[match[1]]
			if translated == "" || !slices.Equal(verb.FindAllString(english, -1), verb.FindAllString(translated, -1)) {
				t.Errorf("%s: %q is %q in Spanish", name, english, translated)
			}
		}
	}
}

func TestLanguage(t *testing.T) {
	for wishes, want := range map[[3]string]string{
		{}: "en", {"", "", "es-MX,es;q=0.9,en;q=0.8"}: "es", {"", "", "de"}: "en", {"en", "es", "es"}: "en", {"<", "es", "en"}: "es",
	} {
		if got := Language(wishes[:]...).Code; got != want {
			t.Errorf("%q: got %s, want %s", wishes, got, want)
		}
	}
}
