package registry

import (
	"slices"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/sync"
	"github.com/ingeotec/acervo/sync/huggingface"
)

// datasetsBeside returns the mirror in dataset repos that goes with one in model repos.
// The Hub's clients load tables only from the one type, and models only from the other.
func datasetsBeside(models sync.Named) (sync.Named, bool) {
	onHub, ok := models.Mirror.(*huggingface.Mirror)
	if !ok || onHub.Datasets() == nil {
		return sync.Named{}, false
	}
	datasets := models // with its other settings
	datasets.Name += "-datasets"
	datasets.Mirror = onHub.Datasets()
	datasets.Suits = hasTables
	return datasets, true
}

func hasTables(c *collection.Collection) bool {
	return hasFormat(c, func(f *check.Format) bool { return f.Table })
}

func needsModelRepo(c *collection.Collection) bool {
	return !hasTables(c) || hasFormat(c, (*check.Format).IsModel)
}

func hasFormat(c *collection.Collection, wanted func(*check.Format) bool) bool {
	formats := format.All()
	return slices.ContainsFunc(c.Kinds, func(kind collection.Kind) bool { return wanted(formats.Get(kind.Format)) })
}
