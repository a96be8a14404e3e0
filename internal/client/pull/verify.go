package pull

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// A Verification says how a folder compares with the release that was signed.
type Verification struct {
	OK         bool        `json:"ok"`
	Collection string      `json:"collection"`
	Release    string      `json:"release"`
	Verified   []string    `json:"verified"`
	Damaged    []string    `json:"damaged"`
	Missing    []string    `json:"missing"`
	Withdrawn  []Withdrawn `json:"withdrawn"`
	NotPulled  int         `json:"not_pulled"` // left out by filters
}

// Verify checks a copy of a release, offline, against key or else the pinned keys.
func Verify(ctx context.Context, dir, key string, display *progress.Display) (*Verification, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fault.Invalid.Errorf("%s: %w", dir, errors.Unwrap(err))
	}
	f := folder(dir)
	var rec record
	if err := readJSON(f.recordPath(), &rec); err != nil {
		return nil, err
	}
	r, err := f.signedRelease(rec, key)
	if err != nil {
		return nil, err
	}
	found, err := f.survey(ctx, r.Artifacts, display)
	if err != nil {
		return nil, err
	}

	wanted, err := f.wanted(rec)
	if err != nil {
		return nil, err
	}

	v := &Verification{Collection: r.Collection, Release: r.Release, Verified: []string{}, Damaged: []string{}, Missing: []string{}}
	x := f.indexFor(rec, r)
	_, v.Withdrawn = withoutWithdrawn(r.Artifacts, x)
	for i, a := range r.Artifacts {
		_, withdrawn := x.Withdrawn(a.Digest)
		switch {
		case found[i] != nil && *found[i] == a.Ref:
			v.Verified = append(v.Verified, a.Path)
		case found[i] != nil:
			v.Damaged = append(v.Damaged, a.Path)
		case withdrawn:
		case !wanted(a.Path):
			v.NotPulled++
		default:
			v.Missing = append(v.Missing, a.Path)
		}
	}
	v.OK = len(v.Damaged)+len(v.Missing) == 0
	return v, nil
}

// wanted tells which paths the copy was meant to have: those that were pulled,
// or that the site's lines picked, or else all.
func (f folder) wanted(rec record) (func(path string) bool, error) {
	if rec.Release != "" {
		return func(path string) bool { return slices.Contains(rec.Paths, path) }, nil
	}
	data, err := f.read(release.PickedFile)
	if errors.Is(err, fault.NotFound) {
		return func(string) bool { return true }, nil
	}
	if err != nil {
		return nil, err
	}
	picked, err := release.ParseSums(data)
	if err != nil {
		return nil, fault.Invalid.Errorf("%s is damaged; paste the site's lines again, or delete it to check the whole release", f.path(release.PickedFile))
	}
	return func(path string) bool {
		_, ok := picked[path]
		return ok
	}, nil
}

// signedRelease holds the folder to the release that was pulled into it, or
// with no record to the one that its manifest names.
func (f folder) signedRelease(rec record, key string) (*origin.Release, error) {
	if rec.Release == "" {
		data, err := f.read(release.ManifestFile)
		if err != nil {
			return nil, fault.Invalid.Errorf("%s is not a copy of a release: %w", f, err)
		}
		m, err := release.ParseManifest(data)
		if err != nil {
			return nil, err
		}
		rec.Collection, rec.Release = m.Collection, m.Release
	}
	keys, err := f.trustedKeys(rec, key)
	if err != nil {
		return nil, err
	}
	r, err := origin.VerifyRelease(keys, rec.Collection, rec.Release, f.read)
	if err != nil {
		return nil, fault.Mismatch.Errorf("%s: %w; `acervo pull %s --to %[1]s --force` replaces it", f, err, rec.Release)
	}
	return r, nil
}

// trustedKeys never takes a key from the folder on its word: only one that a trusted key endorsed.
func (f folder) trustedKeys(rec record, key string) ([]string, error) {
	if key != "" {
		return signing.Successors(rec.Keys, key), nil
	}
	pinned, err := loadPin(rec.Origin, rec.Collection)
	if err == nil && len(pinned.Keys) == 0 {
		pinned.Keys, err = pinnedKeys(rec.Collection)
	}
	if err == nil && len(pinned.Keys) == 0 {
		err = fault.Invalid.Errorf("no key is pinned for %s here; pass its public key with --key", rec.Collection)
	}
	return pinned.Keys, err
}

// indexFor gives the withdrawals that the last pull saw or, for a mirror's own
// folder, those of the index beside it. They only excuse absent files.
func (f folder) indexFor(rec record, r *origin.Release) *release.Index {
	if data, err := f.read("../" + release.IndexFile); err == nil && rec.Release == "" {
		if x, err := release.ParseIndex(data); err == nil && x.Collection == r.Collection {
			return x
		}
	}
	return &release.Index{Withdrawals: rec.Withdrawals}
}
