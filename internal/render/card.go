package render

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Card returns a card for a model that has none. It says only what the release
// records, and has no section of which nothing is known. stats may be nil.
func (p Published) Card(a release.Artifact, stats *corpusstats.Stats) ([]byte, error) {
	c := p.Definition
	b, err := frontMatter(c, "acervo", a.Kind)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(b, "# %s\n\nFrom release %s of %s, published on %s. This card was generated from the release's manifest.\n",
		Markdown(path.Base(a.Path)), MarkdownLink(p.Release, p.PageURL()), Markdown(p.title()), p.date())
	if c.Description != "" {
		fmt.Fprintf(b, "\n%s\n", paragraph(c.Description))
	}
	var description check.Description
	if format := p.Formats.Of(c, a.Cell); format.IsModel() {
		description = format.Describe(a, p.Artifacts)
	}
	writeFacts(b, "Model", p.modelFacts(a, description.Model))
	writeFacts(b, "Hyper-parameters", description.HyperParameters)
	writeFacts(b, "Corpus", p.corpusFacts(a.Region, stats))

	b.WriteString("\n## Use\n")
	for _, snippet := range append(p.Downloads(a)[:1], p.Loads(a)...) {
		fmt.Fprintf(b, "\n%s", Fenced(snippet.Language, snippet.Code))
	}
	fmt.Fprintf(b, "\n## Citation\n\n%s", Fenced("bibtex", p.BibTeX()))
	return b.Bytes(), nil
}

// frontMatter starts a Hugging Face card.
func frontMatter(c *collection.Collection, tags ...string) (*bytes.Buffer, error) {
	front, err := yaml.Marshal(struct {
		License     string   `yaml:"license,omitempty"`
		LicenseName string   `yaml:"license_name,omitempty"`
		LicenseLink string   `yaml:"license_link,omitempty"`
		Language    []string `yaml:"language,omitempty"`
		Tags        []string `yaml:"tags"`
	}{strings.ToLower(c.License), c.LicenseName, c.LicenseLink, c.Language, tags})
	return bytes.NewBuffer(fmt.Appendf(nil, "---\n%s---\n\n", front)), err
}

// paragraph escapes text that starts a line, where it could also begin a list or a rule.
func paragraph(text string) string {
	text = Markdown(strings.TrimSpace(text))
	if i := strings.IndexFunc(text, func(r rune) bool { return r < '0' || r > '9' }); i >= 0 && strings.ContainsAny(text[i:i+1], "-+.):") {
		return text[:i] + `\` + text[i:]
	}
	return text
}

// writeFacts writes a section with a table of names and values, unless there are none.
func writeFacts(b *bytes.Buffer, heading string, rows check.Rows) {
	if len(rows) == 0 {
		return
	}
	table := Table{Columns: []Column{{Heading: "fact"}, {Heading: "value"}}}
	for _, row := range rows {
		table.Rows = append(table.Rows, []Entry{Text(row.Name), Text(row.Value)})
	}
	fmt.Fprintf(b, "\n## %s\n\n%s", heading, table.Markdown())
}

func (p Published) modelFacts(a release.Artifact, ofFormat check.Rows) (l check.Rows) {
	if region, ok := p.Definition.Region(a.Region); ok {
		l.Add("region", strings.Join(slices.Compact([]string{region.Label(""), region.Code}), ", "))
	}
	l.Add("kind", a.Kind)
	l = append(l, ofFormat...)
	l.Count("bytes", a.Size)
	l.Add("SHA-256", a.Digest.String())
	l.Add("licence", p.License())
	return l
}

func (p Published) corpusFacts(region string, stats *corpusstats.Stats) (l check.Rows) {
	corpus := CorpusOf(p.Definition, p.Artifacts, stats)
	var row CorpusRow
	if i := slices.IndexFunc(corpus.Regions, func(row CorpusRow) bool { return row.Region == region }); i >= 0 {
		row = corpus.Regions[i]
	} else if region == collection.All {
		row = corpus.Total
	}
	count := func(name string, n *int64) {
		if n != nil {
			l.Count(name, *n)
		}
	}
	count(fmt.Sprintf("users (%s)", row.Basis), row.Users)
	count(fmt.Sprintf("tweets (%s)", row.Basis), row.Tweets)
	count(fmt.Sprintf("tokens (%s)", row.Basis), row.Tokens)
	count("documents behind the vocabulary (derived)", row.Documents)
	count("words in the vocabulary (derived)", row.Words)
	return l
}
