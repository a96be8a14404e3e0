package huggingface_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
	"github.com/ingeotec/acervo/sync"
)

// shards returns more files than two commits take, and their paths.
func shards(folder string) (files []sync.File, paths []string) {
	for i := range 2*hub.LargestCommit + 30 {
		path := fmt.Sprintf("%s/%03d.bin", folder, i)
		files = append(files, sync.FileOf(path, []byte{byte(i % 7)}))
		paths = append(paths, path)
	}
	return files, paths
}

// stopAfterOneCommit refuses every commit but the next, until the proxy is healed.
func (f fixture) stopAfterOneCommit() {
	pass := func(w http.ResponseWriter, r *http.Request, server http.Handler) { server.ServeHTTP(w, r) }
	f.Front.Inject(pass, 1, hubtest.Route(`/commit/`))
	f.Front.Inject(hubtest.Refuse(http.StatusTooManyRequests, hubtest.CommitLimitMessage), testbed.Always, hubtest.Route(`/commit/`))
}

func TestLargeReleaseAppearsWhole(t *testing.T) {
	f := start(t, transport.StallLimit)
	files, paths := shards("data")
	withdrawn := sync.FileOf("data/withdrawn.bin", []byte("personal"))
	f.stopAfterOneCommit()
	err := f.try("v1", append([]sync.File{withdrawn}, files...)...)
	if _, waits := errors.AsType[*backoff.RetryAfterError](err); !waits || !errors.Is(err, fault.Unavailable) {
		t.Fatalf("with the hour's commits used up, a release gives %v", err)
	}
	if _, err := f.repo.Info(t.Context(), "v1"); !hub.HasCode(err, hub.RevisionNotFound) {
		t.Fatalf("half a release has a tag (%v)", err)
	}

	f.Front.Heal()
	_, err = f.mirror.Erase(t.Context(), place("v1"), withdrawn)
	f.check(err)
	f.Front.Inject(testbed.LoseReply, 1, hubtest.Route(`/commit/`))
	f.check(f.try("v1", files...))
	f.lists("v1", paths...)
	f.setLatest("v1")
	f.lists(hub.Main, append(paths, release.IndexFile)...)
}

func TestInterruptedMoveLeavesNothingOnMain(t *testing.T) {
	f := start(t, transport.StallLimit)
	files, _ := shards("data")
	f.check(f.try("v1", small))
	f.check(f.try("v2", files...))
	f.setLatest("v1")
	f.byHand(hub.Main, hub.PutInline("notes.md", []byte("ours")))

	f.stopAfterOneCommit()
	if err := f.try("", indexOf("v2")); !errors.Is(err, fault.Unavailable) {
		t.Fatalf("an interrupted move gives %v", err)
	}
	f.serves(hub.Main, indexOf("v1"), files[0])

	f.Front.Heal()
	f.setLatest("v1")
	f.lists(hub.Main, small.Path, "notes.md", release.IndexFile)
}

func TestOverQuota(t *testing.T) {
	f := start(t, transport.StallLimit).with("acme/{collection}", true)
	f.check(f.try("v1", small, large))
	f.SetOverQuota(true)

	copies, err := f.mirror.Stat(t.Context(), place("v1"), []string{small.Path, large.Path})
	if err != nil || len(copies) != 2 {
		t.Errorf("Stat gives %v, %v", copies, err)
	}
	f.check(f.try("v2", small, large))
	f.serves("v2", small, large)
	if err := f.try("v3", sync.FileOf("new.bin", []byte("new"))); !errors.Is(err, fault.NoSpace) || !strings.Contains(err.Error(), "raise its quota") {
		t.Errorf("new bytes give %v", err)
	}

	_, err = f.mirror.Erase(t.Context(), place("v1"), small)
	f.check(err)
	f.lists("v1", large.Path)

	f.Front.Inject(hubtest.Refuse(http.StatusBadRequest, hubtest.QuotaMessage), testbed.Always, hubtest.Route(`/commit/`))
	if _, err = f.mirror.Erase(t.Context(), place("v1"), large); err == nil || !strings.Contains(err.Error(), "its bytes are erased") {
		t.Errorf("with commits refused as well, Erase gives %v", err)
	}
	if f.Holds(repoID, small.Digest) || f.Holds(repoID, large.Digest) {
		t.Error("storage still holds withdrawn bytes")
	}
}

// The Hub allows a free account 1,000 calls in five minutes.
func TestManyFilesCostFewCalls(t *testing.T) {
	f := start(t, transport.StallLimit)
	var batches, listings, others atomic.Int64
	f.Front.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/objects/batch"):
			batches.Add(1)
		case strings.HasSuffix(r.URL.Path, "/lfs-files") && r.URL.RawQuery == "":
			listings.Add(1)
		default:
			others.Add(1)
		}
		server.ServeHTTP(w, r)
	}, testbed.Always, hubtest.Route(``))
	var files []sync.File
	var paths []string
	for i := range 1000 {
		paths = append(paths, fmt.Sprintf("data/%04d.bin", i))
		files = append(files, sync.FileOf(paths[i], []byte(paths[i])))
	}
	f.check(f.try("v1", files...))
	holds := func(want int) {
		t.Helper()
		copies, err := f.mirror.Stat(t.Context(), place("v1"), paths)
		if err != nil || len(copies) != want {
			t.Fatalf("the mirror holds %d files (%v), want %d", len(copies), err, want)
		}
	}
	holds(1000)
	holds(1000)
	if batches.Load() != 4 || listings.Load() != 1 || others.Load() > 60 {
		t.Errorf("1,000 files took %d batches, %d listings of objects and %d other calls", batches.Load(), listings.Load(), others.Load())
	}
	_, err := f.mirror.Erase(t.Context(), place("v0"), files[0])
	f.check(err)
	holds(999)
}
