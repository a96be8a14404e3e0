package main

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ingeotec/acervo/internal/testbed"
)

func newModelUser(t *testing.T) *user {
	u := newUser(t)
	u.collection = "weights"
	u.write("weights.yaml", []byte(`{name: weights, regions: [{code: A}, {code: B}], kinds: [{name: model, format: safetensors, optional: true, path: "{region}.dat"}]}`))
	u.run("collection", "add", "weights.yaml")
	return u
}

func weights(size int) []byte {
	header := fmt.Sprintf(`{"w":{"dtype":"U8","shape":[%d],"data_offsets":[0,%[1]d]}}`, size)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), randomBytes(8, size))
}

func TestALargeFileLeavesOnceInADraftOfItsOwn(t *testing.T) {
	u := newModelUser(t)
	u.write("out/A.dat", weights(33<<20))
	u.write("out/B.dat", weights(100))
	var mu sync.Mutex
	drafts := map[string][]string{} // by what was done in them
	u.proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		_, rest, _ := strings.Cut(r.URL.Path, "/drafts/")
		id, step, _ := strings.Cut(rest, "/")
		mu.Lock()
		drafts[step] = append(drafts[step], id)
		mu.Unlock()
		server.ServeHTTP(w, r)
	}, testbed.Always, func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/drafts/") })

	said := u.run("publish", "out", "--release", "v1")
	mu.Lock()
	defer mu.Unlock()
	large, small := drafts["files/A.dat"], drafts["files/B.dat"]
	if len(large) != 1 || len(small) != 1 || large[0] == small[0] || !strings.Contains(said, "sent 35 MB") {
		t.Errorf("the drafts were %v, and it said: %s", drafts, said)
	}
}

func TestAFileThatChangesAfterItsCheckNeverLeaves(t *testing.T) {
	for when, size := range map[string]int{"with the release": 1 << 20, "early": 33 << 20} {
		t.Run(when, func(t *testing.T) {
			u := newModelUser(t)
			u.write("out/A.dat", weights(size))
			u.proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				u.write("out/A.dat", randomBytes(2, len(weights(size))))
				server.ServeHTTP(w, r)
			}, 1, testbed.Method(http.MethodPost))
			u.proxy.Inject(testbed.Status(http.StatusTeapot), 1, artifactRequest)
			u.fails("the file changed while it was read", "publish", "out", "--release", "v1")
			if u.proxy.Heal() == 0 {
				t.Error("the file was sent")
			}
		})
	}
}

func TestLargeFilesWithErrorsNeverLeave(t *testing.T) {
	u := newModelUser(t)
	u.write("out/A.dat", randomBytes(9, 33<<20))
	u.proxy.Inject(testbed.Status(http.StatusTeapot), 1, artifactRequest)
	u.fails("safetensors/", "publish", "out", "--release", "v1")
	if u.proxy.Heal() == 0 {
		t.Error("the file was sent")
	}
}
