package pull

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// A folder is a local copy of a release. Its .acervo holds the record and
// unfinished downloads.
type folder string

// A record says what was pulled into a folder.
type record struct {
	Origin     string          `json:"origin"`
	Collection string          `json:"collection"`
	Asked      string          `json:"asked"` // the name given, which may be an alias
	Release    string          `json:"release"`
	Candidate  bool            `json:"candidate,omitempty"`
	Sums       digest.Digest   `json:"sha256sums"`
	Paths      []string        `json:"paths"`   // the artifacts wanted
	Written    []digest.Digest `json:"written"` // bytes that are acervo's to replace, in order
	// As the index last had them, for verify.
	Keys        []release.Key       `json:"keys"`
	Withdrawals release.Withdrawals `json:"withdrawals,omitempty"`
	// Index lets verify accept a release whose key has retired. Early records lack it.
	Index signing.IndexFiles `json:"signed_index,omitzero"`
}

// key returns the key that the folder was pulled with, or "" before the first pull.
func (r record) key() string {
	if len(r.Keys) == 0 {
		return ""
	}
	return r.Keys[len(r.Keys)-1].Public
}

// wrote reports whether some bytes are acervo's to replace.
func (r record) wrote(d digest.Digest) bool {
	_, found := slices.BinarySearchFunc(r.Written, d, digest.Digest.Compare)
	return found
}

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) recordPath() string { return f.path(".acervo/pull.json") }

func (f folder) partialDir() string { return f.path(".acervo/partial") }

// partial names an unfinished download by its path too, since two folders may have the same file.
func (f folder) partial(a release.Artifact) string {
	return filepath.Join(f.partialDir(), a.Digest.String()+"-"+digest.Of([]byte(a.Path)).Short())
}

// read serves origin.VerifyRelease.
func (f folder) read(name string) ([]byte, error) {
	data, err := readRegular(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.NotFound.Errorf("%s is missing", name)
	}
	return data, err
}

func readRegular(name string) ([]byte, error) {
	if err := refuseSpecial(os.Stat(name)); err != nil {
		return nil, err
	}
	return os.ReadFile(name)
}

// refuseSpecial takes the results of a Stat, and refuses what is there but is no
// regular file. Opening a named pipe would wait for ever, deaf to cancellation.
func refuseSpecial(info fs.FileInfo, err error) error {
	if err == nil && !info.Mode().IsRegular() {
		return fault.Invalid.Errorf("%s is a folder, pipe or device, where a file should be; move it, or use another folder", info.Name())
	}
	return nil
}

// survey hashes those of the files that exist, on every core. It follows no link out of the folder.
func (f folder) survey(ctx context.Context, files []release.Artifact, display *progress.Display) ([]*digest.Ref, error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	bar := display.Bar("verifying", release.TotalSize(files))
	defer bar.Done()
	found := make([]*digest.Ref, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for i, a := range files {
		group.Go(func() (err error) {
			found[i], err = hash(ctx, root, a.Path, bar)
			return err
		})
	}
	return found, group.Wait()
}

func hash(ctx context.Context, root *os.Root, name string, bar io.Writer) (*digest.Ref, error) {
	if err := refuseSpecial(root.Stat(filepath.FromSlash(name))); err != nil {
		return nil, fault.Invalid.Errorf("in %s: %w", filepath.Join(root.Name(), filepath.Dir(name)), err)
	}
	file, err := root.Open(filepath.FromSlash(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("in %s: %w; move what is in the way, or use another folder", root.Name(), err)
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	hasher := digest.NewHasher()
	if _, err := fanout.Copy(file, io.MultiWriter(hasher, bar)); err != nil {
		return nil, errors.Join(ctx.Err(), err)
	}
	return new(hasher.Ref()), nil
}
