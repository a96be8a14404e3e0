package sync_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/origin"
	"github.com/ingeotec/acervo/internal/testbed"
)

func TestIndexIsReadableBetweenItsWrites(t *testing.T) {
	t.Parallel()
	server := testbed.NewS3(t, testbed.MinIO)
	proxy := testbed.NewProxy(t, server.URL)
	r := newRig(t, "mirrors:"+s3Mirror(proxy.URL), server.Env...)
	r.publish("v1", "--wait")

	proxy.Inject(testbed.Status(http.StatusForbidden), testbed.Always, func(request *http.Request) bool {
		return request.Method == http.MethodPut && strings.HasSuffix(request.URL.Path, release.IndexFile)
	})
	binary, _ := testbed.Binary()
	env := slices.Concat(server.Env, []string{"AWS_ENDPOINT_URL=" + server.URL, "XDG_CONFIG_HOME=" + t.TempDir()})
	for _, name := range []string{"v2", "v3"} { // the second finds what the first left
		r.publish(name)
		mirrors, err := r.api().Sync(t.Context(), api.Sync{Wait: true}, nil)
		if r.must(err); mirrors[0].Error == "" {
			t.Fatal("the index was written")
		}
		r.run(env, binary, "pull", "v1", "--collection", "demo", "--from", "s3://"+testbed.Bucket, "--to", t.TempDir())
	}

	// If the daemon is lost just then, the mirror is still guarded, and still rebuilds it.
	r.Stop()
	proxy.Heal()
	r.Daemon = testbed.NewDaemon(t, "mirrors:"+s3Mirror(proxy.URL), server.Env...)
	r.publish("other")
	r.until("refused", func(m []api.Mirror) bool { return strings.Contains(m[0].Error, "holds another catalog's demo") })
	r.run(append(env, testbed.NewDaemon(t, "").ClientEnv()...), binary, "restore", "--from", "s3://"+testbed.Bucket)
}

func TestRotInOneLinkIsRepairedInAll(t *testing.T) {
	t.Parallel()
	nas := t.TempDir()
	r := newRig(t, "mirrors:"+folderMirror(nas))
	r.publish("v1", "--wait")
	r.publish("v2", "--wait")
	r.publish("v3", "--wait")
	copyIn := func(name string) string { return filepath.Join(nas, "demo", name, "data/MX.bin") }
	r.rot(copyIn("v1"))
	// Only v2's copy draws attention to itself.
	r.must(errors.Join(os.Remove(copyIn("v2")), os.WriteFile(copyIn("v2"), []byte("short"), 0o644)))
	r.scrub(false)
	for _, name := range []string{"v1", "v2", "v3"} {
		r.sameAsMX(copyIn(name))
	}
}

func TestBriefStatus(t *testing.T) {
	t.Parallel()
	nas := t.TempDir()
	r := newRig(t, "mirrors:"+folderMirror(nas))
	r.publish("v0", "--wait")
	lost := r.blob("MX")
	r.write("MX", []byte("other bytes"))
	for i := range 12 {
		r.publish(fmt.Sprint("v", i+1), "--wait")
	}
	r.must(errors.Join(os.Remove(lost), os.Remove(filepath.Join(nas, "demo/v0/data/MX.bin"))))
	_, err := r.api().Scrub(t.Context(), api.Scrub{}, nil)
	r.must(err)

	status, err := r.api().Status(t.Context(), "", api.ListBrief)
	r.must(err)
	m := status.Mirrors[0]
	if len(m.Releases) != 11 || m.Releases[0].Release != "v12" || m.Releases[10].Release != "v0" || m.Unlisted != 2 ||
		m.Total.Pending != 1 || m.Total.Verified != 13*7-1 {
		t.Errorf("want the newest ten and v0, with the totals of all thirteen: %+v", m)
	}
}

func TestRestoreBoundsWhatItReadsBack(t *testing.T) {
	t.Parallel()
	nas := t.TempDir()
	r := newRig(t, "mirrors:"+folderMirror(nas))
	r.publish("v1", "--wait")
	mirror, err := origin.Parse(nas, "demo")
	r.must(err)
	readme, err := origin.ReadFile(t.Context(), mirror, "v1", release.ReadmeFile)
	r.must(err)
	r.write("readme", readme)

	r.Daemon = testbed.NewDaemon(t, "")
	proxy := testbed.NewProxy(t, r.URL)
	proxy.Inject(func(w http.ResponseWriter, request *http.Request, daemon http.Handler) {
		_ = os.Truncate(r.blob("readme"), release.MaxOwnSize+1)
		daemon.ServeHTTP(w, request)
	}, 1, func(request *http.Request) bool { return strings.HasSuffix(request.URL.Path, "/restore") })
	_, err = (&client.Client{URL: proxy.URL, Token: r.Token}).Restore(t.Context(), client.Restoration{Collection: "demo", Origins: []origin.Origin{mirror}})
	if err == nil || !strings.Contains(err.Error(), "README.md: it is over the limit of") {
		t.Errorf("got %v", err)
	}
}
