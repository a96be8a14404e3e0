package check

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/ingeotec/acervo/internal/base/batch"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/stamp"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Folder is a Source of local files, each inspected when first asked for.
type Folder struct {
	*release.Folder
	// Cache, if set, spares reading files that have not changed.
	Cache *stamp.Cache[Inspection]
	// Inspected, if set, is told of each file as soon as it is inspected, from any goroutine.
	Inspected func(a release.Artifact, inspection Inspection, cached bool)

	formats     Formats
	inspections sync.Map // by path
	stamps      sync.Map // by path, as the file was before it was read
	spool       spool
}

// NewFolder makes scanned files a Source.
func NewFolder(scanned *release.Folder, formats Formats) *Folder {
	return &Folder{Folder: scanned, formats: formats}
}

// Formats implements Source.
func (f *Folder) Formats() Formats { return f.formats }

// Inspection implements Source.
func (f *Folder) Inspection(ctx context.Context, a release.Artifact) (Inspection, error) {
	return f.inspect(ctx, a, io.Discard)
}

// InspectAll inspects the files on every core, and gives each artifact its
// digest and facts. The bytes that it reads go to progress.
func (f *Folder) InspectAll(ctx context.Context, progress io.Writer) error {
	artifacts := f.Artifacts()
	largestFirst := make([]*release.Artifact, len(artifacts))
	for i := range artifacts {
		largestFirst[i] = &artifacts[i]
	}
	slices.SortFunc(largestFirst, func(a, b *release.Artifact) int { return cmp.Compare(b.Size, a.Size) })

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), MaxParallel))
	memory := semaphore.NewWeighted(memoryBudget)
	for _, a := range largestFirst {
		group.Go(func() error {
			need := f.memoryFor(*a)
			if err := memory.Acquire(ctx, need); err != nil {
				return err
			}
			defer memory.Release(need)
			inspection, err := f.inspect(ctx, *a, progress)
			a.Ref, a.Facts = inspection.Ref, inspection.Facts
			a.Origin = f.OriginOf(*a)
			return err
		})
	}
	return group.Wait()
}

// MaxParallel is how many files are read at once. It bounds memory on large
// machines, where the disk is the limit anyway.
const MaxParallel = 4

// memoryBudget makes the inspections of huge files take turns.
const memoryBudget = 64 << 20

func (f *Folder) memoryFor(a release.Artifact) int64 {
	estimate := f.formats.Of(f.Collection(), a.Cell).Memory
	if estimate == nil {
		return 0
	}
	return min(estimate(f.formats.Subject(f.Collection(), a)), memoryBudget)
}

func (f *Folder) inspect(ctx context.Context, a release.Artifact, progress io.Writer) (Inspection, error) {
	if known, ok := f.inspections.Load(a.Path); ok {
		return known.(Inspection), nil
	}
	info, err := os.Stat(a.Source)
	if err != nil {
		return Inspection{}, err
	}
	before, key := stamp.Of(info), f.formats.Subject(f.Collection(), a).Key()
	f.stamps.Store(a.Path, before)
	cache := f.cacheFor(a)
	inspection, ok := cache.Get(a.Source, before, key)
	if !ok {
		if inspection, err = Read(ctx, f, a, progress); err != nil {
			return Inspection{}, fmt.Errorf("%s: %w", a.Source, err)
		}
		if err := f.Unchanged(a); err != nil {
			return Inspection{}, err
		}
		cache.Put(a.Source, before, key, inspection)
	}
	f.inspections.Store(a.Path, inspection)
	if f.Inspected != nil {
		f.Inspected(a, inspection, ok)
	}
	return inspection, nil
}

// cacheFor returns nil for a small file among many, which is read as quickly as its entry would be written.
func (f *Folder) cacheFor(a release.Artifact) *stamp.Cache[Inspection] {
	if a.Size <= batch.Small && f.Collection().ShapeOf(a.Cell) != collection.OneFile {
		return nil
	}
	return f.Cache
}

// Unchanged returns a fault.Rejected if an inspected file has been written to
// since its folder was scanned.
func (f *Folder) Unchanged(a release.Artifact) error {
	value, _ := f.stamps.Load(a.Path)
	if before, _ := value.(stamp.Stamp); before.Size != a.Size || !before.Holds(a.Source) {
		return fault.Rejected.Errorf("%s: the file changed while it was read; wait until it is written, then run this again", a.Source)
	}
	return nil
}
