package release

import (
	"slices"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// Lacks describes a release or a withdrawal that the other index has and this
// one does not, or returns "". Neither is ever taken out of a collection's history.
func (x *Index) Lacks(other *Index) string {
	known := make(map[digest.Digest]bool, len(x.Releases))
	for _, entry := range x.Releases {
		known[entry.Sums] = true
	}
	for _, entry := range other.Releases {
		if !known[entry.Sums] {
			return "a release " + entry.Name
		}
	}
	for _, w := range other.Withdrawals {
		if _, ok := x.Withdrawn(w.Digest); !ok {
			return "a withdrawal of " + w.Digest.Short()
		}
	}
	return ""
}

// Overrules reports whether the index takes back something that an earlier one
// offers: it withdraws a file, yanks a release or retires the key. That must not wait behind an upload.
func (x *Index) Overrules(earlier *Index) bool {
	if len(x.Withdrawals) > len(earlier.Withdrawals) || len(x.Keys) > len(earlier.Keys) {
		return true
	}
	yanked := map[string]bool{}
	for _, entry := range x.Releases {
		yanked[entry.Name] = entry.Yank != nil
	}
	return slices.ContainsFunc(earlier.Releases, func(e Entry) bool { return e.Yank == nil && yanked[e.Name] })
}
