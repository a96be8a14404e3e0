// Package propose guesses a collection's definition from the files in a folder.
//
// Whatever it guesses, the definition is valid, every file that it does not
// report as left out fills a cell of its own, and no required cell is empty.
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
	"github.com/ingeotec/acervo/internal/format/opaque"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Proposal is a definition for a person to review.
type Proposal struct {
	Collection *collection.Collection
	YAML       []byte
	Notes      []string // what was left out, and what needs a look
}

// A file is one of the folder's.
type file struct {
	path   string // under the folder, with slashes
	format collection.Format
	region string // "" if its name gives none
}

func (f file) name() string { return path.Base(f.path) }

// From proposes a definition for the files under dir. With no name, it takes the folder's.
func From(formats check.Formats, dir, name string) (*Proposal, error) {
	folder, err := release.Scan(new(collection.Collection), dir)
	if err != nil {
		return nil, err
	}
	if slices.Equal(folder.Ignored, []string{filepath.Clean(dir)}) {
		return nil, fault.Invalid.Errorf("%s is a file; name the folder that holds the collection's files", dir)
	}
	p := new(Proposal)
	var files []file
	for _, rel := range folder.Ignored {
		format, err := formatOf(formats, filepath.Join(dir, filepath.FromSlash(rel)))
		if err != nil {
			p.note("%s is left out: %v", rel, err)
			continue
		}
		files = append(files, file{path: rel, format: format})
	}
	if name == "" {
		absolute, _ := filepath.Abs(dir)
		name = cmp.Or(slug(filepath.Base(absolute)), "collection")
	}
	if err := collection.ValidateName("collection", name); err != nil {
		return nil, err
	}
	if err := p.define(name, files); err != nil {
		return nil, fault.Invalid.Errorf("%s: %w", dir, err)
	}
	return p, nil
}

func (p *Proposal) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

func (p *Proposal) define(name string, files []file) error {
	files, err := p.usable(files)
	if err != nil {
		return err
	}
	c := &collection.Collection{Name: name, Title: name}
	codes := findRegions(files)
	if len(codes) == 0 {
		p.note("no file's name gives a region, so every kind is shared")
		codes = []string{collection.All}
	}
	for _, code := range codes {
		c.Regions = append(c.Regions, collection.Region{Code: code, Name: code})
	}
	c.Kinds = kindsOf(seriesOf(files), codes)
	for _, kind := range c.Kinds {
		if kind.Format == opaque.Name {
			p.note("the kind %s (%s) would be published unread, as bytes; remove it unless you may share it", kind.Name, kind.Forms()[0].Path)
		}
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

// usable leaves out the files that could not be matched by name.
func (p *Proposal) usable(files []file) (kept []file, err error) {
	byName := map[string]file{}
	for _, f := range files {
		key := cellKey(f.name())
		first, taken := byName[key]
		switch stem, _, _ := strings.Cut(key, "."); {
		case slices.Contains([]string{"readme", "license", "licence", "copying", "sha256sums"}, stem), key == release.ManifestFile,
			path.Ext(key) == ".yaml", path.Ext(key) == ".yml":
			p.note("%s is left out: it describes the folder", f.path)
		case strings.ContainsAny(key, "{}") || collection.ValidatePath(f.name()) != nil:
			p.note("%s is left out: a name may hold only letters, digits, spaces and ._+-", f.path)
		case taken:
			return nil, fmt.Errorf("files are matched by name alone, but %s and %s have the same; put the region and the kind in each name, or list one in %s",
				first.path, f.path, release.IgnoreFile)
		default:
			byName[key], kept = f, append(kept, f)
		}
	}
	if len(kept) == 0 {
		return nil, fmt.Errorf("there is no file to define a collection from%s", strings.Join(slices.Insert(p.Notes, 0, ""), "; "))
	}
	return kept, nil
}

var word = lazy.Regexp(`[A-Za-z0-9]+`)

// slug makes a name for a collection, kind or variant from any text.
func slug(text string) string {
	name := strings.ToLower(strings.Join(word().FindAllString(text, -1), "-"))
	return strings.TrimRight(name[:min(len(name), 48)], "-")
}
