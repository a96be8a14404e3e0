package publisher

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// ErrDamaged says that the store has lost a blob, or holds wrong bytes for it.
var ErrDamaged = fault.Unavailable.Errorf("the daemon's copy is damaged or lost; " +
	"`acervo scrub` repairs it from a mirror, and so does publishing the sound file again")

// sightings remembers the version in which each blob was last seen, so that
// opening a sound one costs no query.
type sightings struct {
	known     sync.Map // of sighting, by digest
	examining singleflight.Group
}

type sighting struct {
	version blob.Version
	sound   bool
	time    time.Time
}

func (s *sightings) last(d digest.Digest) (sighting, bool) {
	value, ok := s.known.Load(d)
	if !ok {
		return sighting{}, false
	}
	return value.(sighting), true
}

func (s *sightings) note(d digest.Digest, version blob.Version, sound bool) {
	s.known.Store(d, sighting{version, sound, time.Now()})
}

// Open reads a blob that is sound, or returns ErrDamaged. If its file has been
// written to since it was last hashed, it is hashed again first.
func (p *Publisher) Open(ctx context.Context, ref digest.Ref) (release.File, error) {
	file, version, err := p.openVersion(ctx, ref.Digest)
	if err != nil {
		return nil, err
	}
	if err := p.ensureSound(ctx, ref, version); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// Vouch is Open for a caller that sends its client to the bucket. It relies on a recent
// look at the blob, so that one in demand does not cost a request to the bucket for each download.
func (p *Publisher) Vouch(ctx context.Context, ref digest.Ref) error {
	damaged, err := p.Catalog.Damaged(ctx, ref.Digest)
	if err != nil {
		return err
	}
	if last, _ := p.sightings.last(ref.Digest); last.sound && !damaged && p.Catalog.IsRecent(last.time) {
		return nil
	}
	file, version, err := p.openVersion(ctx, ref.Digest)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := p.ensureSound(ctx, ref, version); err != nil {
		return err
	}
	p.sightings.note(ref.Digest, version, true)
	return nil
}

func (p *Publisher) openVersion(ctx context.Context, d digest.Digest) (release.File, blob.Version, error) {
	file, err := p.Store.Open(ctx, d)
	if errors.Is(err, fault.NotFound) {
		return nil, blob.Version{}, ErrDamaged
	}
	if err != nil {
		return nil, blob.Version{}, err
	}
	version, err := blob.VersionOf(file)
	if err != nil {
		_ = file.Close()
		return nil, blob.Version{}, err
	}
	return file, version, nil
}

func (p *Publisher) version(ctx context.Context, d digest.Digest) (blob.Version, error) {
	file, version, err := p.openVersion(ctx, d)
	if err != nil {
		return version, err
	}
	return version, file.Close()
}

func (p *Publisher) ensureSound(ctx context.Context, ref digest.Ref, version blob.Version) error {
	damaged, err := p.Catalog.Damaged(ctx, ref.Digest)
	if err != nil {
		return err
	}
	if last, _ := p.sightings.last(ref.Digest); last.sound && !damaged && last.version == version {
		return nil
	}
	// The hashing outlives a caller that gives up, or a large file might never be
	// served again. It is done once for each change to the file, whoever asks.
	examined := p.sightings.examining.DoChan(fmt.Sprint(ref.Digest, version), func() (any, error) {
		return nil, p.examine(context.WithoutCancel(ctx), ref, version)
	})
	select {
	case result := <-examined:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// examine goes by what the catalog says of a blob, unless its file has changed since.
func (p *Publisher) examine(ctx context.Context, ref digest.Ref, version blob.Version) error {
	damaged, examined, err := p.Catalog.Examined(ctx, ref.Digest)
	if err != nil {
		return err
	}
	last, seen := p.sightings.last(ref.Digest)
	writtenSince := version.Changed > examined.UnixNano()
	replaced := seen && last.version != version
	if writtenSince || replaced {
		if damaged, err = p.rehash(ctx, ref, version); err != nil {
			return err
		}
	}
	sound := !damaged && version.Size == ref.Size
	p.sightings.note(ref.Digest, version, sound)
	if !sound {
		return ErrDamaged
	}
	return nil
}

// rehash reads a blob whole, and records what it finds.
func (p *Publisher) rehash(ctx context.Context, ref digest.Ref, version blob.Version) (damaged bool, err error) {
	hasher := digest.NewHasher()
	if version.Size == ref.Size {
		file, err := p.Store.Open(ctx, ref.Digest)
		if err != nil {
			return false, err
		}
		defer file.Close()
		if _, err := fanout.Copy(file, hasher); err != nil {
			return false, err
		}
	}
	now, err := p.version(ctx, ref.Digest)
	if err != nil {
		return false, err
	}
	if now != version {
		return false, fault.Unavailable.Errorf("the daemon's copy is being written to; try again in a moment")
	}
	if version.Size != ref.Size || hasher.Ref() != ref {
		return true, p.Catalog.SetDamaged(ctx, ref.Digest)
	}
	return false, p.Catalog.SetSound(ctx, ref.Digest)
}
