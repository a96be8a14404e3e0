package origin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// ReadAll reads and closes one of the small files that acervo writes, as some
// Open returned it. One that is larger than they can be is a fault.TooLarge.
func ReadAll(file io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readUpTo(file, release.MaxOwnSize)
}

// sizeLimit returns how large a release's own files may be or, with no name, the index and its signatures.
func sizeLimit(name string) int {
	if name == "" {
		return release.MaxIndexSize
	}
	return release.MaxOwnSize
}

func readUpTo(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, fault.TooLarge.Errorf("it is over the limit of %d MiB", limit>>20)
	}
	return data, err
}

// ReadFile is ReadAll for a file at an origin.
func ReadFile(ctx context.Context, o Origin, release, path string) ([]byte, error) {
	body, err := o.Open(ctx, release, path, Range{})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	raw := bufio.NewReader(remote(body))
	var text io.Reader = raw
	if transport.StartsAsGzip(raw) { // as no file of acervo's does, so its host packed it
		text = &unpacked{packed: raw}
	}
	data, err := readUpTo(text, sizeLimit(release))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

func unsigned(file string, err error) error {
	if errors.Is(err, fault.NotFound) {
		return fault.Mismatch.Errorf("the signature of %s is missing, so nothing there can be trusted", file)
	}
	return err
}

// A Signed is a release's manifest and own files, verified against a trusted key.
type Signed struct {
	*release.Manifest
	Own map[string][]byte // the files that acervo adds, by path
}

// ReadRelease reads the own files of a release that a trusted index lists.
func ReadRelease(ctx context.Context, o Origin, x *release.Index, entry release.Entry) (*Signed, error) {
	return VerifyEntry(x, entry, func(path string) ([]byte, error) { return ReadFile(ctx, o, entry.Name, path) })
}

// VerifyEntry is VerifyRelease for a release that a trusted index lists.
func VerifyEntry(x *release.Index, entry release.Entry, read func(path string) ([]byte, error)) (*Signed, error) {
	return VerifyRelease(x.PublicKeys(), x.Collection, entry, func(path string) ([]byte, error) {
		data, err := read(path)
		if err == nil && path == release.SumsFile && digest.Of(data) != entry.Sums {
			return nil, fault.Mismatch.Errorf("%s/%s is not the one that the index lists", entry.Name, path)
		}
		return data, err
	})
}

// VerifyRelease reads a release's own files, and checks that one of the keys
// signed them as the entry's release or candidate, and that they agree with each other.
func VerifyRelease(keys []string, collection string, entry release.Entry, read func(path string) ([]byte, error)) (r *Signed, err error) {
	r = &Signed{Own: map[string][]byte{}}
	if r.Own[release.SumsFile], err = read(release.SumsFile); err != nil {
		return nil, err
	}
	if r.Own[release.SignatureFile], err = read(release.SignatureFile); err != nil {
		return nil, unsigned(release.SumsFile, err)
	}
	claim := signing.ReleaseClaim(collection, entry.Name)
	if entry.Candidate {
		claim = signing.CandidateClaim(collection, entry.Name)
	}
	if err := signing.Verify(keys, claim, r.Own[release.SumsFile], r.Own[release.SignatureFile]); err != nil {
		return nil, fault.Mismatch.Errorf("%s: %w", release.SumsFile, err)
	}
	sums, err := release.ParseSums(r.Own[release.SumsFile])
	if err != nil {
		return nil, err
	}
	readSigned := func(path string) error {
		if r.Own[path], err = read(path); err != nil {
			return err
		}
		if digest.Of(r.Own[path]) != sums[path] {
			return fault.Mismatch.Errorf("%s is not the one that was signed", path)
		}
		return nil
	}
	if err := readSigned(release.ManifestFile); err != nil {
		return nil, err
	}
	if r.Manifest, err = release.ParseManifest(r.Own[release.ManifestFile]); err != nil {
		return nil, err
	}
	if r.GeneratesReadme() {
		if err := readSigned(release.ReadmeFile); err != nil {
			return nil, err
		}
	}
	for _, a := range r.Artifacts {
		if sums[a.Path] != a.Digest {
			return nil, fault.Mismatch.Errorf("%s and %s disagree on %s", release.ManifestFile, release.SumsFile, a.Path)
		}
	}
	return r, nil
}
