package publisher

import (
	"slices"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/release"
)

func TestYankingAgainForTheSameReasonIsAnotherDecision(t *testing.T) {
	yankedAt := func(second int64) *release.Index {
		yank := &release.Yank{Reason: "a wrong file", Time: time.Unix(second, 0)}
		return &release.Index{Releases: []release.Entry{{Name: "v1", Yank: yank}}}
	}
	if got := changedDecisions(yankedAt(1000), yankedAt(2000)); !slices.Equal(got, []string{"yank v1"}) {
		t.Errorf("got %q", got)
	}
	if got := changedDecisions(yankedAt(1000), yankedAt(1000)); len(got) > 0 {
		t.Errorf("the same yank gave %q", got)
	}
}
