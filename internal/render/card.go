package render

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// ModelFormats are those whose files have cards, the most widely useful first.
var ModelFormats = []collection.Format{collection.FastTextBin, collection.FastTextVec, collection.Keras, collection.Safetensors}

// IsModel reports whether a format is one of ModelFormats.
func IsModel(format collection.Format) bool { return slices.Contains(ModelFormats, format) }

// OwnCard finds the card that was published with an artifact: the one whose path has the same stem.
func (p Published) OwnCard(a release.Artifact) (release.Artifact, bool) {
	stem := func(name string) string { return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".card") }
	for _, card := range p.Offered() {
		if p.Definition.FormatOf(card.Cell) == collection.Card && stem(card.Path) == stem(a.Path) {
			return card, true
		}
	}
	return release.Artifact{}, false
}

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
	p.modelFacts(a).write(b, "Model")
	trainingFacts(p.training(a)).write(b, "Hyper-parameters")
	p.corpusFacts(a.Region, stats).write(b, "Corpus")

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

// A factList is the rows of a table of names and values.
type factList [][]Entry

func (l *factList) add(name, value string) {
	if value != "" {
		*l = append(*l, []Entry{Text(name), Text(value)})
	}
}

func (l *factList) count(name string, n *int64) {
	if n != nil && *n != 0 {
		l.add(name, humanize.Comma(*n))
	}
}

func (l factList) write(b *bytes.Buffer, heading string) {
	if len(l) > 0 {
		fmt.Fprintf(b, "\n## %s\n\n%s", heading, Table{[]Column{{Heading: "fact"}, {Heading: "value"}}, l}.Markdown())
	}
}

func (p Published) modelFacts(a release.Artifact) (l factList) {
	if region, ok := p.Definition.Region(a.Region); ok {
		l.add("region", strings.Join(slices.Compact([]string{region.Label(""), region.Code}), ", "))
	}
	l.add("kind", a.Kind)
	l.count("dimensions", new(int64(a.Facts.Dim)))
	l.count("words", &a.Facts.Words)
	l.count("parameters", &a.Facts.Parameters)
	l.count("tensors", new(int64(a.Facts.Tensors)))
	if n := a.Facts.Network; n != nil {
		l.count("rows of the embedding", &n.EmbeddingRows)
		l.count("encoder blocks", &n.Blocks)
		l.count("attention heads", &n.Heads)
		l.count("feed-forward width", &n.FeedForward)
		l.count("sequence length", &n.Length)
		l.count("classes", &n.Classes)
		l.add("saved by Keras", n.Keras)
		l.add("custom objects that Keras needs to load it", strings.Join(n.CustomClasses, ", "))
	}
	l.count("bytes", &a.Size)
	l.add("SHA-256", a.Digest.String())
	l.add("licence", p.License())
	return l
}

// training returns how a model was made. A .vec does not record that, but the .bin beside it does.
func (p Published) training(a release.Artifact) *release.Training {
	for _, bin := range p.Artifacts {
		if bin.Facts.Training != nil && bin.Region == a.Region && bin.Variant == a.Variant && p.Definition.FormatOf(a.Cell) == collection.FastTextVec {
			return bin.Facts.Training
		}
	}
	return a.Facts.Training
}

// trainingFacts names them as fastText's options do.
func trainingFacts(t *release.Training) (l factList) {
	if t == nil {
		return nil
	}
	for option := range slices.Chunk([]any{
		"model", t.Model, "loss", t.Loss, "epoch", t.Epochs, "ws", t.Window, "minCount", t.MinCount, "neg", t.Negatives,
		"wordNgrams", t.WordNgrams, "bucket", t.Buckets, "minn", t.MinN, "maxn", t.MaxN, "t", t.Sampling,
	}, 2) {
		l.add(fmt.Sprint(option[0]), fmt.Sprint(option[1]))
	}
	l.count("tokens trained on", &t.Tokens)
	return l
}

func (p Published) corpusFacts(region string, stats *corpusstats.Stats) (l factList) {
	corpus := CorpusOf(p.Definition, p.Artifacts, stats)
	var row CorpusRow
	if i := slices.IndexFunc(corpus.Regions, func(row CorpusRow) bool { return row.Region == region }); i >= 0 {
		row = corpus.Regions[i]
	} else if region == collection.All {
		row = corpus.Total
	}
	l.count(fmt.Sprintf("users (%s)", row.Basis), row.Users)
	l.count(fmt.Sprintf("tweets (%s)", row.Basis), row.Tweets)
	l.count(fmt.Sprintf("tokens (%s)", row.Basis), row.Tokens)
	l.count("documents behind the vocabulary (derived)", row.Documents)
	l.count("words in the vocabulary (derived)", row.Words)
	return l
}
