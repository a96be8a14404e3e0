package render

import (
	"bytes"
	"cmp"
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
	l, text := p.Language, p.Text()
	b, err := frontMatter(p.Definition, "acervo", a.Kind)
	if err != nil {
		return nil, err
	}
	origin := l.Say("From release %s of %s, published on %s. This card was generated from the release's manifest.",
		MarkdownLink(p.Release, p.PageURL()), Markdown(text.Title), p.date())
	fmt.Fprintf(b, "# %s\n\n%s\n", Markdown(path.Base(a.Path)), origin)
	if text.Description != "" {
		fmt.Fprintf(b, "\n%s\n", paragraph(text.Description))
	}
	var description check.Description
	if format := p.Formats.Of(p.Definition, a.Cell); format.IsModel() {
		description = format.Describe(a, p.Artifacts)
	}
	p.writeFacts(b, l.Say("Model"), p.modelFacts(a, p.translated(description.Model)))
	p.writeFacts(b, l.Say("Hyper-parameters"), p.translated(description.HyperParameters))
	p.writeFacts(b, l.Say("Corpus"), p.corpusFacts(a.Region, stats))

	fmt.Fprintf(b, "\n## %s\n", l.Say("Use"))
	for _, snippet := range append(p.Downloads(a)[:1], p.Loads(a)...) {
		fmt.Fprintf(b, "\n%s", Fenced(snippet.Language, snippet.Code))
	}
	fmt.Fprintf(b, "\n## %s\n\n%s", l.Say("Citation"), Fenced("bibtex", p.BibTeX()))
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

// translated returns a format's rows under their names for the reader.
func (p Published) translated(rows check.Rows) check.Rows {
	rows = slices.Clone(rows)
	for i, row := range rows {
		rows[i].Name = p.Language.Say(row.Name)
	}
	return rows
}

// writeFacts writes a section with a table of names and values, unless there are none.
func (p Published) writeFacts(b *bytes.Buffer, heading string, rows check.Rows) {
	if len(rows) == 0 {
		return
	}
	l := p.Language
	table := Table{Columns: []Column{{Heading: l.Say("fact")}, {Heading: l.Say("value")}}}
	for _, row := range rows {
		table.Rows = append(table.Rows, []Entry{Text(row.Name), Text(cmp.Or(row.Text, l.Number(row.Number)))})
	}
	fmt.Fprintf(b, "\n## %s\n\n%s", heading, table.Markdown())
}

func (p Published) modelFacts(a release.Artifact, ofFormat check.Rows) (rows check.Rows) {
	l := p.Language
	if a.Region != "" {
		rows.Add(l.Say("region"), withCode(p.RegionName(a.Region), a.Region))
	}
	rows.Add(l.Say("kind"), withCode(p.KindText(a.Kind).Title, a.Kind))
	rows = append(rows, ofFormat...)
	rows.Count(l.Say("bytes"), a.Size)
	rows.Add("SHA-256", a.Digest.String())
	rows.Add(l.Say("licence"), p.License())
	return rows
}

// withCode follows a name for people with the one that commands take, if they differ.
func withCode(name, code string) string {
	if name == code {
		return code
	}
	return name + ", " + code
}

func (p Published) corpusFacts(region string, stats *corpusstats.Stats) (rows check.Rows) {
	corpus := CorpusOf(p.Definition, p.Artifacts, stats)
	var row CorpusRow
	if i := slices.IndexFunc(corpus.Regions, func(row CorpusRow) bool { return row.Region == region }); i >= 0 {
		row = corpus.Regions[i]
	} else if region == collection.All {
		row = corpus.Total
	}
	count := func(name string, n *int64) {
		if n != nil {
			rows.Count(name, *n)
		}
	}
	l := p.Language
	basis := l.Say(string(row.Basis))
	count(l.Say("users (%s)", basis), row.Users)
	count(l.Say("tweets (%s)", basis), row.Tweets)
	count(l.Say("tokens (%s)", basis), row.Tokens)
	count(l.Say("documents behind the vocabulary (derived)"), row.Documents)
	count(l.Say("words in the vocabulary (derived)"), row.Words)
	return rows
}
