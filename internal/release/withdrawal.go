package release

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// A Withdrawal records bytes that were taken out of every release.
type Withdrawal struct {
	Digest digest.Digest `json:"sha256"`
	Reason string        `json:"reason"`
	Time   time.Time     `json:"time"`
}

// Withdrawals are in the order of their digests, so that one is quickly found among those of a large cell.
type Withdrawals []Withdrawal

// Find returns the withdrawal of some bytes.
func (list Withdrawals) Find(d digest.Digest) (Withdrawal, bool) {
	i, ok := slices.BinarySearchFunc(list, Withdrawal{Digest: d}, compareWithdrawals)
	if !ok {
		return Withdrawal{}, false
	}
	return list[i], true
}

// UnmarshalJSON takes a list in any order.
func (list *Withdrawals) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, (*[]Withdrawal)(list))
	slices.SortFunc(*list, compareWithdrawals)
	return err
}

func compareWithdrawals(a, b Withdrawal) int { return bytes.Compare(a.Digest[:], b.Digest[:]) }

// Digests lists those of some artifacts, each once.
func Digests(artifacts []Artifact) []digest.Digest {
	var digests []digest.Digest
	seen := make(map[digest.Digest]bool, len(artifacts))
	for _, a := range artifacts {
		if !seen[a.Digest] {
			seen[a.Digest] = true
			digests = append(digests, a.Digest)
		}
	}
	return digests
}
