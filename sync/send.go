package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

func wanted(r catalog.Replica) bool     { return !r.State.Sound() && !r.Withdrawn }
func sound(r catalog.Replica) bool      { return r.State.Sound() && !r.Withdrawn }
func isManifest(r catalog.Replica) bool { return r.Path == release.ManifestFile }

func hasOtherSums(r catalog.Replica) bool {
	return r.Path == release.SumsFile && r.State == catalog.Damaged
}

// complete sends what the mirror lacks of a release, and reports whether readers
// can see the release. When sending finds a blob damaged, it repairs the blob and starts over.
func (p *pass) complete(ctx context.Context, name string) (visible bool, _ error) {
	found := map[digest.Digest]bool{}
	for {
		replicas, err := p.Catalog.Replicas(ctx, p.id, name)
		if err != nil {
			return false, err
		}
		if replicas, err = p.adopt(ctx, where(replicas, wanted)); err != nil {
			return false, err
		}
		if i := slices.IndexFunc(replicas, hasOtherSums); i >= 0 {
			if err := p.refuseOtherRelease(ctx, name, replicas[i].Ref.Digest); err != nil {
				return false, err
			}
		}
		visible = !slices.ContainsFunc(replicas, isManifest)
		var lost error
		replicas = where(replicas, func(r catalog.Replica) bool {
			if !r.BlobDamaged {
				return true
			}
			err := p.heal(ctx, r.Ref.Digest)
			if err != nil {
				lost = cmp.Or(lost, fmt.Errorf("%s/%s: %w", name, r.Path, err))
			}
			return err == nil
		})
		if lost != nil && !visible {
			return false, lost // or readers would see half a release
		}

		err = p.send(ctx, replicas)
		damage, ok := errors.AsType[damageError](err)
		if !ok || found[damage.Digest] {
			return visible || err == nil, cmp.Or(err, lost)
		}
		found[damage.Digest] = true
		if err := p.Catalog.SetDamaged(ctx, damage.Digest); err != nil {
			return visible, err
		}
	}
}

// adopt records the right copies that the mirror has already, as it does after
// a restore or a pass that was cut short, and returns the other replicas.
func (p *pass) adopt(ctx context.Context, replicas []catalog.Replica) ([]catalog.Replica, error) {
	unknown := where(replicas, func(r catalog.Replica) bool { return r.State == catalog.Pending })
	found, err := p.record(ctx, unknown, func(_ catalog.Replica, held Copy) bool { return held.CRC == nil })
	return append(where(replicas, func(r catalog.Replica) bool { return r.State == catalog.Damaged }), where(replicasOf(found), wanted)...), err
}

// record is examine, with the verdicts written to the catalog.
func (p *pass) record(ctx context.Context, replicas []catalog.Replica, doubt func(catalog.Replica, Copy) bool) ([]verdict, error) {
	verdicts, err := p.examine(ctx, replicas, doubt)
	if err != nil {
		return nil, err
	}
	for _, v := range verdicts {
		if v.State.Sound() {
			p.advanced, p.fresh[v.Ref.Digest] = true, v.Replica
		}
	}
	return verdicts, p.Catalog.SetReplicas(ctx, p.id, replicasOf(verdicts)...)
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
	defer p.showProgress(ctx, sent)()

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
	verdicts, err := p.record(ctx, replicas, func(catalog.Replica, Copy) bool { return local })
	if i := slices.IndexFunc(verdicts, func(v verdict) bool { return v.problem != "" }); i >= 0 && err == nil {
		return fault.Unavailable.Errorf("%s/%s was sent, but the mirror's copy %s", at.Release, verdicts[i].Path, verdicts[i].problem)
	}
	return err
}

// put sends files side by side, and leaves them counting on sent whenever they are read.
func (p *pass) put(ctx context.Context, at Place, files []File, sent *meter) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for i, f := range files {
		files[i] = f.Through(func(r io.Reader) io.Reader { return io.TeeReader(r, sent) })
		group.Go(func() (err error) {
			// A repair may drop the mirror's copy first, so the new one has to be right.
			if err = ctx.Err(); err == nil && f.Repair {
				err = f.Verify(ctx)
			}
			if err == nil {
				err = p.Put(ctx, at, files[i])
			}
			if err != nil {
				return fmt.Errorf("%s/%s: %w", at.Release, f.Path, err)
			}
			return nil
		})
	}
	return group.Wait()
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
	return held.Version != r.Version || r.HasCRC && held.CRC == nil
}

// showProgress keeps the bytes sent in the catalog, where any daemon can report them.
func (p *pass) showProgress(ctx context.Context, sent *meter) (stop func()) {
	stopped, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for ticks := time.Tick(250 * time.Millisecond); ; {
			select {
			case <-ticks:
				_ = p.Catalog.SetSent(ctx, p.id, sent.bytes.Load())
			case <-stopped:
				_ = p.Catalog.SetSent(ctx, p.id, 0)
				return
			}
		}
	}()
	return func() {
		close(stopped)
		<-done
	}
}
