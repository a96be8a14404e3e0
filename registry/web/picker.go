package web

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

// A Group is a set of boxes to tick.
type Group struct {
	Legend string
	Field  string // its name in the query
	Boxes  []Box
}

// A Box is one choice.
type Box struct {
	Value, Label string
	Ticked       bool
}

func (g *Group) add(value, label string, ticked []string) {
	box := Box{value, label, slices.ContainsFunc(ticked, func(t string) bool { return strings.EqualFold(t, value) })}
	if !slices.Contains(g.Boxes, box) {
		g.Boxes = append(g.Boxes, box)
	}
}

// Groups lists the regions, kinds and variants that the release offers files of.
func (r Release) Groups() []Group {
	hasRegion, hasKind, hasVariant := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, a := range r.Offered() {
		hasRegion[a.Region], hasKind[a.Kind], hasVariant[a.Variant] = true, true, true
	}

	regions := Group{Legend: r.Language.Say("Regions"), Field: "region"}
	for _, region := range byRegionName(r.Published, r.Definition.Regions, regionCode) {
		if hasRegion[region.Code] {
			regions.add(region.Code, r.RegionName(region.Code), r.Filter.Regions)
		}
	}
	kinds := Group{Legend: r.Language.Say("Kinds"), Field: "kind"}
	variants := Group{Legend: r.Language.Say("Dimensions"), Field: "dim"}
	for _, kind := range r.Definition.Kinds {
		if hasKind[kind.Name] {
			kinds.add(kind.Name, r.KindText(kind.Name).Title, r.Filter.Kinds)
		}
		for _, variant := range kind.Variants {
			if hasVariant[variant.Name] && r.Definition.ColumnOf(kind, variant) != "" {
				variants.add(variant.Name, variant.Name, r.Filter.Variants)
			}
		}
	}
	if !r.variantsAreDimensions(variants.Boxes) {
		variants.Legend = r.Language.Say("Variants")
	}
	return slices.DeleteFunc([]Group{regions, kinds, variants}, func(g Group) bool { return len(g.Boxes) == 0 })
}

// variantsAreDimensions tells 300 and 32 from train and test, and from 2019 and 2020.
func (r Release) variantsAreDimensions(boxes []Box) bool {
	for _, box := range boxes {
		hasThatMany := func(a release.Artifact) bool {
			return a.Variant == box.Value && strconv.Itoa(release.FactsAs[fasttext.Facts](a.Facts).Dim) == box.Value
		}
		if !slices.ContainsFunc(r.Artifacts, hasThatMany) {
			return false
		}
	}
	return true
}

// A Selection is what the ticked boxes come to.
type Selection struct {
	Files    int
	Size     int64
	LeftOut  int // withdrawn files
	Commands []render.Snippet
}

// Selection picks the files as `acervo pull` would.
func (r Release) Selection() (s Selection) {
	picked, err := r.Filter.Select(r.Manifest)
	if err != nil {
		return s
	}
	for _, a := range picked {
		if r.Withdrawal(a) != nil {
			s.LeftOut++
			continue
		}
		s.Files++
		s.Size += a.Size
	}
	s.Commands = r.Fetches(picked, r.Filter.Flags())
	return s
}
