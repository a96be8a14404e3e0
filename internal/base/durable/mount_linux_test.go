package durable

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnEmptyFolderAmongMountPointsIsAnAbsentDisk(t *testing.T) {
	mnt := t.TempDir()
	if err := os.MkdirAll(filepath.Join(mnt, "used", "models"), 0o755); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]bool{
		filepath.Join(mnt, "used", "models"): true,
		filepath.Join(mnt, "used"):           false,
		t.TempDir():                          false,
	} {
		if got := bareMountPoint(dir, mnt); got != want {
			t.Errorf("%s: got %v", dir, got)
		}
	}
}
