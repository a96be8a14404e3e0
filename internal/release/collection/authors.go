package collection

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// An Author is a person or a group that made a collection.
type Author struct {
	Name        string `yaml:"name" json:"name"`
	ORCID       string `yaml:"orcid,omitempty" json:"orcid,omitempty"`
	Affiliation string `yaml:"affiliation,omitempty" json:"affiliation,omitempty"`
}

// UnmarshalYAML lets a definition give an author by name alone.
func (a *Author) UnmarshalYAML(decode func(any) error) error {
	if decode(&a.Name) == nil {
		return nil
	}
	type author Author
	return decode((*author)(a))
}

// FullName returns the name on one line, and without the braces that mark a group.
func (a Author) FullName() string {
	return strings.Join(strings.Fields(strings.Trim(a.Name, "{} ")), " ")
}

// Split divides a name as BibTeX does: "Family Names, Given", or else at the last
// space. A single word, or a name in braces, is a group's, and has neither part.
func (a Author) Split() (family, given string) {
	if strings.HasPrefix(strings.TrimSpace(a.Name), "{") {
		return "", ""
	}
	name := a.FullName()
	if family, given, ok := strings.Cut(name, ","); ok {
		return strings.TrimSpace(family), strings.TrimSpace(given)
	}
	if i := strings.LastIndexByte(name, ' '); i > 0 {
		return name[i+1:], name[:i]
	}
	return "", ""
}

var orcidAsTyped = regexp.MustCompile(`(?i)^(?:(?:https?://)?(?:www\.)?orcid\.org/|orcid[: ] *)?(\d{4})[- ]?(\d{4})[- ]?(\d{4})[- ]?(\d{3}[\dX])/?$`)

// BareORCID returns the ORCID in the form 0000-0002-1825-0097, or "" if there is none.
func (a Author) BareORCID() string {
	groups := orcidAsTyped.FindStringSubmatch(strings.TrimSpace(a.ORCID))
	if groups == nil {
		return ""
	}
	return strings.ToUpper(strings.Join(groups[1:], "-"))
}

// ORCIDURL returns the address of the author's ORCID record, or "".
func (a Author) ORCIDURL() string {
	if id := a.BareORCID(); id != "" {
		return "https://orcid.org/" + id
	}
	return ""
}

func (c *Collection) validateAuthors() error {
	owners := map[string]string{}
	for i, author := range c.Authors {
		if author.FullName() == "" {
			return at(errors.New("an author needs a name"), "authors", i)
		}
		if author.ORCID == "" {
			continue
		}
		id := author.BareORCID()
		if id == "" || !checksOut(id) {
			return at(fmt.Errorf("%.60q is no ORCID, or has a wrong digit; copy it from the author's page at orcid.org", author.ORCID), "authors", i, "orcid")
		}
		if other, taken := owners[id]; taken {
			return at(fmt.Errorf("%.80q already has the ORCID %s; correct one of the two", other, id), "authors", i, "orcid")
		}
		owners[id] = author.FullName()
	}
	return nil
}

// checksOut reports whether a bare ORCID ends in the check digit of ISO 7064, MOD 11-2.
func checksOut(id string) bool {
	digits := strings.ReplaceAll(id, "-", "")
	total := 0
	for _, digit := range digits[:15] {
		total = (total + int(digit-'0')) * 2
	}
	return digits[15] == "0123456789X"[(12-total%11)%11]
}
