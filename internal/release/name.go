package release

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// reservedName matches what already means something in a release's place: on a
// mirror, the index and its signatures; on the Hub, a branch or a commit.
var reservedName = regexp.MustCompile(`(?i)^(latest|main|head|releases|index\.json(\..*)?|[0-9a-f]{40})$`)

// ValidateName returns a fault.Invalid unless name can be given to a release or
// an alias; what says which.
func ValidateName(what, name string) error {
	if reservedName.MatchString(name) {
		return fault.Invalid.Errorf("%q cannot name a %s, since it is reserved; choose another name, such as v1", name, what)
	}
	return collection.ValidateName(what, name)
}

// ValidateReason returns a fault.Invalid unless text can stand in a signed file as a reason.
func ValidateReason(text string) error {
	control := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	if strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > 2000 || strings.ContainsFunc(text, control) {
		return fault.Invalid.Errorf("give a reason: plain text of up to 2,000 characters")
	}
	return nil
}
