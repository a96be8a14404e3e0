package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/testbed"
)

// A user runs commands in a folder and a home of their own, on a collection of plain files.
type user struct {
	*testing.T
	dir        string
	collection string
	daemon     *testbed.Daemon
	proxy      *testbed.Proxy // stands between the user and the daemon
}

func newUser(t *testing.T, settings ...string) *user {
	t.Parallel()
	u := &user{T: t, dir: t.TempDir(), collection: "plain", daemon: testbed.NewDaemon(t, strings.Join(settings, "\n"))}
	u.proxy = testbed.NewProxy(t, u.daemon.URL)
	u.write("grid.yaml", []byte(`{name: plain, regions: [{code: A}, {code: B}], kinds: [{name: data, format: bytes, optional: true, path: "{region}.dat"}]}`))
	u.run("collection", "add", "grid.yaml")
	return u
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(name string, data []byte) {
	u.must(os.MkdirAll(filepath.Dir(filepath.Join(u.dir, name)), 0o755))
	u.must(os.WriteFile(filepath.Join(u.dir, name), data, 0o644))
}

func (u *user) holds(name string, want []byte) {
	u.Helper()
	if got, err := os.ReadFile(filepath.Join(u.dir, name)); err != nil || !bytes.Equal(got, want) {
		u.Errorf("%s does not hold the published bytes (%v)", name, err)
	}
}

func (u *user) command(args ...string) *exec.Cmd {
	binary, err := testbed.Binary()
	u.must(err)
	cmd := exec.CommandContext(u.Context(), binary, append(args, "--collection", u.collection)...)
	cmd.Dir = u.dir
	cmd.Env = slices.Concat(testbed.Offline, []string{"HOME=" + u.dir, "ACERVO_URL=" + u.proxy.URL, "ACERVO_TOKEN=" + u.daemon.Token})
	cmd.Env = append(cmd.Env, "GOCOVERDIR="+os.Getenv("GOCOVERDIR"))
	return cmd
}

func (u *user) run(args ...string) string {
	u.Helper()
	output, err := u.command(args...).CombinedOutput()
	if err != nil {
		u.Fatalf("acervo %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

func (u *user) fails(message string, args ...string) {
	u.Helper()
	if output, err := u.command(args...).CombinedOutput(); err == nil || !strings.Contains(string(output), message) {
		u.Fatalf("acervo %s: %v, want a failure with %q\n%s", strings.Join(args, " "), err, message, output)
	}
}

func randomBytes(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func artifactRequest(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, ".dat") }

type readFunc func() error

func (f readFunc) Read([]byte) (int, error) { return 0, f() }

// midUpload lets n bytes of an upload through, then calls then and cuts it.
func midUpload(n int64, then func()) testbed.Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Body = io.NopCloser(io.MultiReader(io.LimitReader(r.Body, n), readFunc(func() error { then(); return io.EOF }), iotest.ErrReader(io.ErrUnexpectedEOF)))
		testbed.LoseReply(w, r, server)
	}
}

func TestPublishResumesAfterTheDaemonIsKilled(t *testing.T) {
	u := newUser(t)
	data := randomBytes(1, 64<<20)
	u.write("out/A.dat", data)
	u.write("out/B.dat", []byte("small"))

	first := u.command("publish", "out", "--release", "v1")
	u.proxy.Inject(midUpload(48<<20, func() { u.daemon.Kill(); _ = first.Process.Kill() }), 1,
		func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "A.dat") })
	if first.Run() == nil {
		t.Fatal("the publish outlived its daemon")
	}
	u.must(u.daemon.Start())
	if list := u.run("releases", "--format", "json"); strings.TrimSpace(list) != "[]" {
		t.Fatalf("a partial release shows: %s", list)
	}

	u.proxy.Up.Store(0)
	u.run("publish", "out", "--release", "v1")
	if sent := u.proxy.Up.Load(); sent > 48<<20 {
		t.Errorf("%d bytes were sent again, of %d", sent, len(data))
	}
	u.run("pull", "v1", "--to", "copy")
	u.holds("copy/A.dat", data)
}

func TestPublishRidesOutFaults(t *testing.T) {
	u := newUser(t)
	data := randomBytes(2, 5<<20)
	u.write("out/A.dat", data)
	for _, fault := range []testbed.Fault{testbed.FlipRequest, testbed.Status(http.StatusBadGateway), testbed.CutRequest} {
		u.proxy.Inject(fault, 1, artifactRequest)
	}
	u.proxy.Inject(testbed.LoseReply, 1, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/publish") })
	u.run("publish", "out", "--release", "v1")
	if unused := u.proxy.Heal(); unused > 0 {
		t.Errorf("%d faults were never met", unused)
	}
	u.run("pull", "v1", "--to", "copy")
	u.holds("copy/A.dat", data)
}

func TestPublishSeesAChangeThatKeepsSizeAndTime(t *testing.T) {
	u := newUser(t)
	past := time.Now().Add(-time.Hour)
	for i, name := range []string{"v1", "v2", "v3"} {
		data := randomBytes(byte(i), 1000)
		u.write("out/A.dat", data)
		u.must(os.Chtimes(filepath.Join(u.dir, "out/A.dat"), past, past))
		time.Sleep(50 * time.Millisecond) // long enough for the file to be remembered
		u.run("publish", "out", "--release", name)
		u.run("pull", name, "--to", name)
		u.holds(name+"/A.dat", data)
	}
}

func TestPublishRefusesAFileThatChanges(t *testing.T) {
	u := newUser(t)
	u.write("out/A.dat", randomBytes(1, 1000))
	u.proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		u.write("out/A.dat", randomBytes(2, 1000))
		server.ServeHTTP(w, r)
	}, 1, testbed.Method(http.MethodPost))
	u.fails("the file changed while it was read", "publish", "out", "--release", "v1")
	u.fails("no release", "ls", "v1")
}

func TestOneOfRacingPublishesWinsWhole(t *testing.T) {
	u := newUser(t)
	const racers = 3
	// Each waits at the last step until all have uploaded.
	var arrived, finished sync.WaitGroup
	arrived.Add(racers)
	u.proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		arrived.Done()
		arrived.Wait()
		server.ServeHTTP(w, r)
	}, racers, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/publish") })

	statuses := make([]int, racers)
	for i := range racers {
		u.write(fmt.Sprint(i, "/A.dat"), fmt.Append(nil, "a", i))
		u.write(fmt.Sprint(i, "/B.dat"), fmt.Append(nil, "b", i))
		finished.Go(func() {
			cmd := u.command("publish", fmt.Sprint(i), "--release", "v1")
			_ = cmd.Run()
			statuses[i] = cmd.ProcessState.ExitCode()
		})
	}
	finished.Wait()
	winner := slices.Index(statuses, 0)
	if !slices.Equal(slices.Sorted(slices.Values(statuses)), []int{0, 1, 1}) {
		t.Fatalf("exit statuses %v", statuses)
	}

	if report := u.run("gc"); !strings.Contains(report, "0 blobs") {
		t.Errorf("gc took from fresh drafts: %s", report)
	}
	if report := u.run("gc", "--older-than", "0"); !strings.Contains(report, "2 drafts and 4 blobs") {
		t.Errorf("gc of the losers: %s", report)
	}
	u.run("pull", "v1", "--to", "copy")
	u.holds("copy/A.dat", fmt.Append(nil, "a", winner))
	u.holds("copy/B.dat", fmt.Append(nil, "b", winner))
}

func TestPublishOutlivesAGCThatTakesItsDraft(t *testing.T) {
	u := newUser(t)
	u.write("out/A.dat", []byte("a"))
	u.proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if report := u.run("gc", "--older-than", "0"); !strings.Contains(report, "1 draft and 1 blob") {
			t.Errorf("gc: %s", report)
		}
		server.ServeHTTP(w, r)
	}, 1, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/publish") })
	u.run("publish", "out", "--release", "v1")
	u.run("pull", "v1", "--to", "copy")
	u.holds("copy/A.dat", []byte("a"))
}

func TestPullFromPoorSources(t *testing.T) {
	u := newUser(t)
	data := randomBytes(3, 24<<20)
	u.write("out/A.dat", data)
	u.run("publish", "out", "--release", "v1")

	dead := httptest.NewServer(nil)
	dead.Close()
	ignoreRanges := func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Header.Del("Range")
		server.ServeHTTP(w, r)
	}
	for name, c := range map[string]struct {
		fault testbed.Fault
		times int
		from  []string
	}{
		"cut":          {testbed.CutReply, 30, nil},
		"busy":         {testbed.Status(http.StatusServiceUnavailable), 5, nil},
		"wrong once":   {testbed.FlipReply, 1, nil},
		"no ranges":    {ignoreRanges, 1000, nil},
		"always wrong": {testbed.FlipReply, 1000, []string{u.proxy.URL, u.daemon.URL}},
		"gone":         {testbed.Status(http.StatusNotFound), 1000, []string{dead.URL, u.proxy.URL, u.daemon.URL + "/files"}},
	} {
		u.proxy.Inject(c.fault, c.times, artifactRequest)
		args := []string{"pull", "v1", "--to", name}
		for _, url := range c.from {
			args = append(args, "--from", url)
		}
		u.run(args...)
		if u.proxy.Heal() == c.times {
			t.Errorf("%s: the fault was never met", name)
		}
		u.holds(name+"/A.dat", data)
	}

	u.proxy.Inject(testbed.FlipReply, 1000, artifactRequest)
	u.fails("A.dat: no sound copy", "pull", "v1", "--to", "wrong")
	if _, err := os.Stat(filepath.Join(u.dir, "wrong/A.dat")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("wrong bytes got the file's name: %v", err)
	}
}

func TestPullFromHostsThatEncode(t *testing.T) {
	u := newUser(t)
	u.collection = "packed"
	u.write("packed.yaml", []byte(`{name: packed, regions: [{code: A}, {code: B}], kinds: [
		{name: data, format: bytes, path: "{region}.dat"}, {name: archive, format: bytes, path: "{region}.gz"}]}`))
	u.run("collection", "add", "packed.yaml")
	files := map[string][]byte{
		"A.dat": bytes.Repeat([]byte("packs well "), 300_000),
		"B.dat": testbed.Gzip([]byte("gzip under a plain name")),
		"A.gz":  testbed.Gzip(randomBytes(7, 2<<20)),
		"B.gz":  testbed.Gzip([]byte("small")),
	}
	for name, data := range files {
		u.write("out/"+name, data)
	}
	u.run("publish", "out", "--release", "v1")

	for host, fault := range map[string]testbed.Fault{
		"packs":      testbed.PackReply,
		"stores":     testbed.StorePacked,
		"labels":     testbed.LabelAsPacked,
		"transcodes": testbed.Transcode,
	} {
		u.proxy.Inject(fault, testbed.Always, func(r *http.Request) bool {
			// A host that transcodes does so to the files that were uploaded as .gz.
			return strings.HasPrefix(r.URL.Path, "/files/") && (host != "transcodes" || !artifactRequest(r))
		})
		u.run("pull", "v1", "--to", host)
		u.proxy.Heal()
		for name, data := range files {
			u.holds(host+"/"+name, data)
		}
	}
}

func TestPullResumes(t *testing.T) {
	u := newUser(t)
	data := randomBytes(4, 32<<20)
	u.write("out/A.dat", data)
	u.run("publish", "out", "--release", "v1")

	u.proxy.Inject(testbed.Status(http.StatusNotFound), 1000, func(r *http.Request) bool {
		var offset int
		_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d", &offset)
		return offset >= 24<<20
	})
	u.fails("A.dat", "pull", "v1", "--to", "copy")
	u.proxy.Heal()
	u.proxy.Down.Store(0)
	u.run("pull", "v1", "--to", "copy")
	if fetched := u.proxy.Down.Load(); fetched > 9<<20 {
		t.Errorf("%d bytes were fetched for the last 8 MiB", fetched)
	}
	u.holds("copy/A.dat", data)
}

func TestPullWithTheDaemonStoppedAndAMirrorCorrupted(t *testing.T) {
	settings, roots := []string{"mirrors:"}, []string{t.TempDir(), t.TempDir()}
	for i, root := range roots {
		server := httptest.NewServer(http.FileServer(http.Dir(root)))
		t.Cleanup(server.Close)
		settings = append(settings, fmt.Sprintf("- {name: m%d, type: folder, path: %q, public_url: %q}", i, root, server.URL))
	}
	u := newUser(t, settings...)
	data := randomBytes(5, 3<<20)
	u.write("out/A.dat", data)
	u.write("out/B.dat", []byte("b"))
	u.run("publish", "out", "--release", "v1", "--wait")
	u.run("pull", "v1", "--to", "copy", "--region", "B")

	u.daemon.Stop()
	corrupted := filepath.Join(roots[0], "plain/v1/A.dat")
	u.must(errors.Join(os.Remove(corrupted), os.WriteFile(corrupted, randomBytes(6, len(data)), 0o644)))
	if said := u.run("pull", "v1", "--to", "copy"); !strings.Contains(said, "A.dat: got SHA-256") {
		t.Errorf("the corrupted mirror was not met: %s", said)
	}
	u.holds("copy/A.dat", data)
}

func TestALinkThatIsMeasuredAsSlowCarriesPackedBytes(t *testing.T) {
	u := newUser(t)
	data := bytes.Repeat([]byte("packs well "), pack.MaxProbe/10) // enough for the link to be measured
	u.write("out/A.dat", data)
	var probes, packedUploads, packedDownloads atomic.Int64
	u.proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		time.Sleep(60 * time.Millisecond) // at this pace even the largest probe is slow
		if strings.HasSuffix(r.URL.Path, "/probe") {
			probes.Add(1)
		}
		if pack.IsPacked(r.Header) {
			packedUploads.Add(1)
		}
		server.ServeHTTP(w, r)
		if pack.IsPacked(w.Header()) {
			packedDownloads.Add(1)
		}
	}, testbed.Always, func(r *http.Request) bool { return artifactRequest(r) || strings.HasSuffix(r.URL.Path, "/probe") })

	u.run("publish", "out", "--release", "v1")
	u.run("pull", "v1", "--to", "copy")
	u.holds("copy/A.dat", data)
	if probes.Load() == 0 || packedUploads.Load() == 0 || packedDownloads.Load() == 0 {
		t.Errorf("after %d probes, %d uploads and %d downloads were packed", probes.Load(), packedUploads.Load(), packedDownloads.Load())
	}
}
