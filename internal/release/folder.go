package release

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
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

// A Folder is a Source of local files, matched to cells by name.
type Folder struct {
	Paths   []string   // as given to Scan
	Ignored []string   // files that fill no cell
	Rivals  []Artifact // files for a cell that an earlier file fills

	collection *collection.Collection
	artifacts  []Artifact
	filled     map[collection.Cell]fs.FileInfo
	folders    map[string]bool   // entered already, by real path
	origins    map[string]Origin // by path
}

// Scan matches the given files, and those anywhere under the given folders. It
// follows symbolic links, passes over hidden folders, and reads no artifact.
func Scan(c *collection.Collection, paths ...string) (*Folder, error) {
	f := &Folder{
		Paths: paths, Ignored: []string{}, collection: c,
		filled: map[collection.Cell]fs.FileInfo{}, folders: map[string]bool{}, origins: map[string]Origin{},
	}
	for _, root := range paths {
		if _, err := os.Stat(root); err != nil {
			return nil, fault.Invalid.Errorf("%s: %w", root, errors.Unwrap(err))
		}
		if err := f.visit(root, nil, nil); err != nil {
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

// visit takes in the file or folder at root/rel.
func (f *Folder) visit(root string, rel []string, ignore []gitignore.Pattern) error {
	name := filepath.Join(root, filepath.Join(rel...))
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
	cell, path, ok := f.collection.Match(filepath.Base(name))
	switch {
	case !ok && len(rel) == 0:
		f.Ignored = append(f.Ignored, name)
	case !ok:
		f.Ignored = append(f.Ignored, strings.Join(rel, "/"))
	case !info.Mode().IsRegular():
		return errors.New(name + " is not a regular file")
	default:
		f.add(Artifact{Path: path, Source: name, Cell: cell, Ref: digest.Ref{Size: info.Size()}}, info)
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

func (f *Folder) add(a Artifact, info fs.FileInfo) {
	switch first, taken := f.filled[a.Cell]; {
	case !taken:
		f.filled[a.Cell] = info
		f.artifacts = append(f.artifacts, a)
	case !os.SameFile(first, info):
		f.Rivals = append(f.Rivals, a)
	}
}

func (f *Folder) enter(root string, rel []string, ignore []gitignore.Pattern) error {
	dir := filepath.Join(root, filepath.Join(rel...))
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || f.folders[resolved] {
		return err
	}
	f.folders[resolved] = true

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
		// Tools keep stale copies in hidden folders (.git, .cache, .ipynb_checkpoints).
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if err := f.visit(root, append(slices.Clip(rel), entry.Name()), ignore); err != nil {
			return err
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
