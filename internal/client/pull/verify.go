package pull

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/ingeotec/acervo/internal/base/digest"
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
	Candidate  bool        `json:"candidate,omitempty"`
	Verified   []string    `json:"verified"`
	Damaged    []string    `json:"damaged"`
	Missing    []string    `json:"missing"`
	Withdrawn  []Withdrawn `json:"withdrawn"`
	NotPulled  int         `json:"not_pulled"` // left out by filters
	// Differences has an entry for each path in Damaged.
	Differences []Difference `json:"differences"`
}

// A Difference sets what a file holds beside what was signed.
type Difference struct {
	Path   string     `json:"path"`
	Found  digest.Ref `json:"found"`
	Signed digest.Ref `json:"signed"`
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
	wanted, err := f.wanted(rec)
	if err != nil {
		return nil, err
	}
	if rec, err = f.identify(rec); err != nil {
		return nil, err
	}
	keys, err := f.trustedKeys(rec, key)
	if err != nil {
		return nil, err
	}
	r, err := origin.VerifyRelease(keys, rec.Collection, release.Entry{Name: rec.Release, Candidate: rec.Candidate}, f.read)
	if err != nil {
		return nil, fault.Mismatch.Errorf("%s: %w; `acervo pull %s --to %[1]s --force --collection %[4]s` replaces it",
			f, err, rec.Release, rec.Collection)
	}
	found, err := f.survey(ctx, r.Artifacts, display)
	if err != nil {
		return nil, err
	}

	v := &Verification{Collection: r.Collection, Release: r.Release, Verified: []string{}, Damaged: []string{}, Missing: []string{}, Differences: []Difference{}}
	v.Candidate = rec.Candidate
	x := f.withdrawals(rec, keys)
	_, v.Withdrawn = withoutWithdrawn(r.Artifacts, x)
	for i, a := range r.Artifacts {
		_, withdrawn := x.Withdrawn(a.Digest)
		switch {
		case found[i] != nil && *found[i] == a.Ref:
			v.Verified = append(v.Verified, a.Path)
		case found[i] != nil:
			v.Damaged = append(v.Damaged, a.Path)
			v.Differences = append(v.Differences, Difference{a.Path, *found[i], a.Ref})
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
		pulled := map[string]bool{}
		for _, path := range rec.Paths {
			pulled[path] = true
		}
		return func(path string) bool { return pulled[path] }, nil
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

// identify returns the record of the pull that made the folder or, with none,
// one that names the release that its manifest names.
func (f folder) identify(rec record) (record, error) {
	if rec.Release != "" {
		return rec, nil
	}
	data, err := f.read(release.ManifestFile)
	if err != nil {
		return rec, fault.Invalid.Errorf("%s is not a copy of a release: %w", f, err)
	}
	m, err := release.ParseManifest(data)
	if err != nil {
		return rec, err
	}
	return record{Collection: m.Collection, Release: m.Release}, nil
}

// withdrawals gives those of the folder's index, if a trusted key signed it, or
// else those that the last pull noted. They only excuse absent files.
func (f folder) withdrawals(rec record, keys []string) *release.Index {
	x := f.signedIndex(rec)
	if x != nil && slices.ContainsFunc(keys, func(key string) bool { return signing.Follows(x, key) }) {
		return x
	}
	return &release.Index{Withdrawals: rec.Withdrawals}
}
