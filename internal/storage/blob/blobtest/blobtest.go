// Package blobtest is the suite that every blob.Store must pass.
package blobtest

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/minio/crc64nvme"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// Run tries an empty store made by open in each case.
func Run(t *testing.T, open func(*testing.T) blob.Store) {
	for name, test := range map[string]func(suite){
		"stores and reads":       suite.storesAndReads,
		"stores many at once":    suite.storesMany,
		"refuses wrong bytes":    suite.refusesWrongBytes,
		"resumes a cut upload":   suite.resumes,
		"removes a cut upload":   suite.removesUnfinished,
		"keeps a blob when cut":  suite.keepsBlob,
		"refuses a stale offset": suite.refusesStaleOffset,
	} {
		t.Run(name, func(t *testing.T) { test(suite{t, open(t)}) })
	}
}

type suite struct {
	*testing.T
	store blob.Store
}

var errCut = errors.New("cut")

func random(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func (s suite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) put(data []byte, offset int64) {
	s.Helper()
	sums, err := s.store.Put(s.Context(), digest.RefOf(data), offset, bytes.NewReader(data[offset:]))
	s.must(err)
	if sums.Size != int64(len(data)) || sums.Whole() != crc64nvme.Checksum(data) {
		s.Errorf("checksums of %d bytes: %+v", len(data), sums)
	}
}

func (s suite) cut(data []byte, at int) {
	s.Helper()
	r := io.MultiReader(bytes.NewReader(data[:at]), iotest.ErrReader(errCut))
	if _, err := s.store.Put(s.Context(), digest.RefOf(data), 0, r); !errors.Is(err, errCut) {
		s.Fatalf("Put of a failing reader: %v", err)
	}
}

func (s suite) holds(data []byte) {
	s.Helper()
	file, err := s.store.Open(s.Context(), digest.Of(data))
	s.must(err)
	defer file.Close()
	half := len(data) / 2
	tail, err := io.ReadAll(io.NewSectionReader(file, int64(half), int64(len(data))))
	s.must(err)
	whole, err := io.ReadAll(file)
	s.must(err)
	if !bytes.Equal(whole, data) || !bytes.Equal(tail, data[half:]) {
		s.Errorf("read back other bytes than the %d stored", len(data))
	}
}

func (s suite) lacks(data []byte) {
	s.Helper()
	if _, err := s.store.Open(s.Context(), digest.Of(data)); !errors.Is(err, fault.NotFound) {
		s.Errorf("Open of an absent blob: %v", err)
	}
}

// lists checks which of the store's entries are unfinished.
func (s suite) lists(want ...bool) {
	s.Helper()
	var got []bool
	for entry, err := range s.store.List(s.Context()) {
		s.must(err)
		got = append(got, entry.Unfinished)
	}
	if len(got) == 2 && got[0] { // a listing has no order
		slices.Reverse(got)
	}
	if !slices.Equal(got, want) {
		s.Errorf("unfinished entries: got %v, want %v", got, want)
	}
}

func (s suite) storesAndReads() {
	for _, size := range []int{0, 1, 5<<20 + 3} {
		data := random(size)
		s.lacks(data)
		s.put(data, 0)
		s.put(data, 0)
		s.holds(data)
		s.lists(false)
		s.must(s.store.Remove(s.Context(), digest.Of(data)))
		s.must(s.store.Remove(s.Context(), digest.Of(data)))
		s.lacks(data)
	}
}

func (s suite) refusesWrongBytes() {
	data := random(1000)
	for _, wrong := range [][]byte{data[:999], append(slices.Clone(data), 0), make([]byte, 1000)} {
		if _, err := s.store.Put(s.Context(), digest.RefOf(data), 0, bytes.NewReader(wrong)); !errors.Is(err, fault.Mismatch) {
			s.Errorf("Put of %d wrong bytes: %v", len(wrong), err)
		}
		s.lists()
	}
}

func (s suite) resumes() {
	data := random(blob.PartSize + 3<<20 + 1)
	s.cut(data, blob.PartSize+2<<20+17)
	s.lacks(data)
	offset, err := s.store.Received(s.Context(), digest.Of(data))
	s.must(err)
	if offset < blob.PartSize {
		s.Fatalf("only %d bytes were kept", offset)
	}
	s.put(data, offset)
	s.holds(data)
	s.lists(false)
}

func (s suite) removesUnfinished() {
	data := random(blob.PartSize + 2)
	s.cut(data, blob.PartSize+1)
	s.lists(true)
	s.must(s.store.Remove(s.Context(), digest.Of(data)))
	s.lists()
}

func (s suite) keepsBlob() {
	data := random(blob.PartSize + 2)
	s.put(data, 0)
	s.cut(data, 500)
	s.holds(data)
	s.lists(false, true)
	s.must(s.store.Abandon(s.Context(), digest.Of(data)))
	s.holds(data)
	s.lists(false)
}

func (s suite) refusesStaleOffset() {
	data := random(10000)
	if _, err := s.store.Put(s.Context(), digest.RefOf(data), 4096, bytes.NewReader(data[4096:])); !errors.Is(err, fault.Busy) {
		s.Errorf("Put past what was received: %v", err)
	}
	s.lacks(data)
}

func (s suite) storesMany() {
	for _, count := range []int{2, 40} { // a disk flushes a few one by one, and many together
		var blobs []blob.Small
		for size := range count {
			small, err := blob.NewSmall(digest.RefOf(random(size)), random(size))
			s.must(err)
			blobs = append(blobs, small)
		}
		s.must(s.store.PutAll(s.Context(), blobs))
		for size := range count {
			file, err := s.store.Open(s.Context(), digest.Of(random(size)))
			s.must(err)
			data, err := io.ReadAll(file)
			s.must(errors.Join(err, file.Close()))
			if !bytes.Equal(data, random(size)) {
				s.Errorf("the blob of %d bytes came back as %x", size, data)
			}
		}
	}
	if _, err := blob.NewSmall(digest.RefOf(random(1)), random(2)); !errors.Is(err, fault.Mismatch) {
		s.Errorf("wrong bytes: got %v", err)
	}
}
