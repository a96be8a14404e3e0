package local

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnAccountWithNoHome(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("modes do not keep this user out")
	}
	closed, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	if err := os.Chmod(closed, 0o500); err != nil {
		t.Fatal(err)
	}
	if got := Home(filepath.Join(closed, ".config")); filepath.Dir(got) != temporary {
		t.Errorf("got %s, want a folder in %s", got, temporary)
	}
}

func TestAPrivateFolderIsNoLink(t *testing.T) {
	dir := t.TempDir()
	folder, link := filepath.Join(dir, "folder"), filepath.Join(dir, "link")
	if err := os.Symlink(folder, link); err != nil {
		t.Skip(err)
	}
	if made, linked, again := makePrivate(folder), makePrivate(link), makePrivate(folder); !made || linked || !again {
		t.Errorf("a new folder gave %v, a link to it %v, and the folder again %v", made, linked, again)
	}
}
