package release

import (
	"strings"
	"testing"
)

func FuzzDOI(f *testing.F) {
	for _, typed := range []string{"10.1234/a.1", " DOI: 10.1234/a.1\n", "https://doi.org/10.1234%2Fa.1", "dx.doi.org/10.1234/a.1"} {
		if doi, err := ParseDOI(typed); doi != "10.1234/a.1" {
			f.Errorf("%q: got %q, %v", typed, doi, err)
		}
		f.Add(typed)
	}
	f.Add("10.1234/a%0Ab")
	f.Fuzz(func(t *testing.T, typed string) {
		if doi, err := ParseDOI(typed); err == nil && strings.ContainsAny(doi, " \n\x00") {
			t.Errorf("%q passed", doi)
		}
	})
}
