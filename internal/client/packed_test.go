package client

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/pull"
	"github.com/ingeotec/acervo/internal/storage/origin"
	"github.com/ingeotec/acervo/internal/testbed"
)

// A real model goes to a daemon, from there to one on S3, and from there to a
// folder. Each way it is cut once, and has a bit flipped.
func TestPackedTransfers(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	text, definition := filepath.Join(t.TempDir(), "text"), filepath.Join(t.TempDir(), "models.yaml")
	must(os.WriteFile(text, bytes.Repeat([]byte("la casa de la esquina tiene una puerta azul\n"), 200), 0o644))
	must(os.WriteFile(definition, []byte("{name: models, license: mit, regions: [CU], kinds: [{name: model, format: bytes, path: '{region}.bin'}]}"), 0o644))
	// The rows do not divide by ten, so some lie across two of fastText's generators.
	must(exec.Command(testbed.Tool(t, "fasttext"), "skipgram", "-input", text, "-output", filepath.Join(dir, "CU"),
		"-dim", "12", "-bucket", "60004", "-epoch", "1", "-verbose", "0").Run())
	model, err := os.ReadFile(filepath.Join(dir, "CU.bin"))
	must(err)
	size := int64(len(model))

	start := func(settings string, env ...string) (*Client, *testbed.Proxy) {
		d := testbed.NewDaemon(t, settings, env...)
		proxy := testbed.NewProxy(t, d.URL)
		sendsPacked := func(r *http.Request) bool { return pack.IsPacked(r.Header) }
		proxy.Inject(testbed.CutRequest, 1, sendsPacked)
		proxy.Inject(testbed.FlipRequest, 1, sendsPacked)
		return clientOf(d, proxy.URL), proxy
	}
	origins := func(c *Client) []origin.Origin {
		o, err := origin.Daemon(c.URL, "", "models")
		must(err)
		return []origin.Origin{o}
	}
	packedWell := func(what string, transferred int64, proxy *testbed.Proxy) {
		t.Helper()
		if unmet := proxy.Heal(); transferred == 0 || transferred > size/25 || unmet > 0 {
			t.Errorf("%s: %d bytes travelled as %d, and %d faults were not met", what, size, transferred, unmet)
		}
	}

	first, firstProxy := start("")
	s3 := testbed.NewS3(t, testbed.MinIO)
	second, proxy := start("store: {type: s3, bucket: "+testbed.Bucket+", endpoint: '"+s3.URL+"'}", s3.Env...)
	useEmptyHome(t)

	published, err := first.Publish(ctx, Publication{
		Request: draft.Request{Release: "v1"}, Dir: dir, Collection: "models", DefinitionFile: definition, Say: t.Logf,
	})
	must(err)
	packedWell("publish", published.Transferred, firstProxy)

	restored, err := second.Restore(ctx, Restoration{Collection: "models", Origins: origins(first), Say: t.Logf})
	must(err)
	packedWell("restore", restored.Transferred, proxy)

	pullModel := func() int64 {
		to := t.TempDir()
		pulled, err := pull.Pull(ctx, pull.Request{Collection: "models", Release: "v1", To: to, Origins: origins(second), Say: t.Logf})
		must(err)
		if got, _ := os.ReadFile(filepath.Join(to, "CU.bin")); !bytes.Equal(got, model) {
			t.Error("the pulled model differs")
		}
		return pulled.Transferred
	}
	ofModel := func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, ".bin") }
	proxy.Inject(testbed.CutReply, 1, ofModel)
	packedWell("pull", pullModel(), proxy)
	proxy.Inject(testbed.FlipReply, 1, ofModel)
	pullModel() // the rest of that range comes plain
}

// publishedVec returns a daemon of one core that has a large .vec, and the file.
func publishedVec(t *testing.T) (*testbed.Daemon, string) {
	d := testbed.NewDaemon(t, "", "GOMAXPROCS=1")
	useEmptyHome(t)
	vectors := largeVec("last")
	request := draft.Request{Release: "v1", AllowMissing: true}
	if _, err := publishFiles(t, clientOf(d, d.URL), request, map[string]string{"CU.vec": vectors}); err != nil {
		t.Fatal(err)
	}
	return d, vectors
}

func TestAPackedDownloadGoesOnFromAPlainMirror(t *testing.T) {
	d, vectors := publishedVec(t)
	ofVec := func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, ".vec") }
	packedOfVec := func(r *http.Request) bool {
		_, _, asked := pack.Asked(r, int64(len(vectors)))
		return asked && ofVec(r)
	}
	daemon, mirror := testbed.NewProxy(t, d.URL), testbed.NewProxy(t, d.URL)
	daemon.Inject(testbed.CutReply, 1, packedOfVec)
	daemon.Inject(testbed.Status(http.StatusBadGateway), testbed.Always, ofVec)
	var resumed atomic.Bool
	mirror.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		var from int
		_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from)
		if ofVec(r) && from%(1<<20) != 0 { // a segment starts at a whole MiB
			resumed.Store(true)
		}
		r.Header.Del("Acervo-Pack")
		server.ServeHTTP(w, r)
	}, testbed.Always, nil)

	request := pull.Request{Collection: "notes", Release: "v1", To: t.TempDir(), Say: t.Logf}
	for _, proxy := range []*testbed.Proxy{daemon, mirror} {
		o, err := origin.Daemon(proxy.URL, "", "notes")
		if err != nil {
			t.Fatal(err)
		}
		request.Origins = append(request.Origins, o)
	}
	if _, err := pull.Pull(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(filepath.Join(request.To, "CU.vec")); string(got) != vectors {
		t.Error("the pulled file differs")
	}
	if !resumed.Load() {
		t.Error("the mirror was not asked for the rest of the cut range")
	}
}

func TestABusyDaemonSendsPlainBytes(t *testing.T) {
	const repliesPerCore = 16
	d, vectors := publishedVec(t)
	for i := range repliesPerCore + 1 {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, d.URL+"/files/notes/v1/CU.vec", nil)
		if err != nil {
			t.Fatal(err)
		}
		pack.Ask(request, 0, int64(len(vectors)))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close() // unread, it keeps the daemon busy
		if packed := pack.IsPacked(response.Header); response.StatusCode != http.StatusOK || packed != (i < repliesPerCore) {
			t.Fatalf("reply %d: %s, and packed is %t", i+1, response.Status, packed)
		}
	}
}
