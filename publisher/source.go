package publisher

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Source returns the view of stored artifacts that checks and comparisons read.
func (p *Publisher) Source(c *collection.Collection, artifacts []release.Artifact) check.Source {
	return &source{p, c, artifacts}
}

// published returns the view of a release, less the artifacts that are withdrawn.
func (p *Publisher) published(ctx context.Context, m *release.Manifest) (*publishedSource, error) {
	x, err := p.Catalog.Index(ctx, m.Collection)
	if err != nil {
		return nil, err
	}
	artifacts := slices.DeleteFunc(slices.Clone(m.Artifacts), func(a release.Artifact) bool {
		_, withdrawn := x.Withdrawn(a.Digest)
		return withdrawn
	})
	return &publishedSource{source{p, m.Definition, artifacts}, m}, nil
}

type publishedSource struct {
	source
	manifest *release.Manifest
}

func (s *publishedSource) Recorded() *release.Manifest { return s.manifest }

type source struct {
	publisher  *Publisher
	collection *collection.Collection
	artifacts  []release.Artifact
}

func (s *source) Collection() *collection.Collection { return s.collection }
func (s *source) Formats() check.Formats             { return s.publisher.Formats }
func (s *source) Artifacts() []release.Artifact      { return s.artifacts }

func (s *source) Open(ctx context.Context, a release.Artifact) (release.File, error) {
	file, err := s.publisher.Open(ctx, a.Ref)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.Path, err)
	}
	return file, nil
}

// rereads bounds the memory of inspections that the catalog lacks, as it does
// after an upgrade that changes the checks.
var rereads = make(chan struct{}, 2)

func (s *source) Inspection(ctx context.Context, a release.Artifact) (check.Inspection, error) {
	catalog, subject := s.publisher.Catalog, s.Formats().Subject(s.collection, a)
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
		return inspection, err
	}
	if inspection.Ref != a.Ref {
		return inspection, errors.Join(fmt.Errorf("%s: %w", a.Path, ErrDamaged), catalog.SetDamaged(ctx, a.Digest))
	}
	return inspection, catalog.AddInspection(ctx, subject, inspection)
}
