package gitrepo

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// A checkout is a repository with a working tree, in which a person may be at work.
type checkout struct {
	top     string
	private string // git's folder for this working tree
	common  string // git's folder for all the repository's working trees
	store   *filesystem.Storage
	config  *config.Config
}

// openCheckout does what git.PlainOpen does, which refuses the extensions that
// sparse and partial checkouts, and so CI services, turn on.
func openCheckout(top string) (*checkout, error) {
	c := &checkout{top: top}
	c.private = follow(top, ".git", filepath.Join(top, ".git"))
	c.common = follow(c.private, "commondir", c.private)
	c.store = filesystem.NewStorageWithOptions(
		dotgit.NewRepositoryFilesystem(osfs.New(c.private), osfs.New(c.common)), cache.NewObjectLRUDefault(),
		filesystem.Options{LargeObjectThreshold: maxFileSize, AlternatesFS: osfs.New("/")})
	var err error
	if c.config, err = c.store.Config(); err != nil {
		return nil, fault.Invalid.Errorf("%s: git's config: %w", top, err)
	}
	for option, usual := range map[string]string{"objectFormat": "sha1", "refStorage": "files"} {
		if value := c.config.Raw.Section("extensions").Option(option); value != "" && value != usual {
			return nil, fault.Invalid.Errorf("%s: the repository's %s is %s, and acervo reads only %s", top, option, value, usual)
		}
	}
	return c, nil
}

// follow returns the folder that one of git's pointer files names, if there is such a file.
func follow(dir, pointer, otherwise string) string {
	data, err := os.ReadFile(filepath.Join(dir, pointer))
	if err != nil {
		return otherwise
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

// read is the Reader of the working tree.
func (c *checkout) read(path string) ([]byte, error) {
	if info, err := os.Lstat(filepath.Join(c.top, path)); err == nil && !info.Mode().IsRegular() {
		return nil, notAFile(path)
	}
	file, err := os.OpenInRoot(c.top, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, tooLarge(path)
	}
	return data, err
}

// head returns the branch that is checked out, or HEAD itself, with its commit.
func (c *checkout) head() (*plumbing.Reference, error) {
	head, err := storer.ResolveReference(c.store, plumbing.HEAD)
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return nil, fault.Invalid.Errorf("%s has no commit yet; commit the page first", c.top)
	}
	return head, err
}

// commit makes the edit on top of HEAD.
func (c *checkout) commit(edit Edit) (Result, error) {
	head, err := c.head()
	if err != nil {
		return Result{}, err
	}
	base, err := objects{c.store}.at(head.Hash())
	if err != nil {
		return Result{}, err
	}
	p, err := base.propose(edit, author(c.config))
	if err != nil {
		return Result{}, err
	}
	if err := c.advance(p); err != nil {
		return Result{}, err
	}
	if p.commit.IsZero() {
		return Result{}, nil
	}
	return Result{Commit: p.commit.String(), Branch: head.Name().Short()}, nil
}

// advance moves HEAD on to a proposal that was made on top of it, and brings
// its files into the index and the working tree. It holds git's own locks, and
// touches nothing if someone has uncommitted work in one of those files.
func (c *checkout) advance(p *proposal) error {
	indexLock, err := lock(filepath.Join(c.private, "index"))
	if err != nil {
		return err
	}
	defer indexLock.release()
	head, err := c.head()
	if err != nil {
		return err
	}
	headLock, err := lock(c.fileOf(head.Name()))
	if err != nil {
		return err
	}
	defer headLock.release()
	// HEAD may have moved before the lock was held.
	if head, err = c.head(); err != nil {
		return err
	}
	if head.Hash() != p.base.commit.Hash {
		return fault.Busy.Errorf("%s is at another commit", c.top)
	}
	for _, name := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"} {
		if _, err := os.Stat(filepath.Join(c.private, name)); err == nil {
			return fault.Busy.Errorf("%s is in the middle of a merge or a rebase; finish it first", c.top)
		}
	}
	staged, err := c.store.Index()
	if err != nil {
		return fault.Invalid.Errorf("%s: git's index: %w; acervo cannot write a split or sparse index", c.top, err)
	}
	if slices.ContainsFunc(staged.Entries, func(e *index.Entry) bool { return e.Stage != 0 }) {
		return fault.Busy.Errorf("%s has unresolved conflicts; resolve them first", c.top)
	}
	working := map[string][]byte{}
	for path := range p.Files {
		if working[path], err = c.workingCopy(p, staged, path); err != nil {
			return err
		}
	}
	if p.commit.IsZero() {
		return nil
	}

	if err := p.save(c.store); err != nil {
		return err
	}
	for _, path := range p.changed {
		if err := c.put(staged, path, working[path], blobHash(p.Files[path])); err != nil {
			return err
		}
	}
	if err := writeIndex(indexLock, staged); err != nil {
		return err
	}
	return headLock.set(p.commit)
}

// workingCopy returns a proposed file as it should stand in the working tree,
// or a fault.Busy if it has changes there or in the index.
func (c *checkout) workingCopy(p *proposal, staged *index.Index, path string) ([]byte, error) {
	committed, _ := p.base.entry(path) // zero for a new file; propose has met any other error
	var inIndex, onDisk plumbing.Hash
	if entry, err := staged.Entry(path); err == nil {
		inIndex = entry.Hash
	}
	data, err := c.read(path)
	if err == nil {
		onDisk = blobHash(data)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	switch {
	case inIndex != committed.Hash:
	case onDisk == committed.Hash:
		return p.Files[path], nil
	case blobHash(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))) == committed.Hash: // by core.autocrlf or eol=crlf
		return bytes.ReplaceAll(p.Files[path], []byte("\n"), []byte("\r\n")), nil
	}
	return nil, fault.Busy.Errorf("%s has uncommitted changes; commit or stash them first", filepath.Join(c.top, path))
}

// put writes a file to the working tree, and its entry to the index in memory.
func (c *checkout) put(staged *index.Index, path string, data []byte, blob plumbing.Hash) error {
	name, perm := filepath.Join(c.top, path), fs.FileMode(0o666)
	if info, err := os.Stat(name); err == nil {
		perm = info.Mode().Perm()
	}
	entry := index.Entry{Name: path, Mode: filemode.Regular, Hash: blob, Size: uint32(len(data))}
	if old, err := staged.Remove(path); err == nil {
		entry.Mode = old.Mode
	}
	staged.Entries = append(staged.Entries, &entry)
	return durable.WriteFile(name, data, perm)
}

// writeIndex keeps the index's old modification time. git trusts the recorded
// times only of files older than the index, so a newer one could hide an edit.
func writeIndex(l *lockFile, staged *index.Index) error {
	var encoded bytes.Buffer
	if err := index.NewEncoder(&encoded).Encode(staged); err != nil {
		return err
	}
	if _, err := l.Write(encoded.Bytes()); err != nil {
		return err
	}
	if old, err := os.Stat(l.target); err == nil {
		if err := os.Chtimes(l.Name(), old.ModTime(), old.ModTime()); err != nil {
			return err
		}
	}
	return l.commit()
}

func (c *checkout) fileOf(ref plumbing.ReferenceName) string {
	if ref == plumbing.HEAD {
		return filepath.Join(c.private, ref.String())
	}
	return filepath.Join(c.common, ref.String())
}
