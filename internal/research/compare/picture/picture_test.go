package picture

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ingeotec/acervo/internal/release/collection"
)

func TestSeriatePutsPointsOfALineInOrder(t *testing.T) {
	places := []float64{7, 0, 30, 1, 26, 3, 12}
	distance := make([][]float64, len(places))
	for i, a := range places {
		for _, b := range places {
			distance[i] = append(distance[i], math.Abs(a-b))
		}
	}
	order := seriate(distance)
	if ways := bothWays([]int{1, 3, 5, 0, 6, 4, 2}); !slices.Equal(order, ways[0]) && !slices.Equal(order, ways[1]) {
		t.Errorf("got %v", order)
	}
}

func TestTicksAreRound(t *testing.T) {
	for span, want := range map[[2]float64]string{
		{0.003, 0.21}: "[0.005 0.01 0.02 0.05 0.1 0.2]",
		{0.61, 0.93}:  "[0.65 0.7 0.75 0.8 0.85 0.9]",
		{0.4, 0.4}:    "[0.4]",
	} {
		if got := fmt.Sprintf("%.4g", ticks(span[0], span[1])); got != want {
			t.Errorf("%v: got %s, want %s", span, got, want)
		}
	}
}

func TestEveryBuiltInCountryHasAnOutlineThatHoldsItsLabel(t *testing.T) {
	c, err := collection.BuiltIn(collection.Default)
	if err != nil {
		t.Fatal(err)
	}
	for _, region := range c.Regions {
		i := slices.IndexFunc(world(), func(c country) bool { return regionOf(c, []Region{{Outline: region.ISONumeric}}) == 0 })
		if onMap := i >= 0 && world()[i].rings[0].holds(world()[i].rings[0].heart()); onMap == (region.Code == collection.All) {
			t.Errorf("%s: on the map is %v", region.Code, onMap)
		}
	}
}

func TestLabelsOfCrowdedMarksDoNotOverlap(t *testing.T) {
	s := sheet{frame: box{max: point{400, 400}}, reach: 200}
	var labels []box
	for i := range 26 {
		label, _ := s.place(point{200 + float64(i), 200}, 7, "Guatemala")
		if slices.ContainsFunc(labels, label.overlaps) || !s.frame.holds(label) {
			t.Fatalf("label %d is at %v", i, label)
		}
		labels = append(labels, label)
		s.taken = labels
	}
}
