package huggingface_test

import (
	"os"
	"testing"

	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/sync"
	"github.com/ingeotec/acervo/sync/mirrortest"
)

// TestRealHub makes every kind of request that the mirror makes. It runs against
// the stand-in, unless a maintainer names a Hub and a repo that does not exist yet:
//
//	ACERVO_TEST_HUB=https://huggingface.co ACERVO_TEST_HUB_REPO=you/scratch go test ./sync/huggingface -run RealHub
//
// The repo is created private, and left for you to look at and delete.
func TestRealHub(t *testing.T) {
	f := start(t, transport.StallLimit)
	if endpoint := os.Getenv("ACERVO_TEST_HUB"); endpoint != "" {
		client, err := hub.NewClient(endpoint, hub.SavedToken, transport.StallLimit)
		f.check(err)
		f.repo = client.Repo(os.Getenv("ACERVO_TEST_HUB_REPO"))
	}
	f = f.with(f.repo.ID, false)
	if _, err := f.repo.Info(t.Context(), hub.Main); !hub.HasCode(err, hub.RepoNotFound) {
		t.Fatalf("%s must not exist yet (%v)", f.repo.ID, err)
	}

	parts := sync.FileOf("fasttext/MX.bin", mirrortest.Bytes(2, 40<<20))
	f.check(f.try("v1", small, parts, card))
	f.setLatest("v1")
	f.byHand(hub.Main, hub.PutInline("notes.md", []byte("ours")))
	f.check(f.try("v2", large, parts, card))
	f.setLatest("v2")
	f.lists(hub.Main, large.Path, parts.Path, card.Path, release.IndexFile, "notes.md", ".acervo-collection")

	f.check(f.repo.Erase(t.Context(), parts.Digest))
	if copies, err := f.mirror.Stat(t.Context(), place("v1"), []string{parts.Path}); err != nil || len(copies) > 0 {
		t.Fatalf("with its object gone, a file is listed as %v, %v", copies, err)
	}
	parts.Repair = true
	f.check(f.try("v1", parts))
	f.serves("v2", large, parts, card)

	_, err := f.mirror.Erase(t.Context(), place("v1"), small)
	f.check(err)
	f.lists("v1", parts.Path, card.Path)
}
