package pull

import (
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// trustedKeys lists the keys that may have signed the release in a folder. It
// takes none on the folder's word: a later key needs a trusted key's
// endorsement, and a retired one needs a trusted index that lists the release.
func (f folder) trustedKeys(rec record, key string) (keys []string, err error) {
	pins, err := loadPins(rec.Collection)
	if err != nil {
		return nil, err
	}
	trusted := []*pin{{Keys: []string{key}}}
	if key == "" {
		trusted = pins.preferring(rec.Origin)
	}
	if len(trusted) == 0 {
		return nil, fault.Invalid.Errorf("no key is pinned for %s here; pass its public key with --key", rec.Collection)
	}

	// If these cannot be read, checking the release says so.
	sums, _ := f.read(release.SumsFile)
	signature, _ := f.read(release.SignatureFile)
	carried := f.signedIndex(rec)
	var refusal error
	for _, pinned := range trusted {
		a := pins.authority(pinned.key())
		keys = append(keys, signing.Successors(rec.Keys, a.key)...)
		earlier := pinned.Keys
		for _, x := range []*release.Index{a.index, carried} {
			if x == nil || !signing.Follows(x, a.key) {
				continue
			}
			earlier = x.PublicKeys()
			if lists(x, rec.Release, digest.Of(sums)) {
				keys = append(keys, earlier...)
			}
		}
		// A pin and a record from before either kept the index have nothing to tell by.
		if a.index == nil && rec.Sums == digest.Of(sums) && carried == nil {
			keys = append(keys, pinned.Keys...)
		}
		if signer := signing.Signer(earlier, signature); signer != "" {
			refusal = retired(signer, a.key, rec.Release)
		}
	}
	if refusal != nil && signing.Signer(keys, signature) == "" {
		return nil, fault.Mismatch.Errorf("%s: %w", f, refusal)
	}
	return keys, nil
}

// signedIndex returns the index that the last pull saw or, in a mirror's own
// folder, the one beside it. It is nil unless its own key signed it.
func (f folder) signedIndex(rec record) *release.Index {
	files := rec.Index
	if files.Body == nil {
		files.Body, _ = f.read("../" + release.IndexFile)
		files.Signature, _ = f.read("../" + origin.IndexSignature)
	}
	previous, _ := f.read("../" + origin.PreviousSignature)
	for _, signature := range [][]byte{files.Signature, previous} {
		if x, err := signing.VerifyIndex(rec.Collection, "", files.Body, signature); err == nil {
			return x.Index
		}
	}
	return nil
}
