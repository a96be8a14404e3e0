package docs

import (
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated pages")

// compareOrUpdate fails if the named file does not hold page. With -update, it writes the page there.
func compareOrUpdate(t *testing.T, name, page string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(name, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	saved, err := os.ReadFile(name)
	if err != nil || string(saved) != page {
		t.Errorf("docs/%s is out of date; run: go test ./docs -update", name)
	}
}
