// Package mirrortest is the conformance suite that every kind of mirror passes.
package mirrortest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/minio/crc64nvme"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/sync"
)

// large is enough for any mirror to send a file in parts.
const large = blob.PartSize + 17

var (
	v1 = sync.Place{Collection: "demo", Release: "v1"}
	v2 = sync.Place{Collection: "demo", Release: "v2"}
)

// Run tests a kind of mirror. open returns an empty, private one.
func Run(t *testing.T, open func(*testing.T) sync.Mirror) {
	for name, test := range map[string]func(suite){
		"empty mirror":    suite.emptyMirror,
		"round trip":      suite.roundTrip,
		"repeated put":    suite.repeatedPut,
		"later commit":    suite.laterCommit,
		"releases apart":  suite.releasesApart,
		"failing source":  suite.failingSource,
		"damaged source":  suite.damagedSource,
		"twin":            suite.twin,
		"vanished twin":   suite.vanishedTwin,
		"erase":           suite.erase,
		"index":           suite.index,
		"first claim":     suite.firstClaim,
		"listing":         suite.listing,
		"private is mute": suite.private,
	} {
		t.Run(name, func(t *testing.T) {
			mirror := open(t)
			if err := errors.Join(mirror.Begin(t.Context(), v1.Collection), mirror.Begin(t.Context(), "other")); err != nil {
				t.Fatal(err)
			}
			test(suite{t, mirror})
		})
	}
}

// Bytes returns n bytes that depend only on the seed.
func Bytes(seed byte, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

type suite struct {
	*testing.T
	mirror sync.Mirror
}

func (s suite) try(at sync.Place, files ...sync.File) error {
	for _, f := range files {
		if err := s.mirror.Put(s.Context(), at, f); err != nil {
			return err
		}
	}
	return s.mirror.Commit(s.Context(), at, files)
}

func (s suite) send(at sync.Place, files ...sync.File) {
	s.Helper()
	if err := s.try(at, files...); err != nil {
		s.Fatal(err)
	}
}

func (s suite) stat(at sync.Place, path string) (sync.Copy, bool) {
	s.Helper()
	copies, err := s.mirror.Stat(s.Context(), at, []string{path, "never/sent.bin"})
	if _, invented := copies["never/sent.bin"]; err != nil || invented {
		s.Fatalf("Stat gives %v, %v", copies, err)
	}
	held, ok := copies[path]
	return held, ok
}

func (s suite) holds(at sync.Place, path string, want []byte) {
	s.Helper()
	held, ok := s.stat(at, path)
	if !ok || held.Size != int64(len(want)) || held.Version == "" || held.CRC != nil && *held.CRC != crc64nvme.Checksum(want) {
		s.Fatalf("%s is listed as %+v (%v), want %d bytes", at.Key(path), held, ok, len(want))
	}
	r, err := s.mirror.Open(s.Context(), at, path)
	if err != nil {
		s.Fatal(err)
	}
	defer r.Close()
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, want) {
		s.Fatalf("%s gives %d bytes and %v, want the %d that were sent", at.Key(path), len(got), err, len(want))
	}
}

func (s suite) lacks(at sync.Place, path string) {
	s.Helper()
	if held, ok := s.stat(at, path); ok {
		s.Fatalf("%s is listed as %+v", at.Key(path), held)
	}
	if _, err := s.mirror.Open(s.Context(), at, path); !errors.Is(err, fault.NotFound) {
		s.Fatalf("opening %s gives %v, want a fault.NotFound", at.Key(path), err)
	}
}

func (s suite) emptyMirror() {
	s.lacks(v1, "a.bin")
	s.lacks(sync.Place{Collection: v1.Collection}, release.IndexFile)
}

func (s suite) roundTrip() {
	contents := map[string][]byte{
		"empty.bin":           {},
		"notes.txt":           []byte("hola\n"),
		"voc/año 1+1=2%.bin":  Bytes(1, 3000),
		"fasttext/MX-32d.bin": Bytes(2, large),
	}
	var files []sync.File
	for path, data := range contents {
		files = append(files, sync.FileOf(path, data))
	}
	s.send(v1, files...)
	for path, data := range contents {
		s.holds(v1, path, data)
	}
}

func (s suite) repeatedPut() {
	first, second := Bytes(1, 3000), Bytes(2, 3000)
	s.send(v1, sync.FileOf("a.bin", first))
	s.send(v1, sync.FileOf("a.bin", first))
	s.holds(v1, "a.bin", first)
	before, _ := s.stat(v1, "a.bin")
	s.send(v1, sync.FileOf("a.bin", second))
	s.holds(v1, "a.bin", second)
	if after, _ := s.stat(v1, "a.bin"); after.Version == before.Version {
		s.Errorf("other bytes have the same version, %q", after.Version)
	}
}

func (s suite) laterCommit() {
	s.send(v1, sync.FileOf("a.bin", Bytes(1, 3000)))
	before, _ := s.stat(v1, "a.bin")
	s.send(v1, sync.FileOf("b.bin", Bytes(2, 3000)))
	s.holds(v1, "a.bin", Bytes(1, 3000))
	if after, _ := s.stat(v1, "a.bin"); after.Version != before.Version {
		s.Errorf("an untouched file went from version %q to %q", before.Version, after.Version)
	}
}

func (s suite) releasesApart() {
	s.send(v1, sync.FileOf("a.bin", Bytes(1, 3000)), sync.FileOf("old.bin", Bytes(3, 10)))
	s.send(v2, sync.FileOf("a.bin", Bytes(2, 3000)))
	s.holds(v1, "a.bin", Bytes(1, 3000))
	s.holds(v2, "a.bin", Bytes(2, 3000))
	s.lacks(v2, "old.bin")
	s.lacks(sync.Place{Collection: "other", Release: "v1"}, "a.bin")
}

func (s suite) failingSource() {
	broken := errors.New("the disk is gone")
	for _, size := range []int{3000, large} {
		f := sync.FileOf("a.bin", Bytes(1, size)).Through(func(r io.Reader) io.Reader {
			return io.MultiReader(io.LimitReader(r, 1000), iotest.ErrReader(broken))
		})
		if err := s.try(v1, f); !errors.Is(err, broken) {
			s.Fatalf("sending %d bytes gives %v, want the source's error", size, err)
		}
		s.lacks(v1, "a.bin")
	}
}

// flipper damages the first byte of each read.
type flipper struct{ io.Reader }

func (f flipper) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if n > 0 {
		p[0] ^= 1
	}
	return n, err
}

func (s suite) damagedSource() {
	good := Bytes(1, 3000)
	s.send(v1, sync.FileOf("a.bin", good))
	for _, size := range []int{3000, large} {
		f := sync.FileOf("a.bin", Bytes(2, size))
		if err := s.try(v1, f.Through(func(r io.Reader) io.Reader { return flipper{r} })); !errors.Is(err, fault.Mismatch) {
			s.Fatalf("sending %d damaged bytes gives %v, want a fault.Mismatch", size, err)
		}
		s.holds(v1, "a.bin", good)
		s.send(v2, f)
		s.holds(v2, "a.bin", Bytes(2, size))
	}
}

// meter fails a test that reads more than a mirror needs to tell a file's type.
type meter struct {
	*testing.T
	io.Reader
	read int
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if m.read += n; m.read > 512 {
		m.Error("the file was read although the mirror has its bytes")
		return n, io.ErrClosedPipe
	}
	return n, err
}

func (s suite) twin() {
	for _, size := range []int{3000, large} {
		data := Bytes(1, size)
		s.send(v1, sync.FileOf("año 1+1.bin", data))
		f := sync.FileOf("b.bin", data).Through(func(r io.Reader) io.Reader { return &meter{T: s.T, Reader: r} })
		f.Twin = &sync.Twin{Place: v1, Path: "año 1+1.bin"}
		s.send(v2, f)
		s.holds(v2, "b.bin", data)
	}
}

func (s suite) vanishedTwin() {
	f := sync.FileOf("a.bin", Bytes(1, 3000))
	f.Twin = &sync.Twin{Place: v1, Path: "a.bin"}
	s.send(v2, f)
	s.holds(v2, "a.bin", Bytes(1, 3000))
}

func (s suite) erase() {
	f := sync.FileOf("a.bin", Bytes(1, 3000))
	s.send(v1, f, sync.FileOf("b.bin", Bytes(2, 3000)))
	for _, at := range []sync.Place{v1, v1, v2} {
		if _, err := s.mirror.Erase(s.Context(), at, f); err != nil {
			s.Fatal(err)
		}
		s.lacks(at, "a.bin")
	}
	s.holds(v1, "b.bin", Bytes(2, 3000))
}

func (s suite) firstClaim() {
	for _, mark := range []string{"first\n", "second\n"} {
		if err := s.mirror.Claim(s.Context(), v1.Collection, []byte(mark)); err != nil {
			s.Fatal(err)
		}
	}
	s.holds(sync.Place{Collection: v1.Collection}, sync.MarkFile, []byte("first\n"))
}

func (s suite) listing() {
	if names, err := s.mirror.Releases(s.Context(), v1.Collection); err != nil || len(names) > 0 {
		s.Errorf("an empty mirror has the releases %q (%v)", names, err)
	}
	s.send(v1, sync.FileOf("a.bin", Bytes(1, 10)), sync.FileOf("data/b.bin", Bytes(2, 10)))
	s.send(v2, sync.FileOf("a.bin", Bytes(3, 10)))
	names, err := s.mirror.Releases(s.Context(), v1.Collection)
	slices.Sort(names)
	if err != nil || !slices.Equal(names, []string{v1.Release, v2.Release}) {
		s.Errorf("the releases are %q (%v)", names, err)
	}
	names, err = s.mirror.Collections(s.Context())
	if !errors.Is(err, errors.ErrUnsupported) && !slices.Contains(names, v1.Collection) {
		s.Errorf("the collections are %q (%v)", names, err)
	}
}

func (s suite) index() {
	root := sync.Place{Collection: v1.Collection}
	index := release.Index{Format: release.FormatVersion, Collection: root.Collection}
	for i, at := range []sync.Place{v1, v2} {
		s.send(at, sync.FileOf("a.bin", Bytes(byte(i), 3000)))
		index.Sequence++
		index.Releases = append(index.Releases, release.Entry{Name: at.Release})
		index.Aliases = map[string]string{release.Latest: at.Release}
		data, _ := json.Marshal(index)
		files := []sync.File{sync.FileOf(release.IndexFile+release.SignatureSuffix, []byte(at.Release)), sync.FileOf(release.IndexFile, data)}
		s.send(root, files...)
		s.send(root, files...)
		s.holds(root, release.IndexFile, data)
		s.holds(root, release.IndexFile+release.SignatureSuffix, []byte(at.Release))
	}
}

func (s suite) private() {
	if about, link := s.mirror.About(v1.Collection), s.mirror.Link(v1, "a.bin"); about.Public || about.Location == "" || link != "" {
		s.Errorf("a private mirror says %+v and links to %q", about, link)
	}
}
