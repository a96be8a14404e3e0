package web

import "testing"

func TestLanguage(t *testing.T) {
	for wishes, want := range map[[3]string]string{
		{}: "en", {"", "", "es-MX,es;q=0.9,en;q=0.8"}: "es", {"", "", "de"}: "en", {"en", "es", "es"}: "en", {"<", "es", "en"}: "es",
	} {
		if got := Language(wishes[:]...).Code; got != want {
			t.Errorf("%q: got %s, want %s", wishes, got, want)
		}
	}
}
