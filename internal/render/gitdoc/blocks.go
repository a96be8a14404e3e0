package gitdoc

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/loopback"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

// A Subject is all that a page may say of a release. The daemon gathers it, and it
// holds nothing that is not public.
type Subject struct {
	render.Published
	Changes  string            `json:"changes"` // since its parent, in a phrase
	Links    map[string]string `json:"links"`   // by path, of the files that a public mirror holds
	Mirrors  render.Table      `json:"mirrors"`
	Verdicts render.Table      `json:"verdicts"`

	Source      release.Source                                `json:"-"` // of the artifacts that have not been withdrawn
	DrawFigures func(context.Context) (render.Figures, error) `json:"-"`
	Pending     bool                                          `json:"-"` // an update left the figures for later, as they are still being computed
}

// Content is what a block puts into a repository. With no text, the block is left as it is.
type Content struct {
	Text  string
	Files map[string][]byte // by their paths from the page's folder
}

// blocks holds each block's writer by name. A writer runs only for a page that
// has its block, and gives the same bytes for the same release.
var blocks = map[string]func(context.Context, *Subject) (Content, error){
	"resources":       textBlock((*Subject).resources),
	"corpus":          corpusBlock,
	"figures":         figuresBlock,
	"checksums":       textBlock((*Subject).checksums),
	"mirrors":         textBlock(func(r *Subject) string { return tableOr(r.Mirrors, "No public mirror holds this release yet.") }),
	"reproducibility": textBlock(func(r *Subject) string { return tableOr(r.Verdicts, "No reproduction of this release is on record.") }),
	"citation":        textBlock(func(r *Subject) string { return render.Fenced("bibtex", r.BibTeX()) }),
}

// Blocks lists the blocks' names.
func Blocks() []string { return slices.Sorted(maps.Keys(blocks)) }

func textBlock(write func(*Subject) string) func(context.Context, *Subject) (Content, error) {
	return func(_ context.Context, r *Subject) (Content, error) { return Content{Text: write(r)}, nil }
}

func tableOr(t render.Table, otherwise string) string {
	if len(t.Rows) == 0 {
		return otherwise
	}
	return t.Markdown()
}

// link returns where a file can be had, or "" if it was withdrawn.
func (r *Subject) link(a release.Artifact) string {
	if r.Withdrawal(a) != nil {
		return ""
	}
	return cmp.Or(r.Links[a.Path], r.FileURL(a.Path))
}

// cellLink is link for a cell. Many files are listed by their web page or, where
// readers cannot reach that, by the manifest.
func (r *Subject) cellLink(filling release.Filling) string {
	switch {
	case !r.Intact(filling):
		return ""
	case len(filling.Files) == 1:
		return r.link(filling.Files[0])
	case loopback.URL(r.Base):
		return r.link(release.Artifact{Path: release.ManifestFile})
	default:
		return render.ArtifactPage(r.PageURL(), filling.Path)
	}
}

// name returns the release's name as a link to its web page. On a loopback daemon
// it is plain text, since one loopback link would stop the push.
func (r *Subject) name() string {
	if loopback.URL(r.Base) {
		return render.Markdown(r.Release)
	}
	return render.MarkdownLink(r.Release, r.PageURL())
}

func (r *Subject) resources() string {
	var b strings.Builder
	b.WriteString(render.ResourcesOf(r.Definition, r.Artifacts, r.cellLink).Table().Markdown())
	fmt.Fprintf(&b, "\nRelease %s, published on %s.", r.name(), r.Manifest.Published.UTC().Format(time.DateOnly))
	var shared []string
	for _, filling := range r.Fillings() {
		if filling.Region == "" && r.Intact(filling) && r.Definition.FormatOf(filling.Cell) != corpusstats.Name {
			shared = append(shared, render.MarkdownLink(filling.Path, r.cellLink(filling)))
		}
	}
	if len(shared) > 0 && len(r.Definition.Regions) > 0 {
		fmt.Fprintf(&b, " For all regions: %s.", strings.Join(shared, ", "))
	}
	if yank := r.Entry().Yank; yank != nil {
		fmt.Fprintf(&b, "\n\n**This release was yanked.** %s", render.Markdown(yank.Reason))
	}
	if r.Notes != "" {
		fmt.Fprintf(&b, "\n\n%s", render.MarkdownLines(r.Notes))
	}
	for _, a := range r.Artifacts {
		if w := r.Withdrawal(a); w != nil {
			fmt.Fprintf(&b, "\n\n**Withdrawn:** %s (%s)", render.Markdown(a.Path), render.Markdown(w.Reason))
		}
	}
	return strings.TrimSpace(b.String())
}

var bases = map[corpusstats.Basis]string{
	corpusstats.Declared: "These figures are declared by the authors.",
	corpusstats.Measured: "These figures were measured from the tweets.",
	render.Mixed:         "Some of these figures were measured from the tweets, and the rest are declared by the authors.",
}

func corpusBlock(ctx context.Context, r *Subject) (Content, error) {
	stats, err := corpusstats.Of(ctx, r.Source)
	corpus := render.CorpusOf(r.Definition, nil, stats)
	if err != nil || len(corpus.Regions) == 0 {
		return Content{}, err
	}
	return Content{Text: corpus.PageTable().Markdown() + "\n" + bases[corpus.Total.Basis]}, nil
}

func (r *Subject) checksums() string {
	t := render.Table{Columns: []render.Column{{Heading: "file"}, {Heading: "bytes", Right: true}, {Heading: "SHA-256"}}}
	for _, a := range r.Offered() {
		t.Rows = append(t.Rows, []render.Entry{{{Text: a.Path, URL: r.link(a)}}, render.Text(humanize.Comma(a.Size)), render.Text(a.Digest.String())})
	}
	file := func(path string) string { return render.MarkdownLink(path, cmp.Or(r.Links[path], r.FileURL(path))) }
	return fmt.Sprintf("%s\nThe same sums of release %s are in %s, signed in %s.", t.Markdown(), r.name(), file(release.SumsFile), file(release.SignatureFile))
}
