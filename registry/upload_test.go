package registry

import (
	"archive/tar"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client/api"
)

// These go past the command's own checks, as a client that lies would.
func TestDaemonTrustsNoClient(t *testing.T) {
	w := newWalk(t)
	upload := func(status int, path, content string) (problem api.Problem) {
		var draft api.Draft
		w.params = map[string]string{"collection": "regional-spanish", "path": path}
		_ = json.Unmarshal(w.expect(200, post, "/api/v1/collections/{collection}/drafts", fmt.Sprintf(
			`{"release": "v1", "allow_missing": true, "files": [{"path": %q, "size": %d, "sha256": "%s"}]}`,
			path, len(content), digest.Of([]byte(content))), w.tokens[api.Admin]), &draft)
		w.params["draft"] = draft.ID
		_ = json.Unmarshal(w.expect(status, put, "/api/v1/drafts/{draft}/files/{path}", content, w.tokens[api.Admin]), &problem)
		return problem
	}

	problem := upload(422, "voc/MX.tsv", "id\tscreen_name\ttext\n"+strings.Repeat("1050118621198921733\tana\tun secreto\n", 5000))
	if len(problem.Findings) != 1 || problem.Findings[0].Rule != "table/tweet-text" {
		t.Errorf("tweet text: %+v", problem)
	}
	// Text that starts past the first bytes is found only once the file is in the store.
	var ids strings.Builder
	for i := range check.ScreenSize / 10 {
		fmt.Fprintln(&ids, 710338394438512641+i*4099)
	}
	problem = upload(422, "sample/sample-id-MX.tsv", "id\n"+ids.String()+strings.Repeat("1050118621198921733\tana\tun secreto que nadie debe saber\n", 50))
	if len(problem.Findings) != 1 || !problem.Findings[0].Absolute {
		t.Errorf("tweet text after many IDs: %+v", problem)
	}
	_ = filepath.WalkDir(filepath.Join(w.data, "blobs"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != "catalog" {
			t.Errorf("tweet text was stored in %s", path)
		}
		return nil
	})

	upload(204, "fasttext/MX-8d.vec", "<!doctype html><title>Not Found</title>")
	_ = json.Unmarshal(w.expect(422, post, "/api/v1/drafts/{draft}/publish", "", w.tokens[api.Admin]), &problem)
	if len(problem.Findings) != 1 || problem.Findings[0].Path != "fasttext/MX-8d.vec" {
		t.Errorf("a web page for a model: %+v", problem)
	}

	for _, path := range []string{"../voc/MX.tsv", "MX.tsv", "voc/mx.tsv", "manifest.json"} {
		w.expect(400, post, "/api/v1/collections/{collection}/drafts", fmt.Sprintf(
			`{"release": "v1", "allow_missing": true, "files": [{"path": %q, "size": 0, "sha256": "%s"}]}`, path, digest.Of(nil)), w.tokens[api.Admin])
	}
}

func TestUploadsThatAreOfNoUse(t *testing.T) {
	l := newLab(t)
	l.define("open", false)
	content := strings.Repeat("sol 1 0\n", 200_000)
	draft := "/drafts/" + l.draft(l.owner, "open", draftOf("v1", content, false)).ID

	var bundle strings.Builder
	if err := tar.NewWriter(&bundle).WriteHeader(&tar.Header{Name: "MX.vec", Size: int64(len(content))}); err != nil {
		t.Fatal(err)
	}
	if a := l.expect(503, l.owner, put, draft+"/bundle", bundle.String()+content[:100]); !strings.Contains(a.body, "the bundle did not arrive whole") {
		t.Errorf("a bundle that was cut: %s", a.body)
	}
	if a := l.expect(400, l.owner, put, draft+"/bundle", content[:1024]); !strings.Contains(a.body, "a bundle must be a tar archive") {
		t.Errorf("a bundle that is no archive: %s", a.body)
	}

	// Bytes that are stored already are read to their end, or the connection would be closed under the sender.
	l.expect(204, l.owner, put, draft+"/files/MX.vec", content)
	again, err := http.NewRequestWithContext(t.Context(), put, l.url+api.Prefix+draft+"/files/MX.vec", strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	again.Header = l.owner
	response, err := http.DefaultClient.Do(again)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusNoContent || response.Close {
		t.Errorf("the same bytes again: %s, and the connection is closed: %t", response.Status, response.Close)
	}
}
