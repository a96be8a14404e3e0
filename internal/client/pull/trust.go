package pull

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// trust finds an index that agrees with all that is known of the collection's
// key, and pins what it says.
func (p *puller) trust(ctx context.Context) error {
	pins, err := loadPins(p.Collection)
	if err != nil {
		return err
	}
	var named []*pin
	for _, o := range p.Origins {
		pinned, err := pins.of(o.String())
		if err != nil {
			return err
		}
		named = append(named, pinned)
		if p.Mirrors == nil {
			p.Mirrors = pinned.Mirrors
		}
	}

	read := func(o origin.Origin) error {
		x, err := p.readIndex(ctx, o)
		if err != nil {
			return err
		}
		if err := p.admit(x, pins, named); err != nil {
			return err
		}
		p.index, p.source = x, o
		return nil
	}
	// Mirrors stand in for an origin that is down, not for one that says something untrusted.
	err = p.origins.First(ctx, read)
	if err == nil && p.asksForCandidate() {
		return p.pin(named) // no mirror has a candidate, and none is told its name
	}
	for _, url := range p.Mirrors {
		if mirror, err := origin.Parse(url, p.Collection); err == nil {
			p.origins.Add(mirror)
		}
	}
	if errors.Is(err, fault.Unavailable) {
		err = p.origins.Try(ctx, read)
	}
	if err != nil {
		return err
	}
	if !slices.Contains(p.Origins, p.source) {
		p.source = p.Origins[0] // for which a mirror stood in
	}
	return p.pin(named)
}

// readIndex reads an origin's index or, if that lacks the release, the one that also lists the candidates.
func (p *puller) readIndex(ctx context.Context, o origin.Origin) (*signing.Index, error) {
	x, err := origin.ReadIndex(ctx, o, p.Collection, "")
	lacking := err
	if err == nil {
		_, lacking = x.Resolve(p.Release)
	}
	if !errors.Is(lacking, fault.NotFound) {
		return x, err
	}
	whole, failure := origin.ReadCandidates(ctx, o, p.Collection)
	if errors.Is(failure, fault.NotFound) {
		return x, err
	}
	return &signing.Index{Index: whole}, failure
}

func (p *puller) asksForCandidate() bool {
	entry, _ := p.index.Resolve(p.Release)
	return entry.Candidate
}

// admit holds an index to --key. Without one, it holds it to the folder's key
// and to the pins of all the sources that were named, or if they have none, to
// a pin made at another source.
func (p *puller) admit(x *signing.Index, pins *pinSet, named []*pin) error {
	for _, pinned := range named {
		if err := pinned.refuseOlder(x.Index); err != nil {
			return err
		}
	}
	if p.Key != "" {
		return pins.authority(p.Key).admit(x.Index, "given with --key")
	}

	known := false
	if key := p.record.key(); key != "" {
		known = true
		if err := pins.authority(key).admit(x.Index, "that "+p.To+" was pulled with"); err != nil {
			return err
		}
	}
	for _, pinned := range named {
		if pinned.key() == "" {
			continue
		}
		known = true
		if err := pins.authority(pinned.key()).admit(x.Index, "pinned at "+pinned.Origin); err != nil {
			return err
		}
	}
	if known {
		return nil
	}

	// Two collections may have one name, so any of the pins will do.
	var refusal error
	for _, pinned := range pins.all {
		if pinned.lapsed() {
			continue
		}
		refusal = pins.authority(pinned.key()).admit(x.Index, "pinned for "+p.Collection+" at "+pinned.Origin)
		if refusal == nil {
			break
		}
	}
	return refusal
}

// pin records the index for the source that showed it, and for those named
// with it whose pins lead to its key.
func (p *puller) pin(named []*pin) error {
	for _, pinned := range named {
		if pinned.Origin != p.source.String() && !signing.Follows(p.index.Index, pinned.key()) {
			continue
		}
		mirrors := p.Mirrors
		if p.asksForCandidate() {
			mirrors = pinned.Mirrors
		}
		pinned.update(p.index.WithoutCandidates(), mirrors)
		if err := pinned.save(); err != nil {
			return fmt.Errorf("the key cannot be pinned: %w; set XDG_CONFIG_HOME to a folder that you can write to", err)
		}
		if pinned.key() != pinned.savedKey {
			p.Say("pinned the key %s for %s at %s", pinned.key(), p.Collection, pinned.Origin)
		}
	}
	return nil
}
