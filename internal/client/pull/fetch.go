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
	"github.com/ingeotec/acervo/internal/base/words"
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

	mu          sync.Mutex
	unsound     []error // one for each file that no origin has sound
	unavailable []error // one for each file that origins which are up do not give
}

// fetchAll goes on past a file that no origin has sound or will give, and stops when none can be reached.
func (p *puller) fetchAll(ctx context.Context, name string, artifacts []release.Artifact) error {
	f := &fetching{puller: p, release: name, total: p.Display.PackedBar("pulling", release.TotalSize(artifacts), p.origins.Transferred)}
	defer f.total.Done()
	alone, batches := batch.Split(artifacts, func(a release.Artifact) int64 { return a.Size })
	slices.SortFunc(alone, func(a, b release.Artifact) int { return cmp.Compare(b.Size, a.Size) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelFiles)
	for _, a := range alone {
		group.Go(func() error { return f.note(ctx, a, f.fetch(ctx, a)) })
	}
	for _, some := range batches {
		group.Go(func() error { return f.fetchBatch(ctx, some) })
	}
	err := group.Wait()
	if err == nil && len(f.unavailable) > 0 {
		err = fault.Unavailable.Errorf("%s could not be had; the rest is kept, so run this command again later, or add a mirror with --from",
			words.Count(len(f.unavailable), "file"))
	}
	return errors.Join(slices.Concat(f.unsound, f.unavailable, []error{err})...)
}

// note records why a file did not come, and returns an error if that must stop the others.
func (f *fetching) note(ctx context.Context, a release.Artifact, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fault.Mismatch), fault.Of(err) == fault.NotFound:
		f.mu.Lock()
		defer f.mu.Unlock()
		f.unsound = append(f.unsound, fault.Mismatch.Errorf("%s: no sound copy: %w", a.Path, err))
		return nil
	case errors.Is(err, fault.Unavailable) && f.origins.Reachable(ctx):
		// The pull fails now in any case, and a store may have lost thousands of files.
		f.origins.StopRetrying()
		f.mu.Lock()
		defer f.mu.Unlock()
		f.unavailable = append(f.unavailable, fmt.Errorf("%s: %w", a.Path, err))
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
	err := batch.Each(ctx, len(artifacts), parallelSmall, func(ctx context.Context, i int) error {
		a := artifacts[i]
		data, err := f.origins.FetchSmall(ctx, f.release, a.Path, a.Ref)
		if err == nil {
			files[i] = durable.Small{Temporary: f.folder.partial(a), Name: f.folder.path(a.Path), Data: data}
			f.total.Add(a.Size)
		}
		return f.note(ctx, a, err)
	})
	came := slices.DeleteFunc(files, func(file durable.Small) bool { return file.Name == "" })
	return errors.Join(err, durable.WriteAll(came))
}
