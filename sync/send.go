package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	stdsync "sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/batch"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/release"
)

func toSend(r catalog.Replica) bool     { return !r.State.Sound() && !r.Withdrawn }
func sound(r catalog.Replica) bool      { return r.State.Sound() && !r.Withdrawn }
func isManifest(r catalog.Replica) bool { return r.Path == release.ManifestFile }

func hasOtherSums(r catalog.Replica) bool {
	return r.Path == release.SumsFile && r.State == catalog.Damaged
}

// sendRelease sends what the mirror lacks of a release, and reports whether readers
// can see the release. When sending finds a blob damaged, it repairs the blob and starts over.
func (p *pass) sendRelease(ctx context.Context, name string) (visible bool, _ error) {
	foundDamaged := map[digest.Digest]bool{}
	for {
		replicas, err := p.Catalog.Replicas(ctx, p.id, name)
		if err != nil {
			return false, err
		}
		if replicas, err = p.adopt(ctx, where(replicas, toSend)); err != nil {
			return false, err
		}
		if i := slices.IndexFunc(replicas, hasOtherSums); i >= 0 {
			if err := p.refuseOtherRelease(ctx, name, replicas[i].Ref.Digest); err != nil {
				return false, err
			}
		}
		// The manifest is sent last, so readers see a release whose manifest is not among those to send.
		visible = !slices.ContainsFunc(replicas, isManifest)
		replicas, lost := p.healAll(ctx, replicas)
		if lost != nil && !visible {
			return false, lost // or readers would see half a release
		}

		err = p.send(ctx, replicas)
		damage, ok := errors.AsType[damageError](err)
		if !ok || foundDamaged[damage.Digest] {
			return visible || err == nil, cmp.Or(err, lost)
		}
		foundDamaged[damage.Digest] = true
		if err := p.Catalog.SetDamaged(ctx, damage.Digest); err != nil {
			return visible, err
		}
	}
}

// healAll repairs the damaged blobs of some replicas. It returns the replicas that can
// now be sent, and why the first of the others cannot.
func (p *pass) healAll(ctx context.Context, replicas []catalog.Replica) (sendable []catalog.Replica, lost error) {
	for _, r := range replicas {
		if r.BlobDamaged {
			if err := p.heal(ctx, r.Ref.Digest); err != nil {
				lost = cmp.Or(lost, fmt.Errorf("%s/%s: %w", r.Release, r.Path, err))
				continue
			}
		}
		sendable = append(sendable, r)
	}
	return sendable, lost
}

// adopt records the right copies that the mirror has already, as it does after
// a restore or a pass that was cut short, and returns the other replicas.
func (p *pass) adopt(ctx context.Context, replicas []catalog.Replica) ([]catalog.Replica, error) {
	unknown := where(replicas, func(r catalog.Replica) bool { return r.State == catalog.Pending })
	found, err := p.record(ctx, unknown, func(_ catalog.Replica, held Copy) bool { return held.CRC == nil })
	if err != nil {
		return nil, err
	}
	damaged := where(replicas, func(r catalog.Replica) bool { return r.State == catalog.Damaged })
	return append(damaged, where(replicasOf(found), toSend)...), nil
}

// record is examine, with the observations written to the catalog.
func (p *pass) record(ctx context.Context, replicas []catalog.Replica, mustRead func(catalog.Replica, Copy) bool) ([]observation, error) {
	observations, err := p.examine(ctx, replicas, mustRead)
	if err != nil {
		return nil, err
	}
	for _, o := range observations {
		if o.State.Sound() {
			p.advanced = true
			p.fresh[o.Ref.Digest] = o.Replica
		}
	}
	return observations, p.Catalog.SetReplicas(ctx, p.id, replicasOf(observations)...)
}

// send puts some replicas of one release, its manifest last, commits them and
// records what the mirror then says of them.
func (p *pass) send(ctx context.Context, replicas []catalog.Replica) error {
	if len(replicas) == 0 {
		return nil
	}
	at := p.at(replicas[0].Release)
	twins, err := p.twins(ctx, replicas)
	if err != nil {
		return err
	}
	sent := new(meter)
	stopReporting := p.reportProgress(ctx, sent)
	defer stopReporting()

	files := make([]File, len(replicas))
	for i, r := range replicas {
		files[i] = p.file(r)
		if twin, ok := twins[r.Ref.Digest]; ok {
			files[i].Twin = &Twin{p.at(twin.Release), twin.Path}
			p.remember(twin)
		}
	}
	if err := p.About(p.collection).Limits.check(p.Name, files); err != nil {
		return fmt.Errorf("%s: %w", at.Release, err)
	}
	last := len(files)
	if i := slices.IndexFunc(replicas, isManifest); i >= 0 {
		last--
		files[i], files[last] = files[last], files[i]
	}
	for _, wave := range [][]File{files[:last], files[last:]} {
		if err := p.put(ctx, at, wave, sent); err != nil {
			return err
		}
	}
	if err := p.Commit(ctx, at, files); err != nil {
		return fmt.Errorf("%s: %w", at.Release, err)
	}

	local := p.About(p.collection).Local
	observations, err := p.record(ctx, replicas, func(catalog.Replica, Copy) bool { return local })
	if err != nil {
		return err
	}
	for _, o := range observations {
		if o.problem != "" {
			return fault.Unavailable.Errorf("%s/%s was sent, but the mirror's copy %s", at.Release, o.Path, o.problem)
		}
	}
	return nil
}

// put sends files side by side. It replaces each by one that adds to sent as it is read,
// since a mirror that works in commits reads them only later.
func (p *pass) put(ctx context.Context, at Place, files []File, sent *meter) error {
	for i, f := range files {
		files[i] = f.Through(func(r io.Reader) io.Reader { return io.TeeReader(r, sent) })
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	alone := files
	if batcher, ok := p.Mirror.(Batcher); ok && !slices.ContainsFunc(files, isRepair) {
		var batches [][]File
		alone, batches = batch.Split(files, func(f File) int64 { return f.Size })
		for _, some := range batches {
			group.Go(func() error {
				if err := batcher.PutAll(ctx, at, some); err != nil {
					return fmt.Errorf("%s: %w", at.Release, err)
				}
				return nil
			})
		}
	}
	for _, f := range alone {
		group.Go(func() error {
			if err := p.putAlone(ctx, at, f); err != nil {
				return fmt.Errorf("%s/%s: %w", at.Release, f.Path, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func isRepair(f File) bool { return f.Repair }

func (p *pass) putAlone(ctx context.Context, at Place, f File) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// A repair may drop the mirror's copy first, so the new one has to be right.
	if f.Repair {
		if err := f.Verify(ctx); err != nil {
			return err
		}
	}
	return p.Put(ctx, at, f)
}

// twins finds copies from which the mirror can make the replicas by itself:
// sound ones that have not changed since they were recorded.
func (p *pass) twins(ctx context.Context, replicas []catalog.Replica) (map[digest.Digest]catalog.Replica, error) {
	twins := map[digest.Digest]catalog.Replica{}
	sought := map[digest.Digest]bool{}
	for _, r := range replicas {
		if twin, ok := p.fresh[r.Ref.Digest]; ok {
			twins[r.Ref.Digest] = twin
		} else if r.State != catalog.Damaged { // or its twins may share the damage
			sought[r.Ref.Digest] = true
		}
	}
	recorded, err := p.Catalog.Twins(ctx, p.id, slices.Collect(maps.Keys(sought)))
	if err != nil {
		return nil, err
	}
	byRelease := map[string][]catalog.Replica{}
	for _, r := range recorded {
		byRelease[r.Release] = append(byRelease[r.Release], r)
	}
	for _, candidates := range byRelease {
		copies, err := p.stat(ctx, candidates)
		if err != nil {
			return nil, err
		}
		for _, r := range candidates {
			if held, ok := copies[r.Path]; ok && held.Size == r.Ref.Size && !changed(r, held) {
				twins[r.Ref.Digest] = r
			}
		}
	}
	return twins, nil
}

// changed reports whether a copy has been written again, or has lost its checksum, since it was recorded.
func changed(r catalog.Replica, held Copy) bool {
	lostChecksum := r.HasCRC && held.CRC == nil
	return held.Version != r.Version || lostChecksum
}

// reportProgress keeps the bytes sent in the catalog, where any daemon can report them.
func (p *pass) reportProgress(ctx context.Context, sent *meter) (stop func()) {
	sending, cancel := context.WithCancel(ctx)
	var reporter stdsync.WaitGroup
	reporter.Go(func() {
		jobs.Repeat(sending, 250*time.Millisecond, func() { _ = p.Catalog.SetSent(ctx, p.id, sent.bytes.Load()) })
	})
	return func() {
		cancel()
		reporter.Wait()
		_ = p.Catalog.SetSent(ctx, p.id, 0)
	}
}
