package pull

import (
	"slices"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// An authority is a trusted key, followed through the rotations that any source has shown.
type authority struct {
	key string // the newest
	// index is the newest that the key was seen to sign, or nil. It tells what
	// the keys before it signed before they retired.
	index *release.Index
}

// authority follows a trusted key as far as the pins know of its successors.
func (s *pinSet) authority(trusted string) authority {
	a, longest := authority{key: trusted}, 0
	for _, pinned := range s.all {
		x := pinned.Index
		if x == nil || !signing.Follows(x, trusted) {
			continue
		}
		chain := len(signing.Successors(x.Keys, trusted))
		if chain > longest || chain == longest && x.Sequence > a.index.Sequence {
			a, longest = authority{key: x.Key(), index: x}, chain
		}
	}
	return a
}

// admit accepts an index that the key or a successor signed. It accepts a
// retired key's only if that lists no release that the newer index lacks, as on
// a mirror that has fallen behind. Whence says where the trusted key came from.
func (a authority) admit(x *release.Index, whence string) error {
	if signing.Follows(x, a.key) {
		return nil
	}
	if a.index == nil || !slices.Contains(a.index.PublicKeys(), x.Key()) {
		return fault.Mismatch.Errorf("the signing key has changed from %s to %s, and the old key did not endorse the new one; "+
			"the old one is the key %s; if the maintainers confirm the new key, pass it with --key", a.key, x.Key(), whence)
	}
	for _, entry := range x.Releases {
		if !lists(a.index, entry.Name, entry.Sums) {
			return retired(x.Key(), a.key, entry.Name)
		}
	}
	return nil
}

// lists reports whether an index has this very release.
func lists(x *release.Index, name string, sums digest.Digest) bool {
	return slices.ContainsFunc(x.Releases, func(e release.Entry) bool { return e.Name == name && e.Sums == sums })
}

func retired(key, successor, name string) error {
	return fault.Mismatch.Errorf("the key %s was retired for %s, and nothing shows that it signed %s before then; "+
		"pull from a source that is up to date", key, successor, name)
}
