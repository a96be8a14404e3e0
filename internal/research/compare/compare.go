// Package compare says how the regions of a folder or release differ: by their
// vocabularies, by their word vectors, and word by word.
//
// The region ALL pools the others, so no comparison counts it.
package compare

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Choices are what can be asked of a source.
type Choices struct {
	Regions []string // that have a vocabulary
	Dims    []int    // of the word vectors; the first is the default
	Dim     int      // the chosen one
	Clouds  []string // the regions that have word vectors of Dim
}

// ChoicesIn lists a source's choices, given a dimension or 0 for the default.
func ChoicesIn(source release.Source, dim int) Choices {
	artifacts, _ := vocabularies(source, 0)
	choices := Choices{Regions: codesOf(artifacts), Dims: dimsOf(source), Dim: dim}
	if m, err := modelsOf(source, dim); err == nil {
		choices.Dim, choices.Clouds = m.dim, codesOf(m.all)
	}
	return choices
}

// byRegion returns the first artifact of each region, in the collection's order.
func byRegion(c *collection.Collection, artifacts []release.Artifact) (chosen []release.Artifact) {
	for _, region := range c.Regions {
		if i := slices.IndexFunc(artifacts, func(a release.Artifact) bool { return a.Region == region.Code }); i >= 0 {
			chosen = append(chosen, artifacts[i])
		}
	}
	return chosen
}

func withoutAll(artifacts []release.Artifact) []release.Artifact {
	return slices.DeleteFunc(slices.Clone(artifacts), func(a release.Artifact) bool { return a.Region == collection.All })
}

func codesOf(artifacts []release.Artifact) (codes []string) {
	for _, a := range artifacts {
		codes = append(codes, a.Region)
	}
	return codes
}

// notCompared lists the regions of a collection that a comparison had no file of.
func notCompared(c *collection.Collection, compared []string) (codes []string) {
	for _, region := range c.Regions {
		if region.Code != collection.All && !slices.Contains(compared, region.Code) {
			codes = append(codes, region.Code)
		}
	}
	return codes
}

// pick finds a region's artifact by a code that a person typed.
func pick(artifacts []release.Artifact, code, what string) (release.Artifact, error) {
	for _, a := range artifacts {
		if strings.EqualFold(a.Region, code) {
			return a, nil
		}
	}
	return release.Artifact{}, fault.NotFound.Errorf("no %s of the region %.40q to compare; choose from %s", what, code, strings.Join(codesOf(artifacts), ", "))
}

func tooFew(what string, need, have int) error {
	return fault.Invalid.Errorf("this needs %s of at least %s besides %s, and there %s %d; name a folder or release with more",
		what, english.Plural(need, "region", ""), collection.All, english.PluralWord(have, "is", "are"), have)
}

// inParallel calls do with the index of each artifact, on every core, the largest first.
func inParallel(ctx context.Context, artifacts []release.Artifact, do func(ctx context.Context, i int) error) error {
	order := make([]int, len(artifacts))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(artifacts[j].Size, artifacts[i].Size) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, i := range order {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}
