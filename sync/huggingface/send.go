package huggingface

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/internal/storage/origin"
	"github.com/ingeotec/acervo/sync"
)

const filesInPreupload = 256

// send uploads what must be in storage before a commit, and returns the changes that put the files in place.
func (m *Mirror) send(ctx context.Context, repo *hub.Repo, files []sync.File) ([]hub.Change, error) {
	var changes []hub.Change
	var objects []hub.Upload
	for some := range slices.Chunk(files, filesInPreupload) {
		modes, err := askModes(ctx, repo, some)
		if err != nil {
			return nil, err
		}
		for _, f := range some {
			if modes[f.Path] == hub.ModeLFS && f.Size > 0 {
				changes = append(changes, hub.PutLFS(f.Path, f.Ref))
				objects = append(objects, uploadOf(f))
				continue
			}
			content, err := origin.ReadAll(f.Open(ctx))
			if err == nil && f.Path == release.ReadmeFile {
				err = repo.CheckCard(ctx, content) // before gigabytes are sent for a commit that would be refused
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", f.Path, err)
			}
			changes = append(changes, hub.PutInline(f.Path, content))
		}
	}
	return changes, m.upload(ctx, repo, objects)
}

func uploadOf(f sync.File) hub.Upload {
	return hub.Upload{Path: f.Path, Ref: f.Ref, Content: &content{File: f}}
}

// upload sends the objects that the repo lacks. It does not offer the others,
// since an account over its quota may offer none.
func (m *Mirror) upload(ctx context.Context, repo *hub.Repo, objects []hub.Upload) error {
	if len(objects) == 0 {
		return nil
	}
	m.inventory.forget(repo)
	stored, err := repo.Objects(ctx)
	if err != nil {
		return err
	}
	var lacking []hub.Upload
	seen := map[digest.Digest]bool{}
	for _, object := range objects {
		if !stored[object.Digest] && !seen[object.Digest] {
			seen[object.Digest] = true
			lacking = append(lacking, object)
		}
	}
	if err := repo.Upload(ctx, lacking...); err != nil {
		return err
	}
	m.inventory.keep(repo, stored, lacking)
	return nil
}

// askModes asks the Hub how it wants each file. It is told that artifacts belong
// in LFS, however small: there, releases share them and a withdrawal can erase them.
func askModes(ctx context.Context, repo *hub.Repo, files []sync.File) (map[string]string, error) {
	var request hub.Preupload
	for _, f := range files {
		sample, err := origin.ReadAll(f.Range(ctx, 0, min(f.Size, hub.SampleSize)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
		request.Files = append(request.Files, hub.PreuploadFile{Path: f.Path, Size: f.Size, Sample: sample})
		if !slices.Contains(release.OwnFiles, f.Path) && !strings.HasPrefix(f.Path, release.IndexFile) {
			request.Attributes += hub.Track(f.Path)
		}
	}
	return repo.Preupload(ctx, hub.Main, request)
}

// mend replaces a file's LFS object if that is where the damage lies. Other
// releases share the object, so it is erased only once it has been read and
// found wrong, and the bytes to replace it have been found sound.
func (m *Mirror) mend(ctx context.Context, repo *hub.Repo, name string, f sync.File) error {
	r, err := repo.Open(ctx, name, f.Path, 0, -1)
	if err != nil {
		return err
	}
	defer r.Close()
	if _, err := io.Copy(io.Discard, digest.Verified(r, f.Ref)); !errors.Is(err, fault.Mismatch) {
		return err
	}
	if err := f.Verify(ctx); err != nil {
		return err
	}
	m.inventory.forget(repo)
	if err := repo.Erase(ctx, f.Digest); err != nil {
		return err
	}
	return repo.Upload(ctx, uploadOf(f))
}
