// Package gitrepo changes a few text files of a git repository in one commit.
//
// It works on git's objects, not on a whole working tree, so the cost of a
// commit does not depend on the data that lies beside those files. A change is
// a function of the commit that it goes on top of, so it is never merged: when
// a remote has moved, the function runs again.
package gitrepo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// maxFileSize bounds the files that an Edit can read.
const maxFileSize = 4 << 20

// ErrNotAFile is a Reader's error for a path that holds something else.
var ErrNotAFile = errors.New("it is not a regular file")

// A Reader returns a file by its path from the top of the repository, or an
// error that is fs.ErrNotExist.
type Reader func(path string) ([]byte, error)

// An Edit says what some files should hold. It may be called more than once.
type Edit func(read Reader) (Change, error)

// A Change is the contents of one commit. Files may include some that stay as they are.
type Change struct {
	Message string
	Files   map[string][]byte
}

// A Result says what became of an Edit.
type Result struct {
	Commit string `json:"commit,omitempty"` // empty when nothing changed
	Branch string `json:"branch,omitempty"`
	Pushed bool   `json:"pushed"`
	// Refusal is the remote's reason for turning the commit away from the branch
	// that was asked for. Branch is then a new one, to be merged by a person.
	Refusal string `json:"refusal,omitempty"`
	// Superseded counts the checkout's unpushed commits whose place this one took.
	Superseded int `json:"superseded,omitempty"`
	// Behind says why a checkout did not get the commit that was pushed.
	Behind string `json:"behind,omitempty"`
}

// objects looks in each of its stores in turn.
type objects []storer.EncodedObjectStorer

func (o objects) get(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	for _, store := range o {
		if found, err := store.EncodedObject(kind, hash); !errors.Is(err, plumbing.ErrObjectNotFound) {
			return found, err
		}
	}
	return nil, fmt.Errorf("%s %s: %w", kind, hash, plumbing.ErrObjectNotFound)
}

func (o objects) decode(hash plumbing.Hash, into object.Object) error {
	encoded, err := o.get(into.Type(), hash)
	if err != nil {
		return err
	}
	return into.Decode(encoded)
}

func contents(o plumbing.EncodedObject) ([]byte, error) {
	r, err := o.Reader()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// A snapshot is the files of one commit.
type snapshot struct {
	objects
	commit object.Commit
}

func (o objects) at(commit plumbing.Hash) (*snapshot, error) {
	s := &snapshot{objects: o}
	return s, o.decode(commit, &s.commit)
}

// entry finds a regular file.
func (s *snapshot) entry(path string) (object.TreeEntry, error) {
	entry := object.TreeEntry{Mode: filemode.Dir, Hash: s.commit.TreeHash}
	if !fs.ValidPath(path) || slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git") {
		return entry, fault.Invalid.Errorf("%q is not a path from the top of a repository", path)
	}
	for name := range strings.SplitSeq(path, "/") {
		if entry.Mode != filemode.Dir {
			return entry, notAFile(path)
		}
		var tree object.Tree
		if err := s.decode(entry.Hash, &tree); err != nil {
			return entry, err
		}
		i := slices.IndexFunc(tree.Entries, func(e object.TreeEntry) bool { return e.Name == name })
		if i < 0 {
			return object.TreeEntry{}, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
		}
		entry = tree.Entries[i]
	}
	if entry.Mode != filemode.Regular && entry.Mode != filemode.Executable {
		return entry, notAFile(path)
	}
	return entry, nil
}

func (s *snapshot) read(path string) ([]byte, error) {
	entry, err := s.entry(path)
	if err != nil {
		return nil, err
	}
	blob, err := s.get(plumbing.BlobObject, entry.Hash)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if blob.Size() > maxFileSize {
		return nil, tooLarge(path)
	}
	return contents(blob)
}

func notAFile(path string) error {
	return fault.Invalid.Errorf("%s: %w; if it is a link, name what it leads to", path, ErrNotAFile)
}

func tooLarge(path string) error {
	return fault.TooLarge.Errorf("%s is larger than %d MiB, the limit for a page", path, maxFileSize>>20)
}

// A proposal is a Change on top of a snapshot, as objects in memory.
type proposal struct {
	Change
	base    *snapshot
	changed []string // in order
	store   *memory.Storage
	tree    plumbing.Hash
	commit  plumbing.Hash // zero when nothing changed
}

func (s *snapshot) propose(edit Edit, author object.Signature) (*proposal, error) {
	change, err := edit(s.read)
	if err != nil {
		return nil, err
	}
	p := &proposal{Change: change, base: s, store: memory.NewStorage(), tree: s.commit.TreeHash}
	for _, path := range slices.Sorted(maps.Keys(change.Files)) {
		old, err := s.entry(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if old.Hash == blobHash(change.Files[path]) {
			continue
		}
		p.changed = append(p.changed, path)
		blob, err := put(p.store, plumbing.BlobObject, change.Files[path])
		if err != nil {
			return nil, err
		}
		if p.tree, err = p.graft(p.tree, path, cmp.Or(old.Mode, filemode.Regular), blob); err != nil {
			return nil, err
		}
	}
	if len(p.changed) > 0 {
		p.commit, err = p.encode(&object.Commit{
			Author: author, Committer: author, Message: change.Message,
			TreeHash: p.tree, ParentHashes: []plumbing.Hash{s.commit.Hash},
		})
	}
	return p, err
}

// graft returns a copy of a tree, which may be zero, with a blob at path.
func (p *proposal) graft(root plumbing.Hash, path string, mode filemode.FileMode, blob plumbing.Hash) (_ plumbing.Hash, err error) {
	var tree object.Tree
	if !root.IsZero() {
		if err := append(objects{p.store}, p.base.objects...).decode(root, &tree); err != nil {
			return root, err
		}
	}
	name, rest, deeper := strings.Cut(path, "/")
	i := slices.IndexFunc(tree.Entries, func(e object.TreeEntry) bool { return e.Name == name })
	if i < 0 {
		i = len(tree.Entries)
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: name})
	}
	entry := &tree.Entries[i]
	if deeper {
		entry.Mode = filemode.Dir
		if entry.Hash, err = p.graft(entry.Hash, rest, mode, blob); err != nil {
			return root, err
		}
	} else {
		entry.Mode, entry.Hash = mode, blob
	}
	sort.Sort(object.TreeEntrySorter(tree.Entries))
	return p.encode(&tree)
}

func (p *proposal) encode(o object.Object) (plumbing.Hash, error) {
	encoded := new(plumbing.MemoryObject)
	if err := o.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return p.store.SetEncodedObject(encoded)
}

// save copies the new objects into a repository.
func (p *proposal) save(to storer.EncodedObjectStorer) error {
	for _, o := range p.store.Objects {
		if _, err := to.SetEncodedObject(o); err != nil {
			return err
		}
	}
	return nil
}

func put(store storer.EncodedObjectStorer, kind plumbing.ObjectType, data []byte) (plumbing.Hash, error) {
	o := new(plumbing.MemoryObject)
	o.SetType(kind)
	_, _ = o.Write(data) // it is memory
	return store.SetEncodedObject(o)
}

func blobHash(data []byte) plumbing.Hash { return plumbing.ComputeHash(plumbing.BlobObject, data) }

// author is who git would say that the user is, or else acervo.
func author(local *config.Config) object.Signature {
	global, err := config.LoadConfig(config.GlobalScope)
	if err != nil {
		global = config.NewConfig()
	}
	return object.Signature{
		Name:  cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), local.User.Name, global.User.Name, "acervo"),
		Email: cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), local.User.Email, global.User.Email, "acervo@localhost"),
		When:  time.Now(),
	}
}
