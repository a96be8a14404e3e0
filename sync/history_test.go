package sync_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
)

// acervo runs a command as the daemon's owner.
func (r *rig) acervo(args ...string) {
	r.Helper()
	binary, _ := testbed.Binary()
	r.run(append(r.ClientEnv(), "ACERVO_DATA="+r.Data), binary, args...)
}

// shownIn reads the index at an address, or returns nil.
func shownIn(url string) *release.Index {
	response, err := http.Get(url + "/" + release.IndexFile)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	var x *release.Index
	_ = json.NewDecoder(response.Body).Decode(&x)
	return x
}

func TestOneOfTwoCatalogsGetsAnEmptyMirror(t *testing.T) {
	t.Parallel()
	server, hub := testbed.NewS3(t, testbed.MinIO), hubtest.Start(t)
	proxy := testbed.NewProxy(t, server.URL)
	// Neither mark is written until both daemons have found none.
	meet := make(chan struct{})
	proxy.Inject(func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		select {
		case meet <- struct{}{}:
		case <-meet:
		case <-t.Context().Done():
		}
		server.ServeHTTP(w, request)
	}, 2, func(request *http.Request) bool {
		return request.Method == http.MethodPut && strings.HasSuffix(request.URL.Path, ".acervo-catalog")
	})
	settings, env := "mirrors:"+s3Mirror(proxy.URL)+hubMirror(hub)+folderMirror(t.TempDir()), slices.Concat(server.Env, hub.Env())
	rigs := []*rig{newRig(t, settings, env...), newRig(t, settings, env...)}
	rigs[1].write("MX", []byte("other bytes"))
	owners := map[string]int{}
	for _, r := range rigs {
		r.publish("v1")
	}
	for _, r := range rigs {
		r.until("complete or refused", func(mirrors []api.Mirror) bool {
			if slices.ContainsFunc(mirrors, func(m api.Mirror) bool { return !m.Current && !strings.Contains(m.Error, "another catalog") }) {
				return false
			}
			for _, m := range mirrors {
				if m.Current {
					owners[m.Name]++
				}
			}
			return true
		})
	}
	for name, count := range owners {
		if count != 1 {
			t.Errorf("%s has %d owners", name, count)
		}
	}
	if len(owners) != 3 {
		t.Errorf("only these have an owner: %v", owners)
	}
}

func TestAnOldBackupCatchesUpFromTheHub(t *testing.T) {
	t.Parallel()
	hub := hubtest.Start(t)
	r := newRig(t, "mirrors:"+hubMirror(hub), hub.Env()...)
	r.publish("v1", "--wait")
	r.Stop()
	r.run(nil, "cp", "-a", r.Data, r.Data+".old")
	r.must(r.Start())
	r.write("MX", []byte("later bytes"))
	r.publish("v2")
	r.acervo("yank", "v1", "--collection", "demo")
	r.acervo("sync", "--wait")
	r.Stop()
	r.must(os.RemoveAll(r.Data))
	r.must(os.Rename(r.Data+".old", r.Data))
	r.must(r.Start())

	r.acervo("sync", "--wait")
	if x := shownIn(r.URL + "/files/demo"); len(x.Releases) != 2 || x.Releases[0].Yank == nil || x.Aliases[release.Latest] != "v2" {
		t.Errorf("the daemon serves %+v", x)
	}
	r.sameAsMX(r.blob("MX"))
}

func TestAYankDoesNotWaitBehindAnUpload(t *testing.T) {
	t.Parallel()
	server := testbed.NewS3(t, testbed.MinIO)
	proxy := testbed.NewProxy(t, server.URL)
	r := newRig(t, "mirrors:"+s3Mirror(proxy.URL), server.Env...)
	r.publish("v1")
	r.publish("v2", "--wait")

	uploading, told := make(chan struct{}, 100), make(chan struct{}, 100)
	proxy.Inject(func(w http.ResponseWriter, request *http.Request, server http.Handler) {
		if strings.HasSuffix(request.URL.Path, release.IndexFile) {
			server.ServeHTTP(w, request)
			told <- struct{}{}
			return
		}
		uploading <- struct{}{}
		testbed.Stall(w, request, server)
	}, testbed.Always, func(request *http.Request) bool {
		path := request.URL.Path
		return request.Method == http.MethodPut && (strings.HasSuffix(path, "v3/data/MX.bin") || strings.HasSuffix(path, release.IndexFile))
	})
	r.write("MX", []byte("bytes that never arrive"))
	r.publish("v3")
	<-uploading
	r.acervo("yank", "v2", "--collection", "demo")
	<-told

	status, err := r.api().Status(t.Context(), "", "")
	r.must(err)
	if m := status.Mirrors[0]; m.Error != "" {
		t.Errorf("the yank waited for the upload to fail: %s", m.Error)
	}
	binary, _ := testbed.Binary()
	env := slices.Concat(server.Env, []string{"AWS_ENDPOINT_URL=" + server.URL, "XDG_CONFIG_HOME=" + t.TempDir()})
	pulled := t.TempDir()
	r.run(env, binary, "pull", "latest", "--collection", "demo", "--from", "s3://"+testbed.Bucket, "--to", pulled)
	data, err := os.ReadFile(filepath.Join(pulled, release.ManifestFile))
	r.must(err)
	if m, err := release.ParseManifest(data); err != nil || m.Release != "v1" {
		t.Errorf("latest on the mirror is %+v (%v)", m, err)
	}
}

func TestOneDaemonThroughARestartOfPostgres(t *testing.T) {
	t.Parallel()
	server := testbed.NewPostgres(t, t.TempDir())
	settings := fmt.Sprintf("database: %q", server.URL)
	r := newRig(t, settings)
	r.publish("v1")

	server.Stop()
	server.Start()
	second := &testbed.Daemon{Data: t.TempDir() + "/data", Settings: settings}
	if err := second.Start(); err == nil {
		second.Stop()
		t.Fatal("a second daemon started")
	} else if !strings.Contains(err.Error(), "another daemon is using this database") {
		t.Fatal(err)
	}
	r.publish("v2")
}
