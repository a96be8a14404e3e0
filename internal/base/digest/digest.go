// Package digest names bytes by their SHA-256, and verifies them as they are read.
package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A Digest is a SHA-256. As text it is 64 hexadecimal digits.
type Digest [sha256.Size]byte

// Of returns the digest of data.
func Of(data []byte) Digest { return sha256.Sum256(data) }

// Parse reads a digest from its text.
func Parse(text string) (Digest, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != sha256.Size {
		return Digest{}, fault.Invalid.Errorf("%.80q is not a SHA-256: want 64 hexadecimal digits", text)
	}
	return Digest(raw), nil
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// Short returns enough of the digest for a person to tell it from others.
func (d Digest) Short() string { return d.String()[:12] }

// Compare orders digests as their text is ordered.
func (d Digest) Compare(other Digest) int { return bytes.Compare(d[:], other[:]) }

// MarshalText implements encoding.TextMarshaler.
func (d Digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Digest) UnmarshalText(text []byte) (err error) {
	*d, err = Parse(string(text))
	return err
}

// A Ref identifies a file's bytes.
type Ref struct {
	Size   int64  `json:"size"`
	Digest Digest `json:"sha256"`
}

// RefOf returns the Ref of data.
func RefOf(data []byte) Ref { return Ref{int64(len(data)), Of(data)} }

// A Hasher is a writer that works out the Ref of what it is given.
type Hasher struct {
	hash hash.Hash
	size int64
}

// NewHasher returns a Hasher that has seen no bytes.
func NewHasher() *Hasher { return &Hasher{hash: sha256.New()} }

func (h *Hasher) Write(p []byte) (int, error) {
	h.size += int64(len(p))
	return h.hash.Write(p)
}

// Ref identifies the bytes written so far.
func (h *Hasher) Ref() Ref { return Ref{h.size, Digest(h.hash.Sum(nil))} }

// Verify returns a fault.Mismatch unless the bytes written are the ones wanted.
func (h *Hasher) Verify(want Ref) error {
	switch got := h.Ref(); {
	case got.Size != want.Size:
		return fault.Mismatch.Errorf("got %d bytes, want %d", got.Size, want.Size)
	case got.Digest != want.Digest:
		return fault.Mismatch.Errorf("got SHA-256 %s, want %s", got.Digest, want.Digest)
	}
	return nil
}
