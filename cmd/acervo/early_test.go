package main

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"slices"
	"strings"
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

func TestLargeFilesLeaveBeforeTheReleaseIsDrafted(t *testing.T) {
	u := newModelUser(t)
	u.write("out/A.dat", weights(33<<20))
	u.write("out/B.dat", weights(100))
	var steps []string // requests that follow one another
	u.proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		steps = append(steps, r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:])
		server.ServeHTTP(w, r)
	}, testbed.Always, func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/drafts") })

	said := u.run("publish", "out", "--release", "v1")
	if got := strings.Join(steps, " "); got != "drafts A.dat drafts B.dat publish" || !strings.Contains(said, "sent 35 MB") {
		t.Errorf("the steps were %q, and it said: %s", got, said)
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
