package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestOnlyWritesThatACacheTookAreFlushedEarly(t *testing.T) {
	for _, c := range []struct {
		what  string
		size  int
		took  time.Duration
		flush bool
	}{
		{"a cached write", flushEvery, time.Millisecond, true},
		{"a small one", flushEvery - 1, time.Millisecond, false},
		{"one to a spinning disk", flushEvery, 60 * time.Millisecond, false},
	} {
		flushed := false
		f := newFlusher(func() error {
			flushed = true
			return nil
		})
		f.wrote(c.size, c.took)
		if err := f.wait(); err != nil || flushed != c.flush {
			t.Errorf("%s: flushed is %t, want %t: %v", c.what, flushed, c.flush, err)
		}
	}
}

func TestAFileTellsItsFlusherOfEachWrite(t *testing.T) {
	f, err := Resume(filepath.Join(t.TempDir(), "file"), 0o644)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if _, err := f.Write(make([]byte, 100)); err != nil || f.flusher.unflushed != 100 {
		t.Errorf("it counts %d bytes as unflushed: %v", f.flusher.unflushed, err)
	}
}

func TestAFileWhoseEarlyFlushFailedIsNeitherCommittedNorResumed(t *testing.T) {
	failing := func(name string) *File {
		f, err := Resume(name, 0o644)
		if err != nil {
			t.Fatal(err)
		}
		f.flusher = newFlusher(func() error { return syscall.EIO })
		f.flusher.wrote(flushEvery, 0)
		return f
	}
	dir := t.TempDir()
	committed := failing(filepath.Join(dir, "committed"))
	if err := committed.Commit(filepath.Join(dir, "whole")); !errors.Is(err, syscall.EIO) {
		t.Errorf("Commit gave %v, want the flush's error", err)
	}
	committed.Close()
	failing(filepath.Join(dir, "interrupted")).Close()

	for _, name := range []string{"whole", "committed", "interrupted"} {
		if _, err := os.Stat(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s was kept: %v", name, err)
		}
	}
}
