package corpusstats

import (
	"cmp"
	"context"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// Of reads a folder's or release's corpus.json, or returns nil if it has none.
func Of(ctx context.Context, source release.Source) (*Stats, error) {
	artifacts := release.OfFormat(source, Name)
	if len(artifacts) == 0 {
		return nil, nil
	}
	a := artifacts[0]
	file, err := source.Open(ctx, a)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stats, err := Read(file)
	if err != nil {
		return nil, fault.Rejected.Errorf("%s: %w", cmp.Or(a.Source, a.Path), err)
	}
	return stats, nil
}
