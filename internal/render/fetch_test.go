package render

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release"
)

func TestOddNamesStayTextInLinesToPaste(t *testing.T) {
	const prefix = "/o'neil;$HOME"
	for _, name := range []string{"año 1/MX+.vec", "ñ[1]{a,b}", "100% #1?=$(false)"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case prefix + "/releases/regional-spanish/v2/about/picked.sha256":
				_, _ = w.Write(release.Sums{r.FormValue("path"): digest.Of([]byte("data"))}.Bytes())
			case prefix + "/files/regional-spanish/v2/" + name:
				_, _ = w.Write([]byte("data"))
			default:
				http.NotFound(w, r)
			}
		}))
		t.Cleanup(server.Close)
		p, _ := twoReleases(t)
		p.Base = server.URL + prefix
		for _, shell := range []string{"sh", "bash"} {
			cmd := exec.Command(shell, "-c", p.Downloads(release.Artifact{Path: name})[0].Code)
			cmd.Dir = t.TempDir()
			output, err := cmd.CombinedOutput()
			data, _ := os.ReadFile(filepath.Join(cmd.Dir, p.Folder(), name))
			if err != nil || string(data) != "data" || !strings.HasSuffix(string(output), ": OK\n") {
				t.Errorf("%s: %v\n%s", cmd, err, output)
			}
		}
	}
}
