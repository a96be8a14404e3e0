//go:build unix

package pull

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
)

func TestANamedPipeIsRefused(t *testing.T) {
	forgetPins(t)
	m := newMirror(t, "one")
	replace := func(name string) {
		must(t, os.Remove(name))
		must(t, syscall.Mkfifo(name, 0o644))
	}
	for _, path := range []string{"text/A.txt", "SHA256SUMS", ".acervo/pull.json", ".acervo/lock"} {
		dir := t.TempDir()
		must(t, pullFrom(t, Request{To: dir}, m))
		replace(filepath.Join(dir, path))
		refused(t, pullFrom(t, Request{To: dir, Force: true}, m), fault.Invalid, "pipe")
	}
	replace(filepath.Join(m.release("v1"), "text/A.txt"))
	refused(t, pullFrom(t, Request{}, m), fault.Mismatch, "is not a file")
	refused(t, verify(t, m.release("v1"), ""), fault.Invalid, "pipe")
}
