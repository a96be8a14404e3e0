package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/batch"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/release"
)

const (
	parallelFiles = 4 // large files, or batches of small ones
	parallelSmall = 4 // in one batch
)

// A fetching brings some of a release's artifacts into the folder.
type fetching struct {
	*puller
	release string
	total   *progress.Bar

	mu      sync.Mutex
	unsound []error // one for each file that no origin has sound
}

// fetchAll goes on past a file that no origin has sound, and stops when none can be reached.
func (p *puller) fetchAll(ctx context.Context, name string, artifacts []release.Artifact) error {
	f := &fetching{puller: p, release: name, total: p.Display.PackedBar("pulling", release.TotalSize(artifacts), p.origins.Transferred)}
	defer f.total.Done()
	alone, batches := batch.Split(artifacts, func(a release.Artifact) int64 { return a.Size })
	slices.SortFunc(alone, func(a, b release.Artifact) int { return cmp.Compare(b.Size, a.Size) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelFiles)
	for _, a := range alone {
		group.Go(func() error { return f.unlessUnsound(a, f.fetch(ctx, a)) })
	}
	for _, some := range batches {
		group.Go(func() error { return f.fetchBatch(ctx, some) })
	}
	err := group.Wait()
	return errors.Join(append(f.unsound, err)...)
}

// unlessUnsound returns the error of fetching a file if it must stop the pull, and otherwise notes it.
func (f *fetching) unlessUnsound(a release.Artifact, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fault.Mismatch), fault.Of(err) == fault.NotFound:
		f.mu.Lock()
		defer f.mu.Unlock()
		f.unsound = append(f.unsound, fault.Mismatch.Errorf("%s: no sound copy: %w", a.Path, err))
		return nil
	default:
		return fmt.Errorf("%s: %w; what was fetched is kept, so run this command again to go on", a.Path, err)
	}
}

func (f *fetching) fetch(ctx context.Context, a release.Artifact) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	bar := f.Display.Bar(path.Base(a.Path), a.Size)
	defer bar.Done()
	partial := f.folder.partial(a)
	return f.origins.Fetch(ctx, f.release, a.Path, a.Ref, min(durable.Held(partial), a.Size), func(offset int64, r io.Reader) error {
		bar.Set(0)
		return durable.Complete(partial, f.folder.path(a.Path), a.Ref, offset, r, io.MultiWriter(bar, f.total))
	})
}

// fetchBatch verifies small files in memory, and puts them in place together. Those that came are kept, whatever became of the rest.
func (f *fetching) fetchBatch(ctx context.Context, artifacts []release.Artifact) error {
	files := make([]durable.Small, len(artifacts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelSmall)
	for i, a := range artifacts {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			data, err := f.origins.FetchSmall(ctx, f.release, a.Path, a.Ref)
			if err == nil {
				files[i] = durable.Small{Temporary: f.folder.partial(a), Name: f.folder.path(a.Path), Data: data}
				f.total.Add(a.Size)
			}
			return f.unlessUnsound(a, err)
		})
	}
	err := group.Wait()
	came := slices.DeleteFunc(files, func(file durable.Small) bool { return file.Name == "" })
	return errors.Join(err, durable.WriteAll(came))
}
