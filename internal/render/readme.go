package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
)

// Readme returns a release's README.md: a Hugging Face card whose links are
// relative, so that it is right on every mirror. The parent may be nil.
func Readme(m, parent *release.Manifest) ([]byte, error) {
	c, p := m.Definition, Published{Manifest: m}
	b, err := frontMatter(c, "acervo")
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(b, "# %s, %s\n\n", Markdown(p.title()), Markdown(m.Release))
	if c.Description != "" {
		fmt.Fprintf(b, "%s\n\n", paragraph(c.Description))
	}
	fmt.Fprintf(b, "Published on %s: %s.\n\n", p.date(), amount(len(m.Artifacts), release.TotalSize(m.Artifacts)))
	if m.Notes != "" {
		fmt.Fprintf(b, "## Release notes\n\n%s\n\n", MarkdownLines(m.Notes))
	}
	b.WriteString("## Resources\n\n")
	b.WriteString(ResourcesOf(c, m.Artifacts, relativeLink).Table().Markdown())
	if parent != nil {
		writeChanges(b, parent.Release, release.Diff(parent.Fillings(), m.Fillings()))
	}
	said := map[[2]string]string{}
	for _, f := range slices.Backward(m.Findings) {
		said[[2]string{f.Rule, f.Path}] = f.Message
	}
	writeList(b, "## Waivers", m.Waivers, func(w release.Waiver) string {
		item := fmt.Sprintf("%s was published despite %s: %s", paragraph(w.Path), Markdown(w.Rule), Markdown(w.Reason))
		if message, ok := said[[2]string{w.Rule, w.Path}]; ok {
			item += "\n  - The check said: " + Markdown(message)
		}
		return item
	})
	b.WriteString("\n## Verifying a copy\n\n" +
		"    minisign -Vm SHA256SUMS -P PUBLIC_KEY &&\n" +
		"    sha256sum --ignore-missing -c SHA256SUMS\n\n" +
		"The collection's `index.json` lists its public keys.\n")
	if paper := c.Citation; paper.Title != "" {
		fmt.Fprintf(b, "\n## Citation\n\n%s", Fenced("bibtex", p.paperEntry()))
	}
	return b.Bytes(), nil
}

// relativeLink leads to a cell's file, or to the folder that holds its files.
func relativeLink(filling release.Filling) string {
	if len(filling.Files) == 1 {
		return filling.Files[0].Path
	}
	return filling.Folder()
}

// filesInNotes is how many of a cell's files the list of changes names. The manifests have them all.
const filesInNotes = 20

func cellNote(c release.CellChange) string {
	note := paragraph(c.Path()) + " was " + c.Verb()
	if details := c.Details(); len(details) > 0 {
		note += ": " + Markdown(strings.Join(details, "; "))
	}
	files, more := c.Files.List(filesInNotes)
	for _, file := range files {
		note += "\n  - " + file.Verb + " " + Markdown(file.Path)
	}
	if more > 0 {
		note += "\n  - and " + words.Count(more, "more file")
	}
	return note
}

// writeChanges lists the files that differ from the parent's.
func writeChanges(b *bytes.Buffer, parent string, d release.Difference) {
	fmt.Fprintf(b, "\n## Changes since %s\n\nFiles: %s.\n", Markdown(parent), d)
	writeList(b, "### Shards and folders", d.Cells, cellNote)
	d = d.Lone()
	writeList(b, "### Added", d.Added, func(a release.Artifact) string {
		return MarkdownLink(a.Path, a.Path) + ", " + words.Bytes(a.Size)
	})
	writeList(b, "### Changed", d.Changed, func(c release.Change) string {
		return strings.TrimSuffix(MarkdownLink(c.New.Path, c.New.Path)+": "+Markdown(strings.Join(c.Details(), "; ")), ": ")
	})
	writeList(b, "### Removed", d.Removed, func(a release.Artifact) string { return paragraph(a.Path) })
}

// writeList writes a section, unless it would be empty.
func writeList[T any](b *bytes.Buffer, heading string, items []T, markdown func(T) string) {
	if len(items) > 0 {
		fmt.Fprintf(b, "\n%s\n\n", heading)
	}
	for _, item := range items {
		fmt.Fprintf(b, "- %s\n", markdown(item))
	}
}
