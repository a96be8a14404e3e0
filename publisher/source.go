package publisher

import (
	"context"
	"encoding/json"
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

// Inspection reads the file again only if the catalog has no inspection of it under today's rules.
func (s *source) Inspection(ctx context.Context, a release.Artifact) (inspection check.Inspection, _ error) {
	subject := s.Formats().Subject(s.collection, a)
	cached, err := s.publisher.Catalog.Inspection(ctx, a.Digest, subject.Key())
	if errors.Is(err, fault.NotFound) {
		return s.reread(ctx, a, subject)
	}
	if err != nil {
		return inspection, err
	}
	err = json.Unmarshal(cached, &inspection)
	return inspection, err
}

// Inspections implements check.Batcher.
func (s *source) Inspections(ctx context.Context, artifacts []release.Artifact) ([]check.Inspection, error) {
	keys := make([]string, len(artifacts))
	for i, a := range artifacts {
		keys[i] = s.Formats().Subject(s.collection, a).Key()
	}
	cached, err := s.publisher.Catalog.Inspections(ctx, digestsOf(artifacts), keys)
	if err != nil {
		return nil, err
	}
	inspections := make([]check.Inspection, len(artifacts))
	for i, data := range cached {
		if data == nil {
			continue
		}
		if err := json.Unmarshal(data, &inspections[i]); err != nil {
			return nil, err
		}
	}
	return inspections, nil
}

func (s *source) reread(ctx context.Context, a release.Artifact, subject check.Subject) (check.Inspection, error) {
	p := s.publisher
	if err := p.rereads.Acquire(ctx, 1); err != nil {
		return check.Inspection{}, err
	}
	defer p.rereads.Release(1)
	inspection, err := check.Read(ctx, s, a, io.Discard)
	if err != nil {
		return inspection, err
	}
	if inspection.Ref != a.Ref {
		return inspection, errors.Join(fmt.Errorf("%s: %w", a.Path, ErrDamaged), p.Catalog.SetDamaged(ctx, a.Digest))
	}
	return inspection, p.cacheInspection(ctx, subject, inspection)
}

func (p *Publisher) cacheInspection(ctx context.Context, subject check.Subject, inspection check.Inspection) error {
	data, err := json.Marshal(inspection)
	if err != nil {
		return err
	}
	return p.Catalog.AddInspection(ctx, inspection.Digest, subject.Key(), data)
}
