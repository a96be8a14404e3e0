package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
)

// linkedData is a schema.org Dataset. Croissant adds to that vocabulary.
type linkedData struct {
	Context      any         `json:"@context"`
	Type         string      `json:"@type"`
	ConformsTo   string      `json:"conformsTo,omitempty"`
	Name         string      `json:"name"`
	Description  string      `json:"description"`
	URL          string      `json:"url"`
	Identifier   string      `json:"identifier,omitempty"`
	Version      string      `json:"version"`
	Published    string      `json:"datePublished"`
	License      string      `json:"license,omitempty"`
	Language     []string    `json:"inLanguage,omitempty"`
	Creators     []thing     `json:"creator,omitempty"`
	Citation     *thing      `json:"citation,omitempty"`
	CiteAs       string      `json:"citeAs,omitempty"`
	Distribution []download  `json:"distribution"`
	RecordSets   []recordSet `json:"recordSet,omitempty"`
}

type thing struct {
	Type        string `json:"@type"`
	Name        string `json:"name"`
	URL         string `json:"url,omitempty"`
	SameAs      string `json:"sameAs,omitempty"`
	Affiliation *thing `json:"affiliation,omitempty"`
}

type download struct {
	Type   string `json:"@type"`
	ID     string `json:"@id,omitempty"`
	Name   string `json:"name"`
	URL    string `json:"contentUrl"`
	Size   string `json:"contentSize,omitempty"`
	Format string `json:"encodingFormat"`
	SHA256 string `json:"sha256,omitempty"`
}

// maxDownloadsInPage keeps a page small. Past it, the manifest stands for the files.
const maxDownloadsInPage = 1000

// SchemaOrg returns the release as a schema.org Dataset in JSON-LD. It holds no
// "<", so it may stand in a page's script element.
func (p Published) SchemaOrg() ([]byte, error) {
	d := p.linkedData("DataDownload")
	d.Context, d.Type = "https://schema.org/", "Dataset"
	if len(d.Distribution) > maxDownloadsInPage {
		d.Distribution = []download{{Type: "DataDownload", Name: release.ManifestFile, URL: p.FileURL(release.ManifestFile), Format: "application/json"}}
	}
	if paper := p.Definition.Citation; paper.Title != "" {
		d.Citation = &thing{Type: "ScholarlyArticle", Name: paper.Title, URL: paperURL(paper)}
	}
	return json.Marshal(d)
}

func (p Published) linkedData(fileType string) linkedData {
	c := p.Definition
	d := linkedData{
		Name: p.title(), Description: cmp.Or(c.Description, p.title()), URL: p.PageURL(), Version: p.Release,
		Identifier: p.DOIURL(), Published: p.date(), License: c.License, Language: c.Language, Distribution: []download{},
	}
	if id := spdx(c.License); id != "" {
		d.License = "https://spdx.org/licenses/" + id + ".html"
	}
	for _, author := range p.Authors() {
		d.Creators = append(d.Creators, creatorOf(author))
	}
	for _, a := range p.Offered() {
		d.Distribution = append(d.Distribution, download{
			Type: fileType, Name: a.Path, URL: p.FileURL(a.Path), Size: fmt.Sprint(a.Size, " B"),
			Format: strings.Split(p.Formats.ContentType(a.Path), ";")[0], SHA256: a.Digest.String(),
		})
	}
	return d
}

// Pooch returns a registry file for Python's pooch: each file's path, digest and URL.
func (p Published) Pooch() []byte {
	var b []byte
	for _, a := range p.Offered() {
		b = fmt.Appendf(b, "%s sha256:%s %s\n", shell(a.Path), a.Digest, shell(p.FileURL(a.Path)))
	}
	return b
}
