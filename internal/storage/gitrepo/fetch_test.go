package gitrepo

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"
)

// packOf packs files, as deltas where they are alike.
func packOf(t testing.TB, files ...[]byte) []byte {
	store := memory.NewStorage()
	for _, data := range files {
		_, _ = put(store, plumbing.BlobObject, data)
	}
	var pack bytes.Buffer
	if _, err := packfile.NewEncoder(&pack, store, false).Encode(slices.Collect(maps.Keys(store.Objects)), 10); err != nil {
		t.Fatal(err)
	}
	return pack.Bytes()
}

var prose = bytes.Repeat([]byte("a line of the page\n"), 100)

func TestUnpackKeepsOnlySmallText(t *testing.T) {
	large, store := bytes.Repeat([]byte("x"), maxFileSize+1), memory.NewStorage()
	if err := unpack(bytes.NewReader(packOf(t, prose, prose[5:], large, []byte("\x00\x01"))), store); err != nil {
		t.Fatal(err)
	}
	for data, want := range map[string]bool{string(prose): true, string(prose[5:]): true, string(large): false, "\x00\x01": false} {
		if _, kept := store.Objects[blobHash([]byte(data))]; kept != want {
			t.Errorf("a file of %d bytes: kept is %v", len(data), kept)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(packOf(f, prose, prose[5:]))
	f.Fuzz(func(_ *testing.T, pack []byte) { _ = unpack(bytes.NewReader(pack), memory.NewStorage()) })
}
