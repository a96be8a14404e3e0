// Package huggingface keeps a mirror in repos on the Hugging Face Hub.
//
// Each collection has a model repo or a dataset repo. A release is a tag, which is what readers see, on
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

	inventory inventory
}

// New returns the mirror in the repos OWNER/NAME or datasets/OWNER/NAME, where NAME may hold {collection}.
func New(client *hub.Client, pattern string, public bool) (*Mirror, error) {
	m := &Mirror{client: client, pattern: pattern, public: public}
	return m, hub.CheckID(m.repo("collection").ID)
}

// Datasets returns the mirror in the dataset repos of the same names, or nil if this is one of dataset repos.
func (m *Mirror) Datasets() *Mirror {
	if hub.IsDataset(m.pattern) {
		return nil
	}
	return &Mirror{client: m.client, pattern: hub.DatasetPrefix + m.pattern, public: m.public}
}

func (m *Mirror) repo(collection string) *hub.Repo {
	return m.client.Repo(hub.RepoFor(m.pattern, collection))
}

// revision returns where readers find a place's files.
func revision(at sync.Place) string { return cmp.Or(at.Release, hub.Main) }

// About implements sync.Mirror.
func (m *Mirror) About(collection string) sync.About {
	limits := sync.Limits{FileSize: hub.LargestFile, FolderEntries: hub.LargestFolder}
	if !m.public {
		limits.FreeSpace = hub.FreePrivateStorage
	}
	return sync.About{Location: m.repo(collection).URL(), Public: m.public, Limits: limits}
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
	var objects []digest.Digest
	for _, path := range paths {
		if lfs := tree.Files[path].LFS; lfs != nil {
			objects = append(objects, lfs.Digest)
		}
	}
	stored, err := m.inventory.find(ctx, repo, objects)
	if err != nil {
		return nil, err
	}
	copies := map[string]sync.Copy{}
	for _, path := range paths {
		if entry, ok := tree.Files[path]; ok && (entry.LFS == nil || stored[entry.LFS.Digest]) {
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
	body, err := m.repo(at.Collection).Open(ctx, revision(at), path, 0, -1)
	if errors.Is(err, fault.NoSpace) {
		return nil, sync.WithheldError{Reason: err}
	}
	return body, err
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
		return m.commitIndex(ctx, repo, files)
	}
	return m.commitRelease(ctx, repo, at.Release, files)
}
