// Package propose guesses a collection's definition from the files in a folder.
//
// Whatever it guesses, the definition is valid, every file that it does not
// report as left out fills a cell, and no required cell is empty.
package propose

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Proposal is a definition for a person to review.
type Proposal struct {
	Collection *collection.Collection
	YAML       []byte
	Notes      []string // what was left out, and what needs a look
}

// A part is what fills one cell: a file, a set of shards or a whole folder.
type part struct {
	path   string // under the top folder, with * for shards and a last slash for a folder
	format *check.Format
	region string // "" if its path gives none
}

func (p part) name() string { return path.Base(p.path) }

// From proposes a definition for the files under dir. With no name, it takes the folder's.
func From(formats check.Formats, dir, name string) (*Proposal, error) {
	folder, err := release.Scan(new(collection.Collection), dir)
	if err != nil {
		return nil, err
	}
	if slices.Equal(folder.Ignored, []string{filepath.Clean(dir)}) {
		return nil, fault.Invalid.Errorf("%s is a file; name the folder that holds the collection's files", dir)
	}
	if name == "" {
		absolute, _ := filepath.Abs(dir)
		name = cmp.Or(slug(filepath.Base(absolute)), "collection")
	}
	if err := collection.ValidateName("collection", name); err != nil {
		return nil, err
	}
	p := new(Proposal)
	paths, ignore := p.withoutLeftovers(folder.Ignored)
	folders, paths := wholeFolders(formats, paths)
	var files []part
	for _, rel := range paths {
		format, err := formatOf(formats, filepath.Join(dir, filepath.FromSlash(rel)))
		if err != nil {
			p.note("%s is left out: %v", rel, err)
			continue
		}
		files = append(files, part{path: rel, format: format})
	}
	if err := p.define(formats, &collection.Collection{Name: name, Title: name, Ignore: ignore}, files, folders); err != nil {
		return nil, fault.Invalid.Errorf("%s: %w", dir, err)
	}
	return p, nil
}

func (p *Proposal) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// define gives a collection the regions and kinds of some files and whole folders.
func (p *Proposal) define(formats check.Formats, c *collection.Collection, files, folders []part) error {
	files, err := p.usable(files)
	if err != nil {
		return err
	}
	parts := append(joinShards(files), folders...)
	if len(parts) == 0 {
		return fmt.Errorf("there is no file to define a collection from%s", strings.Join(slices.Insert(p.Notes, 0, ""), "; "))
	}
	codes := findRegions(parts)
	for _, code := range codes {
		c.Regions = append(c.Regions, collection.Region{Code: code, Name: code})
	}
	c.Kinds = kindsOf(seriesOf(parts), codes)
	for _, kind := range c.Kinds {
		p.noteDoubts(kind, formats.Get(kind.Format))
	}

	text := bytes.NewBufferString(preamble)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(c), encoder.Close()); err != nil {
		return err
	}
	p.YAML = text.Bytes()
	p.Collection, err = collection.Parse("the proposed definition", p.YAML)
	return err
}

const preamble = `# Proposed by acervo from the names of files. Name the regions, remove the kinds that are not
# to be published, and add description, license and language. Then try it and register it:
#   acervo check DIR --collection FILE.yaml
#   acervo collection add FILE.yaml
`

func (p *Proposal) noteDoubts(kind collection.Kind, format *check.Format) {
	if isUnread(format) {
		p.note("the kind %s (%s) would be published unread, as bytes; remove it unless you may share it", kind.Name, kind.Forms()[0].Path)
	}
	if kind.Optional && !isCard(format) {
		p.note("the kind %s is optional, since some regions lack some of its splits; remove `optional` to have those reported", kind.Name)
	}
}

// usable leaves out the files that a definition cannot or should not name.
func (p *Proposal) usable(files []part) (kept []part, err error) {
	byCell := map[string]part{}
	for _, f := range files {
		key := cellKey(f.path)
		first, taken := byCell[key]
		switch {
		case describesFolder(f.path):
			p.note("%s is left out: it describes the folder", f.path)
		case strings.ContainsAny(key, "{}*") || collection.ValidatePath(f.path) != nil:
			p.note("%s is left out: a definition cannot name a path that is very long, or that holds a brace, a star or a backslash", f.path)
		case taken:
			return nil, fmt.Errorf("%s and %s would fill one cell, since letter case and .gz do not count; remove one, or list it in %s",
				first.path, f.path, release.IgnoreFile)
		default:
			byCell[key] = f
			kept = append(kept, f)
		}
	}
	return kept, nil
}

// describesFolder reports whether a file is a definition or a listing, whose place acervo's own files take.
func describesFolder(file string) bool {
	key := strings.ToLower(file)
	isOwn := slices.ContainsFunc(release.OwnFiles, func(own string) bool { return strings.EqualFold(own, file) })
	return isOwn && file != release.ReadmeFile || key == "dataset_infos.json" || path.Ext(key) == ".yaml" || path.Ext(key) == ".yml"
}

var word = lazy.Regexp(`[A-Za-z0-9]+`)

// slug makes a name for a collection, kind or variant from any text.
func slug(text string) string {
	name := strings.ToLower(strings.Join(word().FindAllString(text, -1), "-"))
	return strings.TrimRight(name[:min(len(name), 48)], "-")
}
