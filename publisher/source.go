package publisher

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Source returns the view of stored artifacts that checks and comparisons read.
func (p *Publisher) Source(c *collection.Collection, artifacts []release.Artifact) check.Source {
	return &source{p, c, artifacts}
}

type source struct {
	publisher  *Publisher
	collection *collection.Collection
	artifacts  []release.Artifact
}

func (s *source) Collection() *collection.Collection { return s.collection }
func (s *source) Artifacts() []release.Artifact      { return s.artifacts }

func (s *source) Open(ctx context.Context, a release.Artifact) (release.File, error) {
	return s.publisher.Store.Open(ctx, a.Digest)
}

// rereads bounds the memory of inspections that the catalog lacks, as it does
// after an upgrade that changes the checks.
var rereads = make(chan struct{}, 2)

func (s *source) Inspection(ctx context.Context, a release.Artifact) (check.Inspection, error) {
	catalog, subject := s.publisher.Catalog, check.SubjectOf(s.collection, a)
	inspection, err := catalog.Inspection(ctx, a.Digest, subject)
	if !errors.Is(err, fault.NotFound) {
		return inspection, err
	}
	select {
	case rereads <- struct{}{}:
		defer func() { <-rereads }()
	case <-ctx.Done():
		return inspection, ctx.Err()
	}
	if inspection, err = check.Read(ctx, s, a, io.Discard); err != nil {
		return inspection, fmt.Errorf("%s: %w", a.Path, err)
	}
	if inspection.Ref != a.Ref {
		return inspection, fault.Unavailable.Errorf("%s: the stored bytes are damaged; run `acervo scrub --deep`", a.Path)
	}
	return inspection, catalog.AddInspection(ctx, subject, inspection)
}
