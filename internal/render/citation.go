package render

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// BibTeX returns an entry for the collection's paper, if it names one, and one for the exact release.
func (p Published) BibTeX() string {
	paper, authors := p.paper(), p.Authors()
	entry := bibEntry(p.Collection+"-"+p.Release,
		"title", bibTitle(p.title()+", release "+p.Release),
		"author", bibAuthors(authors),
		"orcid-numbers", bibORCIDs(authors),
		"year", strconv.Itoa(p.Published.UTC().Year()),
		"version", bibText(p.Release),
		"doi", safeURL.Replace(p.Entry().DOI),
		"url", safeURL.Replace(p.PageURL()),
		"note", fmt.Sprintf("Data set, published %s. The SHA-256 of its SHA256SUMS is %s", p.date(), p.Entry().Sums))
	if paper.Title == "" {
		return entry
	}
	return p.paperEntry() + "\n" + entry
}

func (p Published) paperEntry() string {
	paper := p.paper()
	var year, archive string
	if paper.Year != 0 {
		year = strconv.Itoa(paper.Year)
	}
	if paper.ArXiv != "" {
		archive = "arXiv"
	}
	return bibEntry(cmp.Or(paper.Key, p.Collection),
		"title", bibTitle(paper.Title), "author", bibAuthors(authorsOf(paper)), "year", year,
		"eprint", safeURL.Replace(paper.ArXiv), "archivePrefix", archive,
		"doi", safeURL.Replace(paper.DOI), "url", safeURL.Replace(paperURL(paper)))
}

// arXivPrefix is what people paste in front of an identifier.
var arXivPrefix = regexp.MustCompile(`(?i)^(arxiv: *|(https?://)?(www\.)?arxiv\.org/(abs|pdf)/)`)

// paper returns the collection's paper, with bare identifiers.
func (p Published) paper() collection.Citation { return withBareIDs(p.Definition.Citation) }

func withBareIDs(paper collection.Citation) collection.Citation {
	paper.DOI = release.BareDOI(paper.DOI)
	paper.ArXiv = arXivPrefix.ReplaceAllString(strings.TrimSpace(paper.ArXiv), "")
	paper.ArXiv = strings.TrimSuffix(paper.ArXiv, ".pdf")
	return paper
}

func paperURL(paper collection.Citation) string {
	paper = withBareIDs(paper)
	switch {
	case paper.DOI != "":
		return release.DOIURL(paper.DOI)
	case paper.ArXiv != "":
		return "https://arxiv.org/abs/" + paper.ArXiv
	}
	return ""
}

var (
	notInBibKey = regexp.MustCompile(`[^\w.:/-]+`)
	// BibTeX counts a brace even after a backslash.
	bibBraces = strings.NewReplacer(`\{`, `\textbraceleft{}`, `\}`, `\textbraceright{}`, "{[}", "[", "{]}", "]")
)

// bibEntry takes its fields as names and escaped values in turn, and leaves out the empty ones.
func bibEntry(key string, fields ...string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "@misc{%s,\n", notInBibKey.ReplaceAllString(key, "-"))
	for field := range slices.Chunk(fields, 2) {
		if field[1] != "" {
			fmt.Fprintf(&b, "  %s = {%s},\n", field[0], field[1])
		}
	}
	return b.String() + "}\n"
}

func bibText(text string) string { return bibBraces.Replace(escapeLaTeX(text)) }

// bibTitle keeps styles from lowering the capitals of names. Braces around the
// whole title would do so too, but GitHub Pages reads two as a template.
func bibTitle(title string) string {
	words := strings.Fields(bibText(title))
	for i, word := range words {
		if i > 0 && strings.ContainsFunc(word, unicode.IsUpper) {
			words[i] = "{" + word + "}"
		}
	}
	return strings.Join(words, " ")
}

// A cffWork is the top of a CITATION.cff, or a work that it refers to.
type cffWork struct {
	CFF         string          `yaml:"cff-version,omitempty"`
	Message     string          `yaml:"message,omitempty"`
	Type        string          `yaml:"type"`
	Title       string          `yaml:"title"`
	Abstract    string          `yaml:"abstract,omitempty"`
	Authors     []cffAuthor     `yaml:"authors"`
	Version     string          `yaml:"version,omitempty"`
	Released    string          `yaml:"date-released,omitempty"`
	Year        int             `yaml:"year,omitempty"`
	License     string          `yaml:"license,omitempty"`
	DOI         string          `yaml:"doi,omitempty"`
	URL         string          `yaml:"url,omitempty"`
	Identifiers []cffIdentifier `yaml:"identifiers,omitempty"`
	Preferred   *cffWork        `yaml:"preferred-citation,omitempty"`
}

type cffIdentifier struct{ Type, Value, Description string }

// CFF returns a CITATION.cff, version 1.2.0, for the release and the paper.
func (p Published) CFF() ([]byte, error) {
	c, paper := p.Definition, p.paper()
	authors := cffAuthors(p.Authors())
	if len(authors) == 0 { // the format requires one
		authors = []cffAuthor{{Name: "The authors of " + p.title()}}
	}
	work := cffWork{
		CFF: "1.2.0", Message: "If you use these files, please cite this release.", Type: "dataset",
		Title: p.title(), Abstract: c.Description, Authors: authors, Version: p.Release, Released: p.date(),
		License: spdx(c.License), DOI: cffDOI(p.Entry().DOI), URL: p.PageURL(),
		Identifiers: []cffIdentifier{{"other", "sha256:" + p.Entry().Sums.String(), "The digest of the release's SHA256SUMS"}},
	}
	if paper.Title != "" {
		work.Message = "If you use these files, please cite both the paper and this release."
		work.Preferred = &cffWork{Type: "article", Title: paper.Title, Authors: authors, Year: paper.Year, DOI: cffDOI(paper.DOI), URL: paperURL(paper)}
		if own := cffAuthors(authorsOf(paper)); len(own) > 0 {
			work.Preferred.Authors = own
		}
	}
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := encoder.Encode(work)
	return b.Bytes(), err
}

// doiInCFF matches the DOIs that the format's schema takes. Some older ones have other characters.
var doiInCFF = regexp.MustCompile(`^10\.\d{4,9}(\.\d+)?/[\w:/;.()\[\]\\-]+$`)

func cffDOI(doi string) string {
	if doiInCFF.MatchString(doi) {
		return doi
	}
	return ""
}

// spdx spells one of Hugging Face's licence ids as SPDX does, or returns "" for one that it does not know.
func spdx(license string) string {
	const ids = "MIT Apache-2.0 BSD-2-Clause BSD-3-Clause ISC MPL-2.0 Unlicense CC0-1.0 CC-BY-3.0 CC-BY-4.0 CC-BY-SA-3.0 " +
		"CC-BY-SA-4.0 CC-BY-NC-3.0 CC-BY-NC-4.0 CC-BY-ND-4.0 CC-BY-NC-SA-3.0 CC-BY-NC-SA-4.0 CC-BY-NC-ND-3.0 CC-BY-NC-ND-4.0 " +
		"GPL-2.0 GPL-3.0 AGPL-3.0 LGPL-2.1 LGPL-3.0"
	for id := range strings.FieldsSeq(ids) {
		if strings.EqualFold(id, license) {
			return id
		}
	}
	return ""
}
