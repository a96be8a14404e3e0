package release

import (
	"encoding/json"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
)

func TestWithdrawalsAreFoundWhateverOrderAnIndexHasThemIn(t *testing.T) {
	var written []Withdrawal
	for i := range byte(50) {
		written = append(written, Withdrawal{Digest: digest.Of([]byte{i})})
	}
	data, err := json.Marshal(Index{Format: 1, Withdrawals: written})
	if err != nil {
		t.Fatal(err)
	}
	x, err := ParseIndex(data)
	if err != nil {
		t.Fatal(err)
	}
	for i := range byte(100) {
		if _, found := x.Withdrawn(digest.Of([]byte{i})); found != (i < 50) {
			t.Errorf("file %d: found is %v", i, found)
		}
	}
}
