package collection

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// ValidateLicense says why the Hub would refuse a licence in a card's front
// matter, where a collection's own goes too.
func ValidateLicense(license string) error {
	switch id := strings.ToLower(license); {
	case !slices.Contains(strings.Fields(licenses), id):
		return fmt.Errorf("%.80q is not one of Hugging Face's licence ids", license)
	case id != license:
		return fmt.Errorf("the licence %s must be written %s", license, id)
	}
	return nil
}

// ValidateLanguage is ValidateLicense for a language.
func ValidateLanguage(code string) error {
	_, err := language.ParseBase(BaseLanguage(code))
	switch {
	case code == "multilingual", code == "code":
	case err != nil:
		return fmt.Errorf("the language %.80q is not an ISO 639 code", code)
	case code != BaseLanguage(code):
		return fmt.Errorf("the language %.80s must be written %s", code, BaseLanguage(code))
	}
	return nil
}

// BaseLanguage returns the es of a tag such as es-MX or ES_mx.
func BaseLanguage(tag string) string {
	base, _, _ := strings.Cut(strings.ReplaceAll(tag, "_", "-"), "-")
	return strings.ToLower(base)
}

func (c *Collection) validateTerms() error {
	// Cards write the licence in lower case, so SPDX's spelling will do here.
	if err := ValidateLicense(strings.ToLower(c.License)); err != nil && c.License != "" {
		return at(fmt.Errorf("%w; give one such as mit or cc-by-4.0, or other", err), "license")
	}
	if err := c.validateOtherLicense(); err != nil {
		return err
	}
	for i, code := range c.Language {
		if err := ValidateLanguage(code); err != nil {
			return at(fmt.Errorf("%w; list codes such as es or arq", err), "language", i)
		}
	}
	return c.validateTranslations()
}

// IsLicenseName reports whether the Hub takes a name for the licence "other".
func IsLicenseName(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789.-") == ""
}

// requireLicenseName is for a definition that is being written. Published ones may lack the name, so Validate does not ask for it.
func (c *Collection) requireLicenseName() error {
	if strings.EqualFold(c.License, "other") && c.LicenseName == "" {
		return at(errors.New("`license: other` does not say which terms apply; add license_name, such as acme-1.0, and the URL of the text as license_link"), "license")
	}
	return nil
}

func (c *Collection) validateOtherLicense() error {
	switch {
	case c.LicenseName == "" && c.LicenseLink == "":
		return nil
	case !strings.EqualFold(c.License, "other"):
		return at(errors.New("license_name and license_link go only with `license: other`"), "license")
	case !IsLicenseName(c.LicenseName):
		return at(errors.New("give a license_name of lower-case letters, digits, dots and dashes, such as acme-1.0"), "license_name")
	case !strings.HasPrefix(c.LicenseLink, "https://") && !strings.HasPrefix(c.LicenseLink, "http://"):
		return at(errors.New("give the URL of the licence's text as license_link"), "license_link")
	}
	return nil
}

// licenses are the ids that the Hub accepts.
const licenses = `apache-2.0 mit openrail bigscience-openrail-m creativeml-openrail-m bigscience-bloom-rail-1.0
	bigcode-openrail-m afl-3.0 artistic-2.0 bsl-1.0 bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear c-uda cc cc0-1.0
	cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nd-4.0
	cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cdla-sharing-1.0 cdla-permissive-1.0
	cdla-permissive-2.0 wtfpl ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 eupl-1.2 agpl-3.0 gfdl gpl gpl-2.0 gpl-3.0 lgpl
	lgpl-2.1 lgpl-3.0 isc h-research intel-research lppl-1.3c ms-pl apple-ascl apple-amlr mpl-2.0 odc-by odbl openmdw-1.0
	openmdw-1.1 openrail++ osl-3.0 postgresql ofl-1.1 ncsa unlicense zlib pddl lgpl-lr deepfloyd-if-license
	fair-noncommercial-research-license llama2 llama3 llama3.1 llama3.2 llama3.3 llama4 grok2-community gemma unknown other`
