package collection

import (
	"strings"
	"testing"
)

func withAuthors(authors string) (*Collection, error) {
	return Parse("c.yaml", []byte("name: c\nkinds: [{name: k, format: bytes, path: k.dat}]\nauthors:\n"+authors))
}

func TestORCIDsAsPeopleTypeThem(t *testing.T) {
	for _, typed := range []string{"0000-0002-1694-233X", "https://orcid.org/0000-0002-1694-233x", "orcid.org/0000-0002-1694-233X/", "0000 0002 1694 233X", "000000021694233X"} {
		c, err := withAuthors("- Ana Ruiz\n- {name: Eva Paz, orcid: '" + typed + "'}")
		if err != nil || c.Authors[0].Name != "Ana Ruiz" || c.Authors[1].BareORCID() != "0000-0002-1694-233X" {
			t.Errorf("%s: %v", typed, err)
		}
	}
}

func TestAuthorsThatAreRefused(t *testing.T) {
	const sound = "- {name: A B, orcid: 0000-0002-1825-0097}\n"
	for authors, want := range map[string]string{
		"- {name: A B, orcid: 0000-0002-1852-0097}": "line 4: \"0000-0002-1852-0097\" is no ORCID",
		"- {name: A B, orcid: none}":                "is no ORCID",
		"- {affiliation: UNAM}":                     "needs a name",
		"- {name: A B, orcidid: 1}":                 "orcidid",
		sound + sound:                               "line 5: \"A B\" already has",
	} {
		if _, err := withAuthors(authors); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", authors, err, want)
		}
	}
}
