package release

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// IgnoreFile names the file that leaves others out, in gitignore's syntax.
const IgnoreFile = ".acervoignore"

// ownPrefix starts the names of what acervo keeps in a folder.
const ownPrefix = ".acervo"

// A Folder is a Source of local files, matched to cells by their names and folders.
type Folder struct {
	Paths   []string   // as given to Scan
	Ignored []string   // files that fill no cell
	Rivals  []Artifact // files for a cell that an earlier file, or another folder, fills

	collection *collection.Collection
	artifacts  []Artifact
	filled     map[collection.Cell]fs.FileInfo // the file that fills it, or the folder that holds its files
	taken      map[string]bool                 // the artifacts' paths
	entered    map[entrance]bool
	above      []string              // the real paths of the folders being scanned
	origins    map[string]Provenance // by path
	lastHolder struct {
		name string
		info fs.FileInfo
	}
}

// Scan matches the given files, and those anywhere under the given folders. It
// follows symbolic links, passes over hidden names that the collection does not
// spell, and reads no artifact.
func Scan(c *collection.Collection, paths ...string) (*Folder, error) {
	f := &Folder{
		Paths: paths, Ignored: []string{}, collection: c,
		filled: map[collection.Cell]fs.FileInfo{}, taken: map[string]bool{},
		entered: map[entrance]bool{}, origins: map[string]Provenance{},
	}
	var ignore []gitignore.Pattern
	for _, pattern := range c.Ignore {
		ignore = append(ignore, gitignore.ParsePattern(pattern, nil))
	}
	for _, name := range paths {
		info, err := os.Stat(name)
		if err != nil {
			return nil, fault.Invalid.Errorf("%s: %w", name, errors.Unwrap(err))
		}
		if err := f.visit(root{name, placeOf(c, name, info)}, nil, ignore); err != nil {
			return nil, fault.Invalid.Errorf("%w; correct it, or list it in %s", err, IgnoreFile)
		}
	}
	for i, a := range f.artifacts {
		f.artifacts[i].Origin = f.OriginOf(a)
	}
	SortByPath(f.artifacts)
	return f, nil
}

// Collection implements Source.
func (f *Folder) Collection() *collection.Collection { return f.collection }

// Artifacts implements Source.
func (f *Folder) Artifacts() []Artifact { return f.artifacts }

// Open implements Source.
func (f *Folder) Open(_ context.Context, a Artifact) (File, error) {
	file, err := os.Open(a.Source)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// A root is a file or folder that was given to Scan.
type root struct {
	name  string
	place string // where it lies in the collection's folder; "" for the top
}

// placeOf tells from the folders above a root where it lies, so that a part of
// a collection, such as lab/models/DZ, can be given alone.
func placeOf(c *collection.Collection, name string, info fs.FileInfo) string {
	if !info.IsDir() {
		return path.Join(placeOfFolder(c, filepath.Dir(name)), info.Name())
	}
	return placeOfFolder(c, name)
}

func placeOfFolder(c *collection.Collection, dir string) string {
	absolute, _ := filepath.Abs(dir) // with no working folder, it is taken for the top
	place := filepath.ToSlash(absolute)
	for place != "" && !c.HasFolder(place) {
		_, place, _ = strings.Cut(place, "/")
	}
	if place == "" {
		return ""
	}
	// The top may itself be named like one of its folders.
	entries, _ := os.ReadDir(dir) // the scan reports a failure
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return c.HasFolder(e.Name()) && !c.HasFolder(place+"/"+e.Name()) }) {
		return ""
	}
	return place
}

// visit takes in the file or folder at root/rel.
func (f *Folder) visit(root root, rel []string, ignore []gitignore.Pattern) error {
	name := filepath.Join(root.name, filepath.Join(rel...))
	info, err := os.Stat(name)
	isDir := err == nil && info.IsDir()
	// What cannot be reached may be a folder, so a pattern for folders leaves it out too.
	if len(rel) > 0 && gitignore.NewMatcher(ignore).Match(rel, isDir || err != nil) {
		return nil
	}
	if err != nil {
		return unreachable(name, err)
	}
	if isDir {
		return f.enter(root, rel, ignore)
	}
	cell, releasePath, ok := f.collection.Match(path.Join(root.place, path.Join(rel...)))
	switch {
	case !ok && len(rel) == 0:
		f.Ignored = append(f.Ignored, name)
	case !ok:
		f.Ignored = append(f.Ignored, strings.Join(rel, "/"))
	case !info.Mode().IsRegular():
		return errors.New(name + " is not a regular file")
	default:
		return f.add(Artifact{Path: releasePath, Source: name, Cell: cell, Ref: digest.Ref{Size: info.Size()}}, info)
	}
	return nil
}

// unreachable explains a name that leads nowhere. To pass over it would publish
// an earlier release's files in place of the ones that it hides.
func unreachable(name string, cause error) error {
	target, err := os.Readlink(name)
	if err != nil {
		return cause
	}
	return fmt.Errorf("%s is a link to %s, which cannot be read (%w), as when a disk is not mounted", name, target, errors.Unwrap(cause))
}

func (f *Folder) add(a Artifact, info fs.FileInfo) error {
	if err := collection.ValidateFilePath(a.Path); err != nil {
		return fmt.Errorf("%q cannot be a path in a release: %w", a.Source, err)
	}
	holder, err := f.holderOf(a, info)
	if err != nil {
		return err
	}
	switch first, filled := f.filled[a.Cell]; {
	case filled && !os.SameFile(first, holder):
		f.Rivals = append(f.Rivals, a)
	case filled && (f.taken[a.Path] || f.collection.ShapeOf(a.Cell) == collection.OneFile):
		// The same file was reached twice.
	default:
		f.filled[a.Cell], f.taken[a.Path] = holder, true
		f.artifacts = append(f.artifacts, a)
	}
	return nil
}

// holderOf returns the folder in which a file has its place, or the file itself
// if it is a cell alone. A cell has one holder, so a backup never adds to it.
func (f *Folder) holderOf(a Artifact, file fs.FileInfo) (fs.FileInfo, error) {
	place := f.collection.PlaceOf(a.Cell, a.Path)
	if place == "" {
		return file, nil
	}
	dir := a.Source
	for range strings.SplitSeq(place, "/") {
		dir = filepath.Join(dir, "..")
	}
	if f.lastHolder.name != dir {
		info, err := os.Stat(dir)
		if err != nil {
			return nil, err
		}
		f.lastHolder.name, f.lastHolder.info = dir, info
	}
	return f.lastHolder.info, nil
}

// An entrance is a folder in one role. Through links, a folder may be part of several cells.
type entrance struct {
	realPath    string
	releasePath string // "" unless a cell takes the folder whole
}

// wholeFolderPath returns a folder's path in a release if a cell takes all of it, and else "".
func (f *Folder) wholeFolderPath(root root, rel []string) string {
	const anyName = "_"
	cell, releasePath, ok := f.collection.Match(path.Join(root.place, path.Join(rel...), anyName))
	if !ok || f.collection.ShapeOf(cell) != collection.Folder {
		return ""
	}
	return path.Dir(releasePath)
}

func (f *Folder) enter(root root, rel []string, ignore []gitignore.Pattern) error {
	dir := filepath.Join(root.name, filepath.Join(rel...))
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	this := entrance{resolved, f.wholeFolderPath(root, rel)}
	whole := this.releasePath != ""
	if f.entered[this] {
		return nil
	}
	if slices.Contains(f.above, resolved) { // a link leads in a circle
		f.Ignored = append(f.Ignored, path.Join(rel...))
		return nil
	}
	f.entered[this] = true
	f.above = append(f.above, resolved)
	defer func() { f.above = f.above[:len(f.above)-1] }()

	if err := f.readOrigins(dir); err != nil {
		return err
	}
	patterns, err := readIgnoreFile(filepath.Join(dir, IgnoreFile), rel)
	if err != nil {
		return err
	}
	ignore = slices.Concat(ignore, patterns)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if target, err := os.Readlink(dir); err == nil && len(entries) == 0 {
		return fmt.Errorf("%s is a link to %s, which is empty, as when a disk is not mounted", dir, target)
	}
	for _, entry := range entries {
		below := append(slices.Clip(rel), entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ownPrefix):
			// It is acervo's own.
		case collection.IsHidden(entry.Name()) && !f.collection.Spells(entry.Name()):
			// Whoever publishes a whole folder must hear of what it will lack.
			if whole && !gitignore.NewMatcher(ignore).Match(below, entry.IsDir()) {
				f.Ignored = append(f.Ignored, path.Join(below...))
			}
		case entry.Name() == ReadmeFile && hasGeneratedReadme(dir):
			// It describes the release that was pulled, and the next one gets its own.
		default:
			if err := f.visit(root, below, ignore); err != nil {
				return err
			}
		}
	}
	return nil
}

func readIgnoreFile(name string, domain []string) (patterns []gitignore.Pattern, err error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	for _, line := range strings.FieldsFunc(string(data), func(r rune) bool { return r == '\r' || r == '\n' }) {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, domain))
		}
	}
	return patterns, err
}
