package huggingface_test

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
	"github.com/ingeotec/acervo/sync"
	"github.com/ingeotec/acervo/sync/huggingface"
	"github.com/ingeotec/acervo/sync/mirrortest"
)

func TestConformance(t *testing.T) {
	mirrortest.Run(t, func(t *testing.T) sync.Mirror { return start(t, transport.StallLimit).mirror })
}

func TestConformanceOfDatasetRepos(t *testing.T) {
	mirrortest.Run(t, func(t *testing.T) sync.Mirror { return start(t, transport.StallLimit).mirror.Datasets() })
}

const repoID = "acme/demo"

var (
	small = sync.FileOf("voc/MX.tsv", []byte("token\tnoccs\n"))
	large = sync.FileOf("fasttext/MX.vec", mirrortest.Bytes(1, 3<<20))
	card  = sync.FileOf(release.ReadmeFile, []byte("---\nlicense: mit\n---\n# Demo\n"))
)

type fixture struct {
	*testing.T
	*hubtest.Hub
	repo   *hub.Repo
	mirror *huggingface.Mirror
}

func start(t *testing.T, silence time.Duration) fixture {
	t.Parallel()
	h := hubtest.Start(t)
	f := fixture{T: t, Hub: h, repo: h.Client(silence).Repo(repoID)}
	return f.with("acme/{collection}", false)
}

func (f fixture) with(pattern string, public bool) fixture {
	var err error
	f.mirror, err = huggingface.New(f.repo.Client, pattern, public)
	f.check(err)
	return f
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func place(name string) sync.Place { return sync.Place{Collection: "demo", Release: name} }

func (f fixture) try(name string, files ...sync.File) error {
	return f.mirror.Commit(f.Context(), place(name), files)
}

func indexOf(latest string) sync.File {
	index, _ := json.Marshal(release.Index{Aliases: map[string]string{release.Latest: latest}})
	return sync.FileOf(release.IndexFile, index)
}

func (f fixture) setLatest(name string) {
	f.Helper()
	f.check(f.try("", indexOf(name)))
}

func (f fixture) byHand(branch string, changes ...hub.Change) {
	f.Helper()
	_, err := f.repo.Commit(f.Context(), branch, hub.CommitHead{Summary: "By hand"}, changes)
	f.check(err)
}

// lists checks a revision's paths, and returns its commit.
func (f fixture) lists(revision string, want ...string) string {
	f.Helper()
	tree, err := f.repo.Tree(f.Context(), revision)
	f.check(err)
	delete(tree.Files, hub.AttributesFile)
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(tree.Files)); !slices.Equal(got, want) {
		f.Fatalf("%s lists %q, want %q", revision, got, want)
	}
	return tree.Commit
}

func (f fixture) serves(revision string, files ...sync.File) {
	f.Helper()
	for _, file := range files {
		f.check(f.read(revision, file))
	}
}

func (f fixture) read(revision string, file sync.File) error {
	r, err := f.repo.Open(f.Context(), revision, file.Path, 0, -1)
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(io.Discard, digest.Verified(r, file.Ref))
	return err
}

func TestMainFollowsLatest(t *testing.T) {
	f := start(t, transport.StallLimit)
	newCard := sync.FileOf(card.Path, []byte("# Second\n"))
	f.check(f.try("v1", small, large, card))
	f.setLatest("v1")
	f.byHand(hub.Main, hub.PutInline("notes.md", []byte("ours")))
	f.check(f.try("v2", large, newCard))
	f.lists(hub.Main, small.Path, large.Path, card.Path, "notes.md", release.IndexFile)

	f.setLatest("v2")
	commit := f.lists(hub.Main, large.Path, card.Path, "notes.md", release.IndexFile)
	f.serves(hub.Main, large, newCard)
	f.setLatest("v2")
	if again := f.lists(hub.Main, large.Path, card.Path, "notes.md", release.IndexFile); again != commit {
		t.Error("an unchanged index made a commit")
	}
	if f.lists("v2", large.Path, card.Path) != f.lists("releases/v2", large.Path, card.Path) {
		t.Error("the tag is not at the head of its branch")
	}

	f.setLatest("v1")
	f.serves(hub.Main, small, large, card)
	if sent := f.Storage.Up.Load(); sent != small.Size+large.Size {
		t.Errorf("storage was sent %d bytes, want each artifact once", sent)
	}
}

type flipped struct{ io.Reader }

func (f flipped) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	p[0] ^= 1
	return n, err
}

func TestRepair(t *testing.T) {
	f := start(t, transport.StallLimit)
	f.check(f.try("v1", small, large, card))
	f.check(f.try("v2", large))
	repair := large
	repair.Repair = true

	f.byHand("releases/v1", hub.Delete(card.Path), hub.PutInline(large.Path, []byte("wrong")), hub.PutInline("notes.md", nil))
	sent := f.Storage.Up.Load()
	f.check(f.try("v1", repair))
	f.lists("v1", small.Path, large.Path, card.Path, "notes.md")
	if f.Storage.Up.Load() != sent {
		t.Error("a sound object was replaced")
	}

	f.check(f.Damage(repoID, large.Digest))
	unsound := repair.Through(func(r io.Reader) io.Reader { return flipped{r} })
	if err := f.try("v1", unsound); !errors.Is(err, fault.Mismatch) || !f.Holds(repoID, large.Digest) {
		t.Errorf("a repair from damaged bytes gives %v, and must leave the object", err)
	}
	f.check(f.try("v1", repair))
	f.serves("v1", small, large, card)
	f.serves("v2", large)

	f.check(f.repo.Erase(t.Context(), large.Digest))
	copies, err := f.mirror.Stat(t.Context(), place("v1"), []string{small.Path, large.Path})
	if _, ok := copies[small.Path]; err != nil || !ok || len(copies) != 1 {
		t.Errorf("with an object gone, Stat gives %v, %v", copies, err)
	}
	f.check(f.try("v1", large))
	f.serves("v2", large)
}

func TestBytesFlippedOnTheWayAreRepaired(t *testing.T) {
	f := start(t, transport.StallLimit)
	f.Storage.Inject(testbed.FlipRequest, 1, hubtest.Route(`^PUT`))
	f.check(f.try("v1", large))
	if err := f.read("v1", large); !errors.Is(err, fault.Mismatch) {
		t.Fatalf("reading it back gives %v", err)
	}
	repair := large
	repair.Repair = true
	f.check(f.try("v1", repair))
	f.serves("v1", large)
}

func TestWithdrawal(t *testing.T) {
	f := start(t, transport.StallLimit)
	f.check(f.try("v1", small, large))
	f.check(f.try("v2", small, large))
	f.setLatest("v2")
	for _, name := range []string{"v1", "v2"} {
		remains, err := f.mirror.Erase(t.Context(), place(name), small)
		if err != nil || !strings.Contains(remains, "SHA-256 in the repo's history") {
			t.Fatalf("Erase gives %q, %v", remains, err)
		}
		f.lists(name, large.Path)
	}
	f.setLatest("v2")
	f.lists(hub.Main, large.Path, release.IndexFile)
	if f.Holds(repoID, small.Digest) {
		t.Error("storage still holds the bytes")
	}
}

func TestWithdrawingAReadmeSaysThatItsBytesRemain(t *testing.T) {
	f := start(t, transport.StallLimit)
	readme := sync.FileOf(release.ReadmeFile, []byte("# A lab's own card\n"))
	f.check(f.try("v1", readme, small))
	remains, err := f.mirror.Erase(t.Context(), place("v1"), readme)
	if err != nil || !strings.Contains(remains, "bytes in the repo's history; to be rid of them") {
		t.Fatalf("Erase gives %q, %v", remains, err)
	}
	f.lists("v1", small.Path)
}

func TestVisibility(t *testing.T) {
	private := start(t, transport.StallLimit)
	public := private.with("acme/{collection}", true)
	private.check(private.try("v1", small))
	if err := public.try("v2", small); !errors.Is(err, fault.Conflict) {
		t.Errorf("a public mirror in a private repo gives %v", err)
	}

	open := sync.Place{Collection: "open", Release: "v1"}
	public.check(public.mirror.Commit(t.Context(), open, []sync.File{small}))
	if err := private.mirror.Commit(t.Context(), open, []sync.File{large}); !errors.Is(err, fault.Conflict) || private.Holds("acme/open", large.Digest) {
		t.Errorf("a private mirror in a public repo gives %v, and must send nothing", err)
	}
	for at, want := range map[sync.Place]int{open: http.StatusOK, place("v1"): http.StatusUnauthorized} {
		reply, err := http.Get(public.mirror.Link(at, small.Path))
		public.check(err)
		if public.check(reply.Body.Close()); reply.StatusCode != want {
			t.Errorf("without a token, %s gives %s", at.Collection, reply.Status)
		}
	}
}

func TestOneCollectionToARepo(t *testing.T) {
	f := start(t, transport.StallLimit).with(repoID, false)
	f.Front.Inject(testbed.LoseReply, 1, hubtest.Route(`/commit/main`))
	f.check(f.try("v1", small))
	other := sync.Place{Collection: "other", Release: "v1"}
	if err := f.mirror.Commit(t.Context(), other, []sync.File{large}); !errors.Is(err, fault.Conflict) {
		t.Errorf("a second collection gives %v", err)
	}
	_, err := f.mirror.Erase(t.Context(), other, small)
	f.check(err)
	f.serves("v1", small)
}

func TestInvalidCardStopsTheUpload(t *testing.T) {
	f := start(t, transport.StallLimit)
	err := f.try("v1", large, sync.FileOf(card.Path, []byte("---\nlicense: MIT\n---\n")))
	if !errors.Is(err, fault.Rejected) || !strings.Contains(err.Error(), `README.md: the Hub answered 400: "license"`) || f.Storage.Up.Load() > 0 {
		t.Errorf("got %v after %d bytes", err, f.Storage.Up.Load())
	}
}

func TestPassingFaults(t *testing.T) {
	const part = `PUT .*partNumber=11$`
	for name, inject := range map[string]func(*hubtest.Hub){
		"500 at create":     func(h *hubtest.Hub) { h.Front.Inject(testbed.Status(500), 1, hubtest.Route(`/create`)) },
		"503 at batch":      func(h *hubtest.Hub) { h.Front.Inject(testbed.Status(503), 2, hubtest.Route(`/batch`)) },
		"another quota":     func(h *hubtest.Hub) { h.Front.Inject(hubtest.RateLimit(900, 3600), 1, hubtest.Route(`/commit/`)) },
		"cut listing":       func(h *hubtest.Hub) { h.Front.Inject(testbed.CutReply, 1, hubtest.Route(`/tree/`)) },
		"stalled listing":   func(h *hubtest.Hub) { h.Front.Inject(testbed.StallReply, 1, hubtest.Route(`/tree/`)) },
		"unanswered commit": func(h *hubtest.Hub) { h.Front.Inject(testbed.LoseReply, 1, hubtest.Route(`/commit/`)) },
		"unanswered tag":    func(h *hubtest.Hub) { h.Front.Inject(testbed.LoseReply, 1, hubtest.Route(`/tag/`)) },
		"unanswered join":   func(h *hubtest.Hub) { h.Front.Inject(testbed.LoseReply, 1, hubtest.Route(`/complete`)) },
		"cut part":          func(h *hubtest.Hub) { h.Storage.Inject(testbed.CutRequest, 1, hubtest.Route(part)) },
		"stalled part":      func(h *hubtest.Hub) { h.Storage.Inject(testbed.Stall, 1, hubtest.Route(part)) },
		"expired URLs":      func(h *hubtest.Hub) { h.Storage.Inject(h.Expire, 1, hubtest.Route(part)) },
		"slow part": func(h *hubtest.Hub) {
			h.Storage.Inject(testbed.S3Error(400, "RequestTimeout", "idle"), 1, hubtest.Route(part))
		},
		"commit in progress": func(h *hubtest.Hub) {
			h.Front.Inject(hubtest.Refuse(409, "Another commit operation is in progress for this repository."), 1, hubtest.Route(`/commit/`))
		},
		"foreign commit": func(h *hubtest.Hub) {
			h.Front.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				_, _ = h.Client(transport.StallLimit).Repo(repoID).Commit(r.Context(), "releases/v1", hub.CommitHead{Summary: "By hand"},
					[]hub.Change{hub.PutInline(card.Path, []byte("theirs"))})
				server.ServeHTTP(w, r)
			}, 1, hubtest.Route(`/commit/`))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, 2*time.Second)
			inject(f.Hub)
			f.check(f.try("v1", small, large, card))
			f.serves("v1", small, large, card)
			if f.Front.Heal()+f.Storage.Heal() > 0 {
				t.Error("the fault was never met")
			}
		})
	}
}

func TestRateLimit(t *testing.T) {
	f := start(t, transport.StallLimit)
	f.Front.Inject(hubtest.RateLimit(0, 2), 1, nil)
	begun := time.Now()
	if f.check(f.try("v1", small)); time.Since(begun) < 2*time.Second {
		t.Error("the Hub was asked again before its window ended")
	}

	f.Front.Inject(hubtest.RateLimit(0, 3600), testbed.Always, nil)
	before := f.Front.Requests.Load()
	err := f.try("v2", small)
	if wait, ok := errors.AsType[*backoff.RetryAfterError](err); !ok || wait.Duration != time.Hour || !errors.Is(err, fault.Unavailable) || f.Front.Requests.Load() != before+1 {
		t.Errorf("a limit of an hour gives %v after %d requests", err, f.Front.Requests.Load()-before)
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	f := start(t, transport.StallLimit)
	f.Front.Inject(testbed.Status(401), 1, nil)
	if err := f.try("v1", small); !errors.Is(err, fault.Unauthorized) || !strings.Contains(err.Error(), "HF_TOKEN") {
		t.Errorf("an expired token gives %v", err)
	}
	client, err := hub.NewClient(f.URL, func() string { return "hf_oauth_secret" }, transport.StallLimit)
	f.check(err)
	_, err = client.Repo(repoID).Info(t.Context(), hub.Main)
	if err == nil || !strings.Contains(err.Error(), "only `hf` renews it") || strings.Contains(err.Error(), "secret") {
		t.Errorf("an expired token from a browser gives %v", err)
	}
	f.Storage.Inject(testbed.S3Error(400, "InvalidRequest", "signature=secret"), 1, nil)
	if err := f.try("v1", small); err == nil || strings.Contains(err.Error(), "signature") {
		t.Errorf("a refusal by storage gives %v", err)
	}
}
