package render

import (
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/release/collection"
)

func TestIdentifiersMayBePastedInAnyForm(t *testing.T) {
	const doi = "10.1007/s10579-023-09640-9"
	citations := func(doi, arXiv string) string {
		p, _ := twoReleases(t)
		p.Definition.Citation.DOI, p.Definition.Citation.ArXiv = doi, arXiv
		cff, err := p.CFF()
		if err != nil {
			t.Fatal(err)
		}
		return p.BibTeX() + string(cff)
	}
	want := citations(doi, "2110.06128")
	if !strings.Contains(want, "doi: "+doi+"\n") || !strings.Contains(want, "url: https://doi.org/"+doi+"\n") {
		t.Fatalf("the DOI is missing from:\n%s", want)
	}
	for doi, arXiv := range map[string]string{
		"https://doi.org/" + doi: "https://arxiv.org/abs/2110.06128",
		"doi.org/" + doi:         "arXiv:2110.06128",
		" DOI: " + doi:           "arxiv.org/pdf/2110.06128.pdf",
		"http://dx.doi.org/10.1007%2Fs10579-023-09640-9": "2110.06128 ",
	} {
		if got := citations(doi, arXiv); got != want {
			t.Errorf("%s and %s gave:\n%s", doi, arXiv, got)
		}
	}
}

func TestCFFAuthorsAreDistinct(t *testing.T) {
	p, _ := twoReleases(t)
	p.Definition.Citation = collection.Citation{Authors: []string{"Wei Wang", "Wang, Wei", " ", "Wei  Wang "}}
	cff, err := p.CFF()
	if err != nil || !strings.Contains(string(cff), "authors:\n  - family-names: Wang\n    given-names: Wei\nversion:") {
		t.Errorf("%v:\n%s", err, cff)
	}
}

func TestAnotherLicenceIsNamedInCards(t *testing.T) {
	p, parent := twoReleases(t)
	c := p.Definition
	c.License, c.LicenseName, c.LicenseLink = "other", "acme-1.0", "https://example.org/licence"
	documents := documentsOf(t, p, parent)
	for _, name := range []string{"README.md", "card.md"} {
		if parsed, err := card.Parse(documents[name]); err != nil || len(parsed.Flaws) > 0 {
			t.Errorf("%s: %v, %+v", name, err, parsed)
		}
	}
}
