package check

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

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
	// That goroutine inspects no other file until it returns.
	Inspected func(ctx context.Context, a release.Artifact, inspection Inspection, cached bool)

	formats  Formats
	readings []atomic.Pointer[reading] // in the order of the artifacts; nil until one is inspected
	spool    spool
}

// A reading is a file's inspection, and how the file stood before it was read.
type reading struct {
	Inspection
	before stamp.Stamp
}

// NewFolder makes scanned files a Source.
func NewFolder(scanned *release.Folder, formats Formats) *Folder {
	return &Folder{Folder: scanned, formats: formats, readings: make([]atomic.Pointer[reading], len(scanned.Artifacts()))}
}

// Formats implements Source.
func (f *Folder) Formats() Formats { return f.formats }

// Inspection implements Source.
func (f *Folder) Inspection(ctx context.Context, a release.Artifact) (Inspection, error) {
	i, ok := release.Position(f.Artifacts(), a.Path)
	if !ok {
		return Inspection{}, fault.NotFound.Errorf("the folder has no %s", a.Path)
	}
	return f.inspect(ctx, i, io.Discard)
}

// InspectAll inspects the files on every core, and gives each artifact its
// digest and facts. The bytes that it reads go to progress.
func (f *Folder) InspectAll(ctx context.Context, progress io.Writer) error {
	artifacts := f.Artifacts()
	largestFirst := make([]int, len(artifacts))
	for i := range artifacts {
		largestFirst[i] = i
	}
	slices.SortFunc(largestFirst, func(i, j int) int { return cmp.Compare(artifacts[j].Size, artifacts[i].Size) })

	memory := semaphore.NewWeighted(memoryBudget)
	return batch.Each(ctx, len(artifacts), min(runtime.GOMAXPROCS(0), MaxParallel), func(ctx context.Context, turn int) error {
		i := largestFirst[turn]
		a := &artifacts[i]
		need := f.memoryFor(*a)
		if err := memory.Acquire(ctx, need); err != nil {
			return err
		}
		defer memory.Release(need)
		inspection, err := f.inspect(ctx, i, progress)
		a.Ref, a.Facts = inspection.Ref, inspection.Facts
		a.Origin = f.OriginOf(*a)
		return err
	})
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

// inspect returns the inspection of the ith artifact.
func (f *Folder) inspect(ctx context.Context, i int, progress io.Writer) (Inspection, error) {
	if known := f.readings[i].Load(); known != nil {
		return known.Inspection, nil
	}
	a := f.Artifacts()[i]
	info, err := os.Stat(a.Source)
	if err != nil {
		return Inspection{}, err
	}
	before := stamp.Of(info)
	cache, key := f.cacheFor(a)
	inspection, cached := cache.Get(a.Source, before, key)
	if !cached {
		if inspection, err = Read(ctx, f, a, progress); err != nil {
			return Inspection{}, fmt.Errorf("%s: %w", a.Source, err)
		}
		if err := unchangedSince(before, a); err != nil {
			return Inspection{}, err
		}
		cache.Put(a.Source, before, key, inspection)
	}
	f.readings[i].Store(&reading{inspection, before})
	if f.Inspected != nil {
		f.Inspected(ctx, a, inspection, cached)
	}
	return inspection, nil
}

// cacheFor returns a file's cache and its key there. It returns none for
// a small file among many, which is read as quickly as its entry would be written.
func (f *Folder) cacheFor(a release.Artifact) (_ *stamp.Cache[Inspection], key string) {
	if a.Size <= batch.Small && f.Collection().ShapeOf(a.Cell) != collection.OneFile {
		return nil, ""
	}
	return f.Cache, f.formats.Subject(f.Collection(), a).Key()
}

// Unchanged returns a fault.Rejected if an inspected file has been written to
// since its folder was scanned.
func (f *Folder) Unchanged(a release.Artifact) error {
	var before stamp.Stamp
	if i, ok := release.Position(f.Artifacts(), a.Path); ok {
		if known := f.readings[i].Load(); known != nil {
			before = known.before
		}
	}
	return unchangedSince(before, a)
}

func unchangedSince(before stamp.Stamp, a release.Artifact) error {
	if before.Size != a.Size || !before.Holds(a.Source) {
		return fault.Rejected.Errorf("%s: the file changed while it was read; wait until it is written, then run this again", a.Source)
	}
	return nil
}
