package checktest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
)

// MadeUpIDs returns tweet IDs that depend only on the seed.
func MadeUpIDs(seed uint64, count int) (ids []int64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range count {
		ids = append(ids, (95e16+random.Int64N(1e17))&^0xfff+max(random.Int64N(10)-5, 0))
	}
	return ids
}

// IDList writes IDs as a table.
func IDList(ids []int64) string {
	var text strings.Builder
	_ = sample.Write(&text, slices.Values(ids))
	return text.String()
}

// VocabularyText writes a vocabulary of so many documents, from rows such as "token occurrences documents".
func VocabularyText(documents int64, rows ...string) string {
	entries := make([]vocabulary.Entry, len(rows))
	for i, row := range rows {
		e := &entries[i]
		_, _ = fmt.Sscan(row, &e.Token, &e.Occurrences, &e.Documents, &e.Regions)
		e.Weight = vocabulary.Weight(documents, e.Documents)
	}
	var text strings.Builder
	_ = vocabulary.Write(&text, slices.Values(entries), entries[0].Regions != "")
	return text.String()
}
