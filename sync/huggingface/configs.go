package huggingface

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/internal/storage/origin"
	"github.com/ingeotec/acervo/sync"
)

// configsOf returns the change, if any, that tells the datasets library how to
// load a release which holds the tagged files and the sent ones.
func configsOf(ctx context.Context, repo *hub.Repo, tagged hub.Tree, sent []sync.File) ([]hub.Change, error) {
	if !repo.IsDataset() {
		return nil, nil
	}
	data, err := origin.ReadAll(openManifest(ctx, repo, tagged, sent))
	if err != nil && !errors.Is(err, fault.NotFound) {
		return nil, err
	}
	manifest, err := release.ParseManifest(data)
	if err != nil {
		return nil, nil //nolint:nilerr // a scrub mends the manifest, which leads here again
	}
	isSent := map[string]bool{}
	for _, f := range sent {
		isSent[f.Path] = true
	}
	configs, err := render.DatasetConfigs(manifest, func(a release.Artifact) bool {
		_, isTagged := tagged.Files[a.Path]
		return !isTagged && !isSent[a.Path]
	})
	if configs == nil {
		return nil, err
	}
	return []hub.Change{hub.PutInline(render.ConfigsFile, configs)}, nil
}

func openManifest(ctx context.Context, repo *hub.Repo, tagged hub.Tree, sent []sync.File) (io.ReadCloser, error) {
	if i := slices.IndexFunc(sent, func(f sync.File) bool { return f.Path == release.ManifestFile }); i >= 0 {
		return sent[i].Open(ctx)
	}
	if _, ok := tagged.Files[release.ManifestFile]; !ok {
		return nil, fault.NotFound.Errorf("the release has no manifest")
	}
	return repo.Open(ctx, tagged.Commit, release.ManifestFile, 0, -1)
}
