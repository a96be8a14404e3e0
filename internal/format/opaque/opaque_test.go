package opaque_test

import (
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/format/opaque"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	// Every format meets these before it is given a file, so they pin the engine too.
	checktest.Pin(t, opaque.Format, checktest.Texts{
		"plain.txt":   "some text",
		"page.txt":    "<html><title>Sign in</title></html>",
		"error.txt":   `{"error": "not found"}`,
		"status.txt":  "404 Not Found",
		"pickle.txt":  "\x80\x04data",
		"archive.gz":  "PK\x03\x04data",
		"pointer.txt": "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 9\n",
	})
}
