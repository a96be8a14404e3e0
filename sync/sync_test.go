package sync_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	stdsync "sync"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
	"github.com/ingeotec/acervo/sync/mirrortest"
)

const definition = `
name: demo
title: Demo
regions: [{code: AR, name: Argentina}, {code: CU, name: Cuba}, {code: MX, name: Mexico}]
kinds:
  - {name: data, format: bytes, path: "data/{region}.bin"}
`

// A rig is a daemon and a folder to publish from.
type rig struct {
	*testing.T
	*testbed.Daemon
	dir string
}

func newRig(t *testing.T, settings string, env ...string) *rig {
	r := &rig{t, testbed.NewDaemon(t, settings, env...), t.TempDir()}
	r.must(os.WriteFile(filepath.Join(r.dir, "demo.yaml"), []byte(definition), 0o644))
	for i, region := range []string{"AR", "CU", "MX"} {
		r.write(region, mirrortest.Bytes(byte(i), 100_000))
	}
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(region string, data []byte) {
	r.must(os.WriteFile(filepath.Join(r.dir, region+".bin"), data, 0o644))
}

func (r *rig) bytes(region string) []byte {
	data, err := os.ReadFile(filepath.Join(r.dir, region+".bin"))
	r.must(err)
	return data
}

func (r *rig) run(env []string, program string, args ...string) {
	r.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = r.dir, slices.Concat(os.Environ(), testbed.Offline, env, []string{"XDG_CACHE_HOME=" + r.TempDir(), "HF_HOME=" + r.TempDir()})
	if output, err := cmd.CombinedOutput(); err != nil {
		r.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

func (r *rig) publish(name string, flags ...string) {
	r.Helper()
	binary, _ := testbed.Binary()
	r.run(r.ClientEnv(), binary, append([]string{"publish", ".", "--collection", "demo.yaml", "--release", name}, flags...)...)
}

func (r *rig) api() *client.Client { return &client.Client{URL: r.URL, Token: r.Token} }

func (r *rig) scrub(deep bool) (problems []string) {
	r.Helper()
	report, err := r.api().Scrub(r.Context(), api.Scrub{Deep: deep}, nil)
	if r.must(err); !report.OK {
		r.Fatalf("the scrub failed: %+v", report)
	}
	for _, d := range report.Damage {
		problems = append(problems, fmt.Sprint(d.Where, " ", d.Release, "/", d.Path, " ", d.Repaired))
	}
	return problems
}

// until waits for the mirrors, in the order of the settings, to satisfy a condition.
func (r *rig) until(what string, done func([]api.Mirror) bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		status, err := r.api().Status(r.Context(), "", "")
		if r.must(err); done(status.Mirrors) {
			return
		}
		if time.Now().After(deadline) {
			r.Fatalf("after a minute, not yet %s: %+v", what, status)
		}
	}
}

func (r *rig) blob(region string) string {
	sum := digest.Of(r.bytes(region)).String()
	return filepath.Join(r.Data, "blobs", "sha256", sum[:2], sum)
}

// rot damages a file as a failing disk does, leaving its size and time as they were.
func (r *rig) rot(name string) {
	info, err := os.Stat(name)
	r.must(err)
	r.must(os.WriteFile(name, make([]byte, info.Size()), 0o644))
	r.must(os.Chtimes(name, time.Time{}, info.ModTime()))
}

func (r *rig) sameAsMX(name string) {
	r.Helper()
	if data, err := os.ReadFile(name); err != nil || !bytes.Equal(data, r.bytes("MX")) {
		r.Errorf("%s does not have the bytes of MX: %v", name, err)
	}
}

func s3Mirror(endpoint string) string {
	return fmt.Sprintf("\n  - {name: archive, type: s3, bucket: %s, endpoint: %q}", testbed.Bucket, endpoint)
}

func folderMirror(dir string) string {
	return fmt.Sprintf("\n  - {name: nas, type: folder, path: %q}", dir)
}

func hubMirror(h *hubtest.Hub) string {
	return fmt.Sprintf("\n  - {name: hub, type: huggingface, repo: \"acme/{collection}\", endpoint: %q}", h.URL)
}

func TestOrderAndEconomy(t *testing.T) {
	t.Parallel()
	server, nas := testbed.NewS3(t, testbed.MinIO), t.TempDir()
	proxy := testbed.NewProxy(t, server.URL)
	r := newRig(t, "mirrors:"+s3Mirror(proxy.URL)+folderMirror(nas), server.Env...)

	var mu stdsync.Mutex
	var puts []string
	proxy.Inject(func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		mu.Lock()
		puts = append(puts, path.Base(request.URL.Path))
		mu.Unlock()
		server.ServeHTTP(w, request)
	}, testbed.Always, testbed.Method(http.MethodPut))
	r.publish("v1", "--wait")
	mu.Lock()
	if want := []string{release.ManifestFile, "index.json.minisig", release.IndexFile}; !slices.Equal(puts[len(puts)-3:], want) {
		t.Errorf("sent in the order %v, want it to end with %v", puts, want)
	}
	mu.Unlock()

	proxy.Requests.Store(0)
	_, err := r.api().Sync(t.Context(), api.Sync{Wait: true}, nil)
	if r.must(err); proxy.Requests.Load() > 0 {
		t.Errorf("a sync with nothing changed made %d requests", proxy.Requests.Load())
	}

	proxy.Up.Store(0)
	proxy.Down.Store(0)
	r.write("MX", mirrortest.Bytes(9, 100_000))
	r.publish("v2", "--wait")
	if moved := proxy.Up.Load() + proxy.Down.Load(); moved < 100_000 || moved > 150_000 {
		t.Errorf("one changed file of 100,000 bytes moved %d", moved)
	}
	first, _ := os.Stat(filepath.Join(nas, "demo/v1/data/AR.bin"))
	second, _ := os.Stat(filepath.Join(nas, "demo/v2/data/AR.bin"))
	if !os.SameFile(first, second) {
		t.Error("the folder holds an unchanged file twice")
	}
	r.until("verified", func(m []api.Mirror) bool { return m[0].Total.Verified == 14 && m[1].Total.Verified == 14 })
}

func TestOutage(t *testing.T) {
	t.Parallel()
	server := testbed.NewS3(t, testbed.MinIO)
	proxy := testbed.NewProxy(t, server.URL)
	r := newRig(t, "mirrors:"+s3Mirror(proxy.URL)+folderMirror(t.TempDir()), server.Env...)

	proxy.Inject(testbed.Status(http.StatusServiceUnavailable), testbed.Always, nil)
	r.publish("v1")
	r.until("complete beside a mirror that is down", func(m []api.Mirror) bool {
		return m[1].Current && strings.Contains(m[0].Error, "answered 503") && m[0].BytesLeft >= 300_000
	})
	proxy.Heal()
	r.until("caught up unasked", func(m []api.Mirror) bool { return m[0].Current && m[0].Error == "" })

	proxy.Inject(testbed.Expired, testbed.Always, nil)
	r.publish("v2")
	mirrors, err := r.api().Sync(t.Context(), api.Sync{Wait: true}, nil)
	if r.must(err); !strings.Contains(mirrors[0].Error, "The provided token has expired") || !mirrors[1].Current {
		t.Errorf("with expired credentials: %+v", mirrors)
	}
}

func TestEachPlaceCanRestoreTheOthers(t *testing.T) {
	t.Parallel()
	server, hub, nas := testbed.NewS3(t, testbed.MinIO), hubtest.Start(t), t.TempDir()
	r := newRig(t, "mirrors:"+s3Mirror(server.URL)+hubMirror(hub)+folderMirror(nas), append(server.Env, hub.Env()...)...)
	rclone := testbed.Tool(t, "rclone")
	r.publish("v1", "--wait")
	r.until("stored, and no more, on the Hub", func(m []api.Mirror) bool { return m[1].Releases[0].State == api.Stored })

	damage := map[string]func(){
		api.Store: func() { r.rot(r.blob("MX")) },
		"archive": func() { r.run(server.Env, rclone, "copyto", "CU.bin", "s3:models/demo/v1/data/MX.bin") },
		"hub":     func() { r.must(hub.Damage("acme/demo", digest.Of(r.bytes("MX")))) },
		"nas":     func() { r.rot(filepath.Join(nas, "demo/v1/data/MX.bin")) },
	}
	for spared := range damage {
		var want []string
		for place, do := range damage {
			if place != spared {
				do()
				want = append(want, place+" v1/data/MX.bin true")
			}
		}
		slices.Sort(want)
		if got := r.scrub(true); !slices.Equal(got, want) {
			t.Errorf("with only %s sound: got %q, want %q", spared, got, want)
		}
		if got := r.scrub(true); got != nil {
			t.Errorf("after repairs from %s: %q", spared, got)
		}
	}

	r.run(server.Env, rclone, "copy", "s3:models/demo/v1", ".from-s3")
	r.run(hub.Env(), testbed.Tool(t, "hf"), "download", "acme/demo", "--revision", "v1", "--local-dir", ".from-hub")
	r.run(nil, "sh", "-c", "cd .from-s3 && sha256sum -c SHA256SUMS && cd ../.from-hub && sha256sum -c SHA256SUMS")
}

func TestRottenStoreOverwritesNothing(t *testing.T) {
	t.Parallel()
	hub, nas := hubtest.Start(t), t.TempDir()
	r := newRig(t, "mirrors:"+hubMirror(hub)+folderMirror(nas), hub.Env()...)
	r.publish("v1", "--wait")

	// Only sending the blob shows that it has rotted.
	copied := filepath.Join(nas, "demo/v1/data/MX.bin")
	r.rot(r.blob("MX"))
	r.must(os.Remove(copied))
	r.scrub(false)
	r.sameAsMX(copied)
	r.sameAsMX(r.blob("MX"))
}

func TestScheduleReadsEverythingInTurn(t *testing.T) {
	t.Parallel()
	hub, nas := hubtest.Start(t), t.TempDir()
	r := newRig(t, "scrub: {every: 1s, read: 150 kB}\nmirrors:"+hubMirror(hub)+folderMirror(nas), hub.Env()...)
	r.publish("v1", "--wait")
	copied := filepath.Join(nas, "demo/v1/data/MX.bin")
	r.rot(copied)
	r.until("read back and repaired", func(m []api.Mirror) bool {
		data, _ := os.ReadFile(copied)
		return m[0].Releases[0].State == api.Verified && bytes.Equal(data, r.bytes("MX"))
	})
	for line := range strings.Lines(r.Log()) {
		var read int
		_, after, _ := strings.Cut(line, "bytes_read=")
		// Each of three places may end its share with a whole file.
		if _, err := fmt.Sscan(after, &read); err == nil && read > 3*250_000 {
			t.Errorf("a scheduled scrub read more than its share: %s", line)
		}
	}
}

func TestSeveralDaemons(t *testing.T) {
	t.Parallel()
	server := testbed.NewS3(t, testbed.MinIO)
	proxy := testbed.NewProxy(t, server.URL)
	settings := fmt.Sprintf("database: %q\nstore: {type: s3, bucket: %s, prefix: store, endpoint: %q}\nmirrors:%s",
		testbed.Database(t), testbed.Bucket, server.URL, s3Mirror(proxy.URL))
	r := newRig(t, settings, server.Env...)

	stalled := make(chan struct{})
	proxy.Inject(func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		close(stalled)
		testbed.Stall(w, request, server)
	}, 1, func(request *http.Request) bool {
		return request.Method == http.MethodPut && strings.HasSuffix(request.URL.Path, "MX.bin")
	})
	r.publish("v1")
	<-stalled
	first := r.Daemon
	r.Daemon = testbed.NewDaemon(t, settings, server.Env...)
	r.Token = first.Token
	first.Kill()
	r.until("taken over", func(m []api.Mirror) bool { return m[0].Current && m[0].Releases[0].State == api.Verified })

	reply, err := http.Get(r.URL + "/files/demo/v1/data/MX.bin")
	r.must(err)
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	if r.must(err); !strings.HasPrefix(reply.Request.URL.String(), server.URL) || !bytes.Equal(data, r.bytes("MX")) {
		t.Errorf("got %d bytes from %s, want the file from the bucket", len(data), reply.Request.URL.Host)
	}

	r.run(server.Env, testbed.Tool(t, "rclone"), "deletefile", "s3:models/store/sha256/"+digest.Of(data).String())
	if got, want := r.scrub(false), []string{"store v1/data/MX.bin true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
