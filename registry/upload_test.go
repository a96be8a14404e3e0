package registry

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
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
