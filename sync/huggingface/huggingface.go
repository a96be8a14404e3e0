// Package huggingface keeps a mirror in model repos on the Hugging Face Hub.
//
// Each collection has a repo. A release is a tag, which is what readers see, on
// a branch of its own (releases/NAME) that takes its repairs and withdrawals.
// The branch main holds the files of the latest release, the signed index, and
// whatever people have added by hand.
package huggingface

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/sync"
)

// A Mirror is the repos that one pattern names.
type Mirror struct {
	client  *hub.Client
	pattern string
	public  bool
}

// New returns the mirror in the repos OWNER/NAME, where NAME may hold {collection}.
func New(client *hub.Client, pattern string, public bool) (*Mirror, error) {
	m := &Mirror{client, pattern, public}
	return m, hub.CheckID(m.repo("collection").ID)
}

func (m *Mirror) repo(collection string) *hub.Repo {
	return m.client.Repo(hub.RepoFor(m.pattern, collection))
}

// revision returns where readers find a place's files.
func revision(at sync.Place) string { return cmp.Or(at.Release, hub.Main) }

// About implements sync.Mirror.
func (m *Mirror) About(collection string) sync.About {
	return sync.About{Location: m.repo(collection).URL(), Public: m.public}
}

// Link implements sync.Mirror.
func (m *Mirror) Link(at sync.Place, path string) string {
	if !m.public {
		return ""
	}
	return m.repo(at.Collection).FileURL(revision(at), path)
}

// Begin implements sync.Mirror. Commit makes the repo, and makes it again if it is deleted.
func (m *Mirror) Begin(context.Context, string) error { return nil }

// Stat implements sync.Mirror. A pointer whose object is gone counts as nothing.
func (m *Mirror) Stat(ctx context.Context, at sync.Place, paths []string) (map[string]sync.Copy, error) {
	repo := m.repo(at.Collection)
	if _, err := m.inspect(ctx, repo, at.Collection); err != nil {
		return nil, unlessMissing(err)
	}
	tree, err := repo.Tree(ctx, revision(at))
	if err != nil {
		return nil, unlessMissing(err)
	}
	var objects []digest.Ref
	for _, path := range paths {
		if lfs := tree.Files[path].LFS; lfs != nil {
			objects = append(objects, lfs.Ref())
		}
	}
	absent, err := repo.Absent(ctx, objects)
	if err != nil {
		return nil, err
	}
	copies := map[string]sync.Copy{}
	for _, path := range paths {
		if entry, ok := tree.Files[path]; ok && (entry.LFS == nil || !absent[entry.LFS.Digest]) {
			copies[path] = sync.Copy{Size: entry.Size, Version: entry.OID}
		}
	}
	return copies, nil
}

// unlessMissing passes over a repo or a revision that is not there yet.
func unlessMissing(err error) error {
	if hub.HasCode(err, hub.RepoNotFound) || hub.HasCode(err, hub.RevisionNotFound) {
		return nil
	}
	return err
}

// Open implements sync.Mirror.
func (m *Mirror) Open(ctx context.Context, at sync.Place, path string) (io.ReadCloser, error) {
	return m.repo(at.Collection).Open(ctx, revision(at), path, 0, -1)
}

// Put implements sync.Mirror. Commit sends the files, since the Hub is asked about them all at once.
func (m *Mirror) Put(context.Context, sync.Place, sync.File) error { return nil }

// Commit implements sync.Mirror.
func (m *Mirror) Commit(ctx context.Context, at sync.Place, files []sync.File) error {
	repo := m.repo(at.Collection)
	if err := m.prepare(ctx, repo, at.Collection); err != nil {
		return err
	}
	if at.Release == "" {
		return commitIndex(ctx, repo, files)
	}
	return commitRelease(ctx, repo, at.Release, files)
}

// Erase implements sync.Mirror.
func (m *Mirror) Erase(ctx context.Context, at sync.Place, f sync.File) (remains string, err error) {
	repo := m.repo(at.Collection)
	if _, err := m.claimed(ctx, repo, at.Collection); errors.Is(err, fault.Conflict) {
		return "", nil // another collection's repo was sent nothing
	} else if err != nil {
		return "", unlessMissing(err)
	}
	tagged, err := treeOrNothing(ctx, repo, at.Release)
	if err != nil {
		return "", err
	}
	// The bytes go first, since they are what matters if a later step fails.
	if err := eraseObject(ctx, repo, f.Ref); err != nil {
		return "", err
	}
	held, ok := tagged.Files[f.Path]
	if !ok {
		return keptPointer, nil
	}
	summary := "Withdraw " + f.Path
	if err := amend(ctx, repo, hub.Main, edit{summary: summary, drop: []hub.Entry{held}}); err != nil {
		return "", err
	}
	delete(tagged.Files, f.Path)
	if err := retag(ctx, repo, at.Release, edit{summary: summary, keep: tagged, drop: []hub.Entry{held}}); err != nil {
		return "", err
	}
	if held.LFS == nil && held.Size > 0 {
		return keptBytes, nil
	}
	return keptPointer, nil
}

const (
	keptPointer = "the file's name, size and SHA-256 in the repo's history, or its bytes in any copy that others made of the repo"
	keptBytes   = "the file's bytes in the repo's history; to be rid of them, delete the repo and run `acervo scrub`"
)

func eraseObject(ctx context.Context, repo *hub.Repo, ref digest.Ref) error {
	absent, err := repo.Absent(ctx, []digest.Ref{ref})
	if err != nil || absent[ref.Digest] {
		return err
	}
	return repo.Erase(ctx, ref.Digest)
}
