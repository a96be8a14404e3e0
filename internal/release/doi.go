package release

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

var (
	doiPrefix = regexp.MustCompile(`(?i)^(doi[: ] *)?((https?://)?(dx\.|www\.)?doi\.org/)?`)
	doiSyntax = regexp.MustCompile(`^10\.\d{4,9}(\.\d+)*/[[:graph:]]{1,200}$`)
)

// BareDOI takes off what people paste around a DOI, such as https://doi.org/.
func BareDOI(text string) string {
	doi := doiPrefix.ReplaceAllString(strings.TrimSpace(text), "")
	if unescaped, err := url.PathUnescape(doi); err == nil {
		return unescaped
	}
	return doi
}

// ParseDOI is BareDOI, and returns a fault.Invalid for what is no DOI.
func ParseDOI(text string) (string, error) {
	doi := BareDOI(text)
	if !doiSyntax.MatchString(doi) {
		return "", fault.Invalid.Errorf("%.80q is no DOI; give one such as 10.5281/zenodo.1234567", text)
	}
	return doi, nil
}

// DOIURL returns the address that resolves a bare DOI, or "" for none.
func DOIURL(doi string) string {
	if doi == "" {
		return ""
	}
	return "https://doi.org/" + (&url.URL{Path: doi}).EscapedPath()
}
