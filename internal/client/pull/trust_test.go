package pull

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/local"
)

// inBothForms runs a test with pins and records as they are written, and again
// with age taking them back to the form that has no index.
func inBothForms(t *testing.T, test func(t *testing.T, age func(dir string))) {
	t.Run("current", func(t *testing.T) {
		forgetPins(t)
		test(t, func(string) {})
	})
	t.Run("early", func(t *testing.T) {
		forgetPins(t)
		test(t, func(dir string) {
			names, _ := filepath.Glob(filepath.Join(pinsDir(), "*.json"))
			for _, name := range append(names, folder(dir).recordPath()) {
				var fields map[string]json.RawMessage
				must(t, readJSON(name, &fields))
				delete(fields, "index")
				delete(fields, "signed_index")
				must(t, writeJSON(name, fields))
			}
		})
	})
}

func TestAStrangerReplacesNothing(t *testing.T) {
	inBothForms(t, func(t *testing.T, age func(string)) {
		ours, stranger, dir := newMirror(t, "ours"), newMirror(t, "theirs"), t.TempDir()
		stranger.reindex() // a higher sequence
		must(t, pullFrom(t, Request{To: dir}, ours))
		age(dir)

		refused(t, pullFrom(t, Request{To: dir, Force: true}, stranger), fault.Mismatch, "was pulled with")
		refused(t, pullFrom(t, Request{}, stranger), fault.Mismatch, "pinned for notes at")
		for _, to := range []string{dir, t.TempDir()} {
			must(t, pullFrom(t, Request{To: to}, stranger, ours))
			holds(t, to, files{"text/A.txt": "ours"})
			must(t, verify(t, to, ""))
		}
		must(t, pullFrom(t, Request{}, ours.clone()))

		// With its key the stranger is pinned, and no other pin changes.
		must(t, pullFrom(t, Request{Key: stranger.key()}, ours, stranger))
		age(dir)
		must(t, pullFrom(t, Request{}, stranger))
		must(t, pullFrom(t, Request{}, ours))
		refused(t, pullFrom(t, Request{}, stranger, ours), fault.Mismatch, "pinned at")
		refused(t, pullFrom(t, Request{To: dir}, stranger), fault.Mismatch, "was pulled with")

		forgetPins(t)
		refused(t, pullFrom(t, Request{To: dir}, stranger), fault.Mismatch, "was pulled with")
		holds(t, dir, files{"text/A.txt": "ours"})
	})
}

func TestAFolderFollowsARotation(t *testing.T) {
	inBothForms(t, func(t *testing.T, age func(string)) {
		m, dir := newMirror(t, "one"), t.TempDir()
		first := m.key()
		must(t, pullFrom(t, Request{To: dir}, m))
		m.rotate()
		must(t, pullFrom(t, Request{}, m))
		age(dir)
		must(t, verify(t, dir, ""))
		must(t, verify(t, dir, first))

		m.publish("v2", files{"text/A.txt": "two"})
		must(t, pullFrom(t, Request{To: dir, Release: "v2"}, m))
		must(t, verify(t, dir, ""))
	})
}

func TestARetiredKeySignsNothingNew(t *testing.T) {
	forgetPins(t)
	m := newMirror(t, "one")
	first, stale, thief := m.key(), m.clone(), m.clone()
	must(t, pullFrom(t, Request{}, thief)) // while it is still an honest mirror
	m.rotate()
	genuine := t.TempDir()
	must(t, pullFrom(t, Request{To: genuine}, m))
	thief.publish("v2", files{"text/A.txt": "forged"})

	for _, key := range []string{"", first, m.key()} {
		refused(t, pullFrom(t, Request{Release: "v2", Key: key}, thief), fault.Mismatch, "was retired")
		refused(t, verify(t, thief.release("v2"), key), fault.Mismatch, "was retired")
		must(t, verify(t, genuine, key))
		must(t, verify(t, stale.release("v1"), key))
	}
	// A mirror that is only behind still serves, and takes no folder back to the old key.
	must(t, pullFrom(t, Request{To: genuine}, stale))
	var rec record
	must(t, readJSON(folder(genuine).recordPath(), &rec))
	if rec.key() != m.key() {
		t.Errorf("the folder's key is %s, want %s", rec.key(), m.key())
	}

	thief.rotate()
	refused(t, pullFrom(t, Request{Release: "v2"}, thief), fault.Mismatch, "did not endorse")
}

func TestTheNewKeyAloneTellsOldReleasesFromForged(t *testing.T) {
	forgetPins(t)
	m, dir := newMirror(t, "one"), t.TempDir()
	thief := m.clone()
	m.rotate()
	must(t, pullFrom(t, Request{To: dir}, m))
	forgetPins(t)
	must(t, verify(t, dir, m.key()))
	must(t, verify(t, m.release("v1"), m.key()))

	thief.publish("v1", files{"text/A.txt": "forged"})
	for _, path := range []string{"SHA256SUMS", "SHA256SUMS.minisig", "manifest.json", "text/A.txt"} {
		must(t, os.Rename(filepath.Join(thief.release("v1"), path), filepath.Join(dir, path)))
	}
	refused(t, verify(t, dir, m.key()), fault.Mismatch, "was retired")
	must(t, pullFrom(t, Request{To: dir, Force: true}, m))
	holds(t, dir, files{"text/A.txt": "one"})
}

func TestADiscardedDaemonBindsNoOtherSource(t *testing.T) {
	forgetPins(t)
	trial, other, data := newMirror(t, "trial"), newMirror(t, "real"), t.TempDir()
	pinned := &pin{Origin: "http://127.0.0.1:8080", Collection: "notes", Keys: []string{trial.key()}, Data: local.Folder(data)}
	must(t, pinned.save())
	refused(t, pullFrom(t, Request{}, other), fault.Mismatch, "pinned for notes at")
	must(t, os.Remove(data))
	must(t, pullFrom(t, Request{}, other))
}
