package sync_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ingeotec/acervo/internal/client/api"
)

// A scrub that follows a clean one asks about a linked file under one name, and must still see what befalls the others.
func TestScrubSeesEveryNameOfALinkedFile(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, "mirrors:"+folderMirror(dir))
	for _, name := range []string{"v1", "v2", "v3"} {
		r.publish(name, "--wait")
	}
	in := func(path string) string { return filepath.Join(dir, "demo", path) }
	checked := func() int64 {
		report, err := r.api().Scrub(r.Context(), api.Scrub{}, nil)
		if err != nil || !report.OK || len(report.Damage) > 0 {
			t.Fatalf("a scrub of a sound mirror gave %+v, %v", report, err)
		}
		return report.Checked
	}
	if first, second := checked(), checked(); first != second {
		t.Errorf("one scrub checked %d copies, and the next %d", first, second)
	}

	for _, c := range []struct {
		what   string
		damage func() error
		want   []string
	}{
		{"removed", func() error { return os.Remove(in("v2/data/MX.bin")) }, []string{"v2/data/MX.bin"}},
		{"renamed", func() error { return os.Rename(in("v2/data/AR.bin"), in("v2/data/AR.old")) }, []string{"v2/data/AR.bin"}},
		{"in a folder that is moved", func() error { return os.Rename(in("v3/data"), in("v3/old")) },
			[]string{"v3/data/AR.bin", "v3/data/CU.bin", "v3/data/MX.bin"}},
		{"cut in place", func() error { return os.Truncate(in("v2/data/CU.bin"), 5) },
			[]string{"v1/data/CU.bin", "v2/data/CU.bin", "v3/data/CU.bin"}},
	} {
		r.must(c.damage())
		for i, path := range c.want {
			c.want[i] = "nas " + path + " true"
		}
		if got := r.scrub(false); !slices.Equal(got, c.want) {
			t.Errorf("%s: the scrub found %q, want %q", c.what, got, c.want)
		}
		checked()
	}
}
