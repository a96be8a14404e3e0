package release

import (
	"slices"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// IndexFile names a collection's index, which lies beside its releases.
const IndexFile = "index.json"

// CandidatesFile names the index that also lists the candidates. Only a daemon has it, for the holders of a token.
const CandidatesFile = "candidates.json"

// PrivateIndexFormat is the format of a private collection's index. A program
// that knows only format 1 must refuse it, or its restore would make the collection public.
const PrivateIndexFormat = 2

// MaxIndexSize is lower than a release's limit, since an index is read before anything vouches for its source.
const MaxIndexSize = 64 << 20

// Latest is the alias that moves with each publish.
const Latest = "latest"

// An Index holds what can change about a collection's releases. Each change
// writes and signs it anew, with a higher sequence number.
type Index struct {
	Format      int               `json:"format"`
	Collection  string            `json:"collection"`
	Private     bool              `json:"private,omitempty"`
	Sequence    int64             `json:"sequence"`
	Updated     time.Time         `json:"updated"`
	Releases    []Entry           `json:"releases"` // oldest first
	Aliases     map[string]string `json:"aliases"`
	Withdrawals Withdrawals       `json:"withdrawals"`
	Keys        []Key             `json:"keys"` // oldest first; the last one signs
}

// An Entry is a release as the index lists it.
type Entry struct {
	Name      string        `json:"name"`
	Published time.Time     `json:"published"`
	Artifacts int           `json:"artifacts"`
	Size      int64         `json:"size"`
	Sums      digest.Digest `json:"sha256sums"` // of its SHA256SUMS, which covers the rest
	Yank      *Yank         `json:"yank,omitempty"`
	DOI       string        `json:"doi,omitempty"`
	Candidate bool          `json:"candidate,omitempty"` // never in an IndexFile
}

// A Yank advises against a release, whose links keep working.
type Yank struct {
	Reason string    `json:"reason"`
	Time   time.Time `json:"time"`
}

// A Key is a public key that has signed for the collection. Each but the first
// is endorsed by the one before it.
type Key struct {
	Public      string    `json:"public"` // as minisign -P takes it
	Since       time.Time `json:"since"`
	Endorsement string    `json:"endorsement,omitempty"`
}

// ParseIndex reads an index. It does not check its signature.
func ParseIndex(data []byte) (*Index, error) {
	x := new(Index)
	return x, parseVersioned(IndexFile, data, x, &x.Format, PrivateIndexFormat)
}

// Resolve finds a release by its name or an alias.
func (x *Index) Resolve(name string) (Entry, error) {
	if target, ok := x.Aliases[name]; ok {
		name = target
	}
	if i := slices.IndexFunc(x.Releases, func(e Entry) bool { return e.Name == name }); i >= 0 {
		return x.Releases[i], nil
	}
	return Entry{}, Unknown(x.Collection, name)
}

// WithoutCandidates returns the index with only the releases that are published.
func (x *Index) WithoutCandidates() *Index {
	published := *x
	published.Releases = slices.DeleteFunc(slices.Clone(x.Releases), func(e Entry) bool { return e.Candidate })
	return &published
}

// Unknown is the fault.NotFound for a name that is no release or alias.
func Unknown(collection, name string) error {
	return fault.NotFound.Errorf("%s has no release or alias %.80q; `acervo releases` lists them", collection, name)
}

// AliasesOf lists, in order, the aliases of a release.
func (x *Index) AliasesOf(release string) []string {
	aliases := []string{}
	for alias, target := range x.Aliases {
		if target == release {
			aliases = append(aliases, alias)
		}
	}
	slices.Sort(aliases)
	return aliases
}

// Withdrawn finds the withdrawal of some bytes.
func (x *Index) Withdrawn(d digest.Digest) (Withdrawal, bool) { return x.Withdrawals.Find(d) }

// PublicKeys lists the keys that have signed for the collection, oldest first.
func (x *Index) PublicKeys() (keys []string) {
	for _, key := range x.Keys {
		keys = append(keys, key.Public)
	}
	return keys
}

// Available returns a fault.Gone if the bytes of the file at path were withdrawn.
func (x *Index) Available(path string, d digest.Digest) error {
	if w, ok := x.Withdrawn(d); ok {
		return fault.Gone.Errorf("%s was withdrawn on %s: %s", path, w.Time.Format(time.DateOnly), w.Reason)
	}
	return nil
}

// Key returns the public key that signed the index.
func (x *Index) Key() string { return x.Keys[len(x.Keys)-1].Public }
