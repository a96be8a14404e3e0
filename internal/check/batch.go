package check

import (
	"context"

	"github.com/ingeotec/acervo/internal/base/batch"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release"
)

// MaxBatch is how many inspections a Batcher is asked for at once.
const MaxBatch = 250

// A Batcher is a source for which each inspection costs a query or a request.
type Batcher interface {
	// Inspections returns one for each artifact, which is zero if it is not at hand.
	Inspections(ctx context.Context, artifacts []release.Artifact) ([]Inspection, error)
}

type inspecting interface {
	Inspection(ctx context.Context, a release.Artifact) (Inspection, error)
}

// Inspections returns those of many artifacts, in their order. A Batcher is asked for them in batches.
func Inspections(ctx context.Context, source inspecting, artifacts []release.Artifact) ([]Inspection, error) {
	inspections := make([]Inspection, len(artifacts))
	if batcher, ok := source.(Batcher); ok {
		batches := (len(artifacts) + MaxBatch - 1) / MaxBatch
		err := batch.Each(ctx, batches, MaxParallel, func(ctx context.Context, i int) error {
			start := i * MaxBatch
			some, err := batcher.Inspections(ctx, artifacts[start:min(start+MaxBatch, len(artifacts))])
			copy(inspections[start:], some)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	err := batch.Each(ctx, len(artifacts), MaxParallel, func(ctx context.Context, i int) (err error) {
		if inspections[i].Digest == (digest.Digest{}) {
			inspections[i], err = source.Inspection(ctx, artifacts[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return inspections, nil
}

// Prefetch is for a rule that is about to go through many items of a set. It gets
// the inspections of those that are kept from a release together, as Inspections does.
func Prefetch(ctx context.Context, items ...*Item) error {
	var kept []*Item
	var artifacts []release.Artifact
	for _, it := range items {
		if !it.Fresh && it.fetched == nil {
			kept = append(kept, it)
			artifacts = append(artifacts, it.Artifact)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	inspections, err := Inspections(ctx, kept[0].source, artifacts)
	for i := range inspections {
		kept[i].fetched = &inspections[i]
	}
	return err
}
