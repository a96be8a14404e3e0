package sync

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// A pass brings one collection on one mirror to what the catalog says. It runs
// under the mirror's lease, and may be cut short at any point.
type pass struct {
	*Syncer
	*examiner
	fresh    map[digest.Digest]catalog.Replica // replicas made by this pass, which the mirror may copy from
	advanced bool                              // some replica became sound
}

func newPass(s *Syncer, t target) *pass {
	return &pass{Syncer: s, examiner: &examiner{target: t, meter: new(meter)}, fresh: map[digest.Digest]catalog.Replica{}}
}

// run refuses a mirror that is another catalog's, takes in one that is ahead, and brings it up to date.
func (p *pass) run(ctx context.Context) error {
	if err := p.begin(ctx); err != nil {
		return err
	}
	for {
		held, err := p.readHolding(ctx, p.examiner.target)
		if err != nil {
			return err
		}
		if err := p.takeIn(ctx, held.shownIndex); err != nil {
			return errors.Join(err, p.eraseAhead(ctx, held.verified()))
		}
		if err := p.claim(ctx, held); err != nil {
			return err
		}
		// The mirror counts as behind until this pass has shown it the index.
		if err := p.Catalog.SetShown(ctx, p.id, 0); err != nil {
			return err
		}
		index, err := p.Catalog.Index(ctx, p.collection)
		if err != nil {
			return err
		}
		// The collection may have been taken in as a private one since this pass was queued.
		if !p.MayHold(p.collection, index.Private) {
			return fault.Conflict.Errorf("%s is private, and the mirror does not take it", p.collection)
		}
		failure := p.update(ctx, held.shownIndex, index)
		if failure == nil {
			return nil
		}
		// A failure is followed by a pause. If something was yanked or withdrawn meanwhile, try again at once instead.
		current, err := p.Catalog.Index(ctx, p.collection)
		if err != nil || !current.Overrules(index.Index) {
			return failure
		}
	}
}

// update first lets the mirror know of yanks and withdrawals, then sends the
// releases, and shows the index once every release in it is there.
func (p *pass) update(ctx context.Context, shown shownIndex, index *signing.Index) error {
	shown, err := p.retract(ctx, shown, index)
	if err != nil {
		return err
	}
	// Retracting may have signed a later index.
	index, err = p.Catalog.Index(ctx, p.collection)
	if err != nil {
		return err
	}

	sending, stop := p.untilOverruled(ctx, index)
	hidden, failure := p.sendReleases(sending, index, shown.body == nil)
	if errors.Is(stop(), errOverruled) {
		return errOverruled
	}
	if stopsPass(failure) || ctx.Err() != nil {
		return cmp.Or(failure, ctx.Err())
	}
	if err := p.erase(ctx, nil); err != nil {
		failure = err
	}
	if len(hidden) > 0 {
		_, err := p.showPart(ctx, shown, index, hidden)
		return cmp.Or(failure, err)
	}
	if err := p.show(ctx, shown, index); err != nil {
		return err
	}
	if err := p.Catalog.SetShown(ctx, p.id, index.Sequence); err != nil {
		return err
	}
	return failure
}

// retract carries out yanks and withdrawals ahead of any upload, and returns what the mirror
// then shows. Only an outage is an error: update tries the rest again after the uploads.
func (p *pass) retract(ctx context.Context, shown shownIndex, index *signing.Index) (shownIndex, error) {
	shown, showErr := p.showOverruled(ctx, shown, index)
	if err := p.erase(ctx, nil); errors.Is(err, fault.Unavailable) {
		return shown, err
	}
	if showErr == nil {
		return shown, nil
	}
	// Erasing may have made the room that the index needs.
	shown, err := p.showOverruled(ctx, shown, index)
	if errors.Is(err, fault.Unavailable) {
		return shown, err
	}
	return shown, nil
}

// A fatalError is one after which nothing more can be said of the mirror's releases.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

func stopsPass(err error) bool {
	_, fatal := errors.AsType[fatalError](err)
	return fatal
}

// sendReleases sends them newest first, and names those that readers cannot see
// yet. One release's fault holds up no other. A mirror with no index may have been
// emptied, so it is then asked for every file again.
func (p *pass) sendReleases(ctx context.Context, index *signing.Index, noIndex bool) (hidden []string, failure error) {
	_ = p.fetchExpected(ctx) // a release whose bytes are still lacking fails below
	tried := map[string]bool{}
	for {
		names, err := p.Catalog.Unfinished(ctx, p.id)
		if err != nil {
			return nil, fatalError{err}
		}
		next := slices.IndexFunc(names, func(name string) bool { return !tried[name] })
		if next < 0 && !noIndex {
			return hidden, failure
		}
		if next < 0 {
			if err := p.recheck(ctx, index); err != nil {
				return nil, fatalError{err}
			}
			clear(tried)
			hidden = nil
			failure = nil
			noIndex = false
			continue
		}
		tried[names[next]] = true
		visible, err := p.sendRelease(ctx, names[next])
		class := fault.Of(err)
		outOfReach := class == fault.Unavailable || class == fault.Unauthorized
		if outOfReach || ctx.Err() != nil {
			return nil, fatalError{cmp.Or(err, ctx.Err())}
		}
		failure = cmp.Or(failure, err)
		if !visible {
			hidden = append(hidden, names[next])
		}
	}
}

func (p *pass) show(ctx context.Context, shown shownIndex, index *signing.Index) error {
	if err := p.stillOurs(ctx); err != nil {
		return err
	}
	return shown.replace(ctx, index)
}

// begin has the mirror make room for a collection that it has never been sent. If it
// has had others, one of them must still be readable: otherwise its disk may not be mounted.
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
