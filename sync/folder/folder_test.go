package folder_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ingeotec/acervo/sync"
	"github.com/ingeotec/acervo/sync/folder"
	"github.com/ingeotec/acervo/sync/mirrortest"
)

func TestConformance(t *testing.T) {
	mirrortest.Run(t, func(t *testing.T) sync.Mirror { return folder.Mirror{Root: t.TempDir()} })
}

func TestABatchIsLinkedOrWrittenAndSparesEarlierReleases(t *testing.T) {
	m := folder.Mirror{Root: t.TempDir()}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(m.Begin(t.Context(), "lab"))
	v1, v2 := sync.Place{Collection: "lab", Release: "v1"}, sync.Place{Collection: "lab", Release: "v2"}
	name := func(at sync.Place, path string) string { return filepath.Join(m.Root, at.Key(path)) }

	var first, second []sync.File
	for i := range 60 {
		path := fmt.Sprintf("%d/%d", i%3, i)
		first = append(first, sync.FileOf(path, []byte("old "+path)))
		second = append(second, sync.FileOf(path, []byte("new "+path)))
	}
	second[1] = first[1]
	second[1].Twin = &sync.Twin{Place: v1, Path: "1/1"}
	must(m.PutAll(t.Context(), v1, first))
	// A killed attempt left a link to the first release's file.
	must(os.MkdirAll(name(v2, "0"), 0o755))
	must(os.Link(name(v1, "0/0"), name(v2, "0/.0.part")))
	must(m.PutAll(t.Context(), v2, second))

	for at, files := range map[sync.Place][]sync.File{v1: first, v2: second} {
		for _, f := range files {
			if data, err := os.ReadFile(name(at, f.Path)); err != nil || sync.FileOf(f.Path, data).Ref != f.Ref {
				t.Errorf("%s holds %q: %v", at.Key(f.Path), data, err)
			}
		}
	}
	old, _ := os.Stat(name(v1, "1/1"))
	kept, _ := os.Stat(name(v2, "1/1"))
	if !os.SameFile(old, kept) {
		t.Error("the twin was not linked")
	}
	if left, _ := filepath.Glob(name(v2, "*/.*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
