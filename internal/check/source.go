package check

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Source is a release.Source whose artifacts can be inspected.
type Source interface {
	release.Source
	// Formats returns the table by which they are.
	Formats() Formats
	// Inspection returns an artifact's inspection, from a cache where there is one.
	Inspection(ctx context.Context, a release.Artifact) (Inspection, error)
}

// WithFacts lists a source's artifacts of one format, and inspects those that lack their facts.
func WithFacts(ctx context.Context, source Source, format collection.Format) ([]release.Artifact, error) {
	artifacts := release.OfFormat(source, format)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(MaxParallel)
	for i, a := range artifacts {
		if a.Facts != nil {
			continue
		}
		group.Go(func() error {
			inspection, err := source.Inspection(ctx, a)
			artifacts[i].Facts = inspection.Facts
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return artifacts, nil
}
