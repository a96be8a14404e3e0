package compare

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ingeotec/acervo/internal/research/compare/picture"
	"github.com/ingeotec/acervo/internal/testbed"
)

func TestAMapsColoursFollowTheDistances(t *testing.T) {
	m := must(LexicalMatrix(t.Context(), scan(testbed.Reference(t, "data/regional-spanish/voc"))))
	colours := picture.ColoursByDistance(m.Distance)
	difference := func(i, j int) float64 {
		channel := func(c int) float64 { return float64(colours[i][c]) - float64(colours[j][c]) }
		return math.Hypot(math.Hypot(channel(0), channel(1)), channel(2))
	}
	var distances, differences []float64
	for i := range m.Regions {
		for j := range i {
			distances = append(distances, math.Sqrt(m.Distance[i][j]))
			differences = append(differences, difference(i, j))
		}
	}
	correlation := stat.Correlation(distances, differences, nil)
	t.Logf("the correlation is %.3f", correlation)
	between := func(a, b string) float64 { return difference(slices.Index(m.Regions, a), slices.Index(m.Regions, b)) }
	if far, near := between("BR", "FR"), between("EC", "VE"); correlation < 0.9 || far < 2*near {
		t.Errorf("Brazil and France differ by %.0f, and Ecuador and Venezuela by %.0f", far, near)
	}
}
