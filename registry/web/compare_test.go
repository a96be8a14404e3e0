package web

import (
	"testing"

	"github.com/ingeotec/acervo/internal/research/compare"
)

func TestEveryReasonHasItsSpanish(t *testing.T) {
	for _, reason := range compare.Reasons {
		if spanish()[string(reason)] == "" {
			t.Errorf("%q has no Spanish", reason)
		}
	}
}
