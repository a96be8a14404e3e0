package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// A pass brings one collection on one mirror to what the catalog says. It runs
// under the mirror's lease, and may be cut short at any point.
type pass struct {
	*Syncer
	*examiner
	fresh    map[digest.Digest]catalog.Replica // made by this pass, and so fit to repair from
	advanced bool                              // some replica became sound
}

func newPass(s *Syncer, t target) *pass {
	return &pass{Syncer: s, examiner: &examiner{target: t, meter: new(meter)}, fresh: map[digest.Digest]catalog.Replica{}}
}

// run erases what is withdrawn, sends the releases newest first, and shows the
// index once every release in it is there. One release's fault holds up no other.
func (p *pass) run(ctx context.Context) error {
	index, err := p.Catalog.Index(ctx, p.collection)
	if err != nil {
		return err
	}
	if err := p.begin(ctx); err != nil {
		return err
	}
	shown, err := p.readIndex(ctx)
	if err != nil {
		return err
	}
	if err := shown.within(index); err != nil {
		return err
	}
	if err := p.Catalog.SetShown(ctx, p.id, 0); err != nil {
		return err
	}

	var failure error
	tried, showable, doubtful := map[string]bool{}, true, shown.body == nil
	for {
		if err := p.erase(ctx); err != nil {
			return err
		}
		names, err := p.Catalog.Unfinished(ctx, p.id)
		if err != nil {
			return err
		}
		next := slices.IndexFunc(names, func(name string) bool { return !tried[name] })
		if next < 0 && showable && doubtful {
			if err := p.recheck(ctx, index); err != nil {
				return err
			}
			clear(tried)
			doubtful = false
			continue
		}
		if next < 0 {
			break
		}
		tried[names[next]] = true
		visible, err := p.complete(ctx, names[next])
		if class := fault.Of(err); class == fault.Unavailable || class == fault.Unauthorized || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		failure, showable = cmp.Or(failure, err), showable && visible
	}
	if !showable {
		return failure
	}
	if err := shown.replace(ctx, index); err != nil {
		return err
	}
	return cmp.Or(p.Catalog.SetShown(ctx, p.id, index.Sequence), failure)
}

// begin has the mirror make room for a collection that it has never been sent. If it
// has had others, one of them must still be within reach, or this may not be its disk.
func (p *pass) begin(ctx context.Context) error {
	begun, err := p.Catalog.Begun(ctx, p.id)
	if err != nil || slices.Contains(begun, p.collection) {
		return err
	}
	if len(begun) > 0 {
		if _, err := (target{Named: p.Named, collection: begun[0]}).readIndex(ctx); err != nil {
			return err
		}
	}
	return p.Begin(ctx, p.collection)
}

// recheck is for a mirror with no index. It may have been emptied, and must not
// be given an index of releases that it has lost.
func (p *pass) recheck(ctx context.Context, index *signing.Index) error {
	for _, entry := range slices.Backward(index.Releases) {
		replicas, err := p.Catalog.Replicas(ctx, p.id, entry.Name)
		if err != nil {
			return err
		}
		if _, err := p.record(ctx, where(replicas, sound), changed); err != nil {
			return err
		}
	}
	return nil
}

// erase takes the withdrawn files off the mirror. One that the mirror refuses to erase holds up no other.
func (p *pass) erase(ctx context.Context) error {
	names, err := p.Catalog.Unerased(ctx, p.id)
	if err != nil {
		return err
	}
	var failure error
	for _, name := range names {
		replicas, err := p.Catalog.Replicas(ctx, p.id, name)
		if err != nil {
			return err
		}
		for _, r := range replicas {
			if !r.Withdrawn || r.State == api.Erased {
				continue
			}
			remains, err := p.Erase(ctx, p.at(name), File{Path: r.Path, Ref: r.Ref})
			if err != nil {
				failure = cmp.Or(failure, fmt.Errorf("erasing %s/%s: %w", name, r.Path, err))
				if errors.Is(err, fault.Unavailable) {
					return failure
				}
				continue
			}
			r = reset(r, api.Erased)
			r.Remains = cmp.Or(remains, r.Remains)
			if err := p.Catalog.SetReplicas(ctx, p.id, r); err != nil {
				return err
			}
		}
	}
	return failure
}
