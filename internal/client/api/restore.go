package api

import (
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// A RestoreDraft starts to bring back one of the releases that an index lists.
type RestoreDraft struct {
	signing.IndexFiles
	Release string            `json:"release"`
	Files   map[string][]byte `json:"files"` // the four that acervo adds, by path
}

// A Restore makes releases of the drafts, one for each of the index's, in its order.
// A release that the daemon has already has "".
type Restore struct {
	signing.IndexFiles
	Drafts []string `json:"drafts"`
}

// Restored is what became of a collection's index.
type Restored struct {
	Already   bool        `json:"already"` // the daemon had all that the index says
	Sequence  int64       `json:"sequence"`
	Key       string      `json:"key"`       // the public key that signs it now
	PinsHold  bool        `json:"pins_hold"` // whether that key is, or follows from, the one that signed the mirror's
	Forbidden []Forbidden `json:"forbidden,omitempty"`
}

// Forbidden is a restored file that could not be published today. Bytes that releases share are listed once.
type Forbidden struct {
	Release string          `json:"release"`
	Finding release.Finding `json:"finding"`
}
