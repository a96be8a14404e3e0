package client

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/pull"
	"github.com/ingeotec/acervo/internal/format"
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
		return &Client{URL: proxy.URL, Token: d.Token, Formats: format.All()}, proxy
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
