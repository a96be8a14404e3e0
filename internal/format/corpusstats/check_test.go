package corpusstats_test

import (
	"testing"

	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, corpusstats.Format, checktest.Texts{
		"corpus.json": `{"regions": {"GT": {"users": 1, "tweets": 20, "tokens": 300}}}`,
	})
}
