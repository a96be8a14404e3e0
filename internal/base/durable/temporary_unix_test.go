//go:build unix

package durable

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"
)

func wantAlone(t *testing.T, name string) []byte {
	t.Helper()
	if entries, err := os.ReadDir(filepath.Dir(name)); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v (%v), want only %s", entries, err, name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestWriteClearsWhatAKillLeft(t *testing.T) {
	name := filepath.Join(t.TempDir(), "model.vec")
	killed, err := create(name, 0o444)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = killed.Write([]byte("half of a long file"))
	killed.Close()
	if err := WriteFile(name, []byte("whole"), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := wantAlone(t, name); string(got) != "whole" {
		t.Errorf("got %q", got)
	}
}

func TestWritersOfOneNameDoNotMix(t *testing.T) {
	name := filepath.Join(t.TempDir(), "pin.json")
	var writers errgroup.Group
	for letter := range byte(8) {
		writers.Go(func() (err error) {
			for i := 0; i < 20 && err == nil; i++ {
				err = Write(name, 0o644, func(w io.Writer) error {
					_, _ = w.Write([]byte{letter})
					if data, err := os.ReadFile(name); err == nil && (len(data) != 2 || data[0] != data[1]) {
						t.Errorf("a reader saw %v", data)
					}
					_, err := w.Write([]byte{letter})
					return err
				})
			}
			return err
		})
	}
	if err := writers.Wait(); err != nil {
		t.Fatal(err)
	}
	if got := wantAlone(t, name); len(got) != 2 || !bytes.Equal(got[:1], got[1:]) {
		t.Errorf("got %v", got)
	}
}
