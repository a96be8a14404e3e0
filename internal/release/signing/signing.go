// Package signing signs and verifies a collection's files in minisign's format.
//
// Each signature's trusted comment says what was signed, and is checked, so
// that one release's files cannot pass for another's:
//
//	acervo release COLLECTION RELEASE    on SHA256SUMS
//	acervo index COLLECTION              on index.json
//	acervo key                           on the public key that succeeds the signer
package signing

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"strings"

	"aead.dev/minisign"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// A Claim is what a signature says of the signed bytes.
type Claim string

const keyClaim Claim = "acervo key"

// ReleaseClaim is the claim on a release's SHA256SUMS.
func ReleaseClaim(collection, name string) Claim {
	return Claim("acervo release " + collection + " " + name)
}

// CandidateClaim is the claim on a candidate's SHA256SUMS. A candidate may be discarded, so it must never pass for a release.
func CandidateClaim(collection, name string) Claim {
	return Claim("acervo candidate " + collection + " " + name)
}

// CandidatesClaim is the claim on an index that also lists candidates.
func CandidatesClaim(collection string) Claim { return Claim("acervo candidates " + collection) }

// IndexClaim is the claim on a collection's index.
func IndexClaim(collection string) Claim { return Claim("acervo index " + collection) }

// bom is what some editors put before a key that was pasted into them.
const bom = "\ufeff"

// A Secret is a signing key.
type Secret struct{ key minisign.PrivateKey }

// NewSecret makes a key.
func NewSecret() (Secret, error) {
	_, key, err := minisign.GenerateKey(rand.Reader)
	return Secret{key}, err
}

// ParseSecret reads a minisign secret key that has no password.
func ParseSecret(text string) (s Secret, err error) {
	if s.key.UnmarshalText([]byte(strings.TrimPrefix(text, bom))) != nil {
		return s, fault.Invalid.Errorf("not a minisign secret key without a password, such as a data folder's signing.key")
	}
	return s, nil
}

// Export returns the text that ParseSecret reads.
func (s Secret) Export() (string, error) {
	text, err := s.key.MarshalText()
	return string(text), err
}

// Public returns the public key, as minisign -P takes it.
func (s Secret) Public() string { return s.key.Public().(minisign.PublicKey).String() }

// Sign returns the contents of a .minisig file.
func (s Secret) Sign(claim Claim, data []byte) []byte {
	return hashed(data).SignWithComments(s.key, string(claim), "signature from acervo")
}

// Endorse signs the public key that takes over from this one.
func (s Secret) Endorse(next string) string { return string(s.Sign(keyClaim, []byte(next))) }

// hashed selects minisign's current format, which signs a hash of the data.
func hashed(data []byte) *minisign.Reader {
	r := minisign.NewReader(bytes.NewReader(data))
	_, _ = io.Copy(io.Discard, r)
	return r
}

// ReadPublic takes a public key as --key gives it: its text, or a file that holds it.
func ReadPublic(keyOrFile string) (string, error) {
	text := []byte(keyOrFile)
	if data, err := os.ReadFile(keyOrFile); err == nil {
		text = bytes.TrimPrefix(data, []byte(bom))
	}
	var key minisign.PublicKey
	if words := strings.Fields(string(text)); len(words) == 0 || key.UnmarshalText([]byte(words[len(words)-1])) != nil {
		return "", fault.Invalid.Errorf("--key is neither a minisign public key (56 characters from RW) nor a file that holds one")
	}
	return key.String(), nil
}

// Signer returns the one of the keys that a signature names, or "".
func Signer(keys []string, signature []byte) string {
	var parsed minisign.Signature
	_ = parsed.UnmarshalText(signature)
	for _, text := range keys {
		var key minisign.PublicKey
		if key.UnmarshalText([]byte(text)) == nil && key.ID() == parsed.KeyID {
			return text
		}
	}
	return ""
}

// Verify returns a fault.Mismatch unless one of the keys made the signature,
// over this data and with this claim.
func Verify(keys []string, claim Claim, data, signature []byte) error {
	var parsed minisign.Signature
	var key minisign.PublicKey
	switch {
	case parsed.UnmarshalText(signature) != nil:
		return fault.Mismatch.Errorf("its signature is not in minisign's format")
	case key.UnmarshalText([]byte(Signer(keys, signature))) != nil:
		return fault.Mismatch.Errorf("it is signed by the key with id %016X, which is not the trusted key", parsed.KeyID)
	case !hashed(data).Verify(key, signature):
		return fault.Mismatch.Errorf("it was changed after it was signed")
	case parsed.TrustedComment != string(claim):
		return fault.Mismatch.Errorf("it is signed as %q, not as %q", parsed.TrustedComment, claim)
	}
	return nil
}

// Successors returns a trusted key and those of the chain that follow from it,
// each endorsed by the one before.
func Successors(chain []release.Key, trusted string) []string {
	keys := []string{trusted}
	for _, key := range chain {
		if Verify(keys[len(keys)-1:], keyClaim, []byte(key.Public), []byte(key.Endorsement)) == nil {
			keys = append(keys, key.Public)
		}
	}
	return keys
}
