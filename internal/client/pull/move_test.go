package pull

import (
	"path/filepath"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
)

func TestAMovedFolderIsTheNewRelease(t *testing.T) {
	forgetPins(t)
	m, dir := newMirror(t, "one"), t.TempDir()
	must(t, pullFrom(t, Request{To: dir}, m))

	// The filter leaves A out, but its cell was pulled before, under another name.
	m.publish("v2", files{"words/A.dat": "two", "words/B.dat": "b"})
	must(t, pullFrom(t, Request{To: dir, Release: "v2", Filter: Filter{Regions: []string{"B"}}}, m))
	holds(t, dir, files{"words/A.dat": "two", "words/B.dat": "b"})

	m.publish("v3", files{"words/A.dat": "three", "words/B.dat": "b"})
	m.withdraw("three")
	must(t, pullFrom(t, Request{To: dir, Release: "v3"}, m))
	holds(t, dir, files{"words/B.dat": "b"})
	must(t, verify(t, dir, ""))

	write(t, filepath.Join(dir, "words/A.dat"), "mine")
	refused(t, pullFrom(t, Request{To: dir, Release: "v3"}, m), fault.Conflict, "words/A.dat")
	must(t, pullFrom(t, Request{To: dir, Release: "v3", Force: true}, m))
	holds(t, dir, files{"words/B.dat": "b"})

	// A changed file that is in nobody's way is never removed.
	write(t, filepath.Join(dir, "words/B.dat"), "mine")
	must(t, pullFrom(t, Request{To: dir, Force: true}, m))
	holds(t, dir, files{"text/A.txt": "one", "words/B.dat": "mine"})
}

func TestOnlyASignedIndexExcusesAnAbsentFile(t *testing.T) {
	forgetPins(t)
	m, stranger := newMirror(t, "one"), newMirror(t, "one")
	m.withdraw("one")
	stranger.withdraw("one")
	must(t, folder(m.release("v1")).remove([]string{"text/A.txt"}))
	must(t, verify(t, m.release("v1"), m.key()))

	stranger.dir = m.dir
	stranger.reindex()
	if verify(t, m.release("v1"), m.key()) == nil {
		t.Error("a stranger's index excused the file")
	}
}
