package compare

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/base/stamp"
	"github.com/ingeotec/acervo/internal/release"
)

// A Folder compares local word vectors. That takes minutes, so it shows its
// progress on a terminal, and remembers matrices and clouds in the user's cache.
type Folder struct {
	Source   release.Source
	Progress io.Writer
}

// SemanticMatrix compares the regions by which words their models put next to
// which. Here and below, dim 0 is the default dimension.
func (f Folder) SemanticMatrix(ctx context.Context, dim int) (*Matrix, error) {
	m, err := comparableModels(f.Source, dim)
	if err != nil {
		return nil, err
	}
	matrix, err := remembered(f.Source, Study{Method: Semantic, Dim: dim}, func() (*Matrix, error) {
		defer f.showProgress(m, m.regions...)()
		return m.semanticMatrix(ctx)
	})
	if err != nil {
		return nil, err
	}
	return matrix.in(f.Source), nil
}

// CloudOf projects a region's model. The region may be ALL.
func (f Folder) CloudOf(ctx context.Context, region string, dim int) (*Cloud, error) {
	m, a, err := modelOf(f.Source, region, dim)
	if err != nil {
		return nil, err
	}
	return remembered(f.Source, Study{Clouds, dim, region}, func() (*Cloud, error) {
		defer f.showProgress(m, a)()
		return m.cloud(ctx, a)
	})
}

// WordOf looks a word up in every vocabulary and model that there is.
func (f Folder) WordOf(ctx context.Context, query string, dim int) (*Word, error) {
	artifacts, _ := vocabularies(f.Source, 0)
	t, err := tallyOf(ctx, f.Source, artifacts, SpellingsOf(query).Tokens)
	if err != nil {
		return nil, err
	}
	return t.word(f.Source, query, dim, func(m *models, token string) ([][]Neighbour, error) {
		defer f.showProgress(m, m.regions...)()
		return m.neighboursByRegion(ctx, token)
	})
}

// remembered returns what compute gave, for as long as none of the study's
// files changes. It goes by their stamps, as hashing them would take long too.
func remembered[T Result](source release.Source, study Study, compute func() (T, error)) (result T, err error) {
	plan, err := study.Plan(source)
	if err != nil {
		return result, err
	}
	// The cache keeps nothing whose file changed so recently that a further write
	// could leave the same stamp. It checks one stamp, so it is given the latest.
	key, name, latest := plan.Key().String(), "", stamp.Stamp{}
	for _, a := range plan.Inputs {
		info, err := os.Stat(a.Source)
		if err != nil {
			return result, err
		}
		s := stamp.Of(info)
		key += fmt.Sprint(" ", s.Size, s.Modified, s.Changed, s.Inode)
		if s.Changed >= latest.Changed {
			latest = s
		}
		name = cmp.Or(name, fmt.Sprint(a.Source, plan.Study))
	}
	cache := stamp.NewCache[T]("comparisons")
	if known, ok := cache.Get(name, latest, key); ok {
		return known, nil
	}
	if result, err = compute(); err == nil {
		cache.Put(name, latest, key, result)
	}
	return result, err
}

// showProgress shows a bar until done is called. Every region's model is read once
// for the shared tokens, and some again for their vectors.
func (f Folder) showProgress(m *models, again ...release.Artifact) (done func()) {
	display := progress.New(f.Progress)
	bar := display.Bar("comparing", release.TotalSize(m.regions)+release.TotalSize(again))
	m.meter = bar
	return func() {
		bar.Done()
		display.Close()
	}
}
