package publisher

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// claimStore refuses a store that bears another catalog's identity.
func (p *Publisher) claimStore(ctx context.Context) error {
	id, err := p.Catalog.ID(ctx)
	if err != nil {
		return err
	}
	owner, err := p.Store.ReadNote(ctx, ownerNote)
	if errors.Is(err, fault.NotFound) {
		owner, err = p.adoptStore(ctx, id)
	}
	if err != nil {
		return err
	}
	if string(bytes.TrimSpace(owner)) == id {
		return nil
	}
	return fault.Invalid.Errorf("the store %s belongs to another catalog than this database holds, so nothing in it was touched. "+
		"Start the daemon with that catalog: correct `database`, or put its postgres/ folder or a dump of it in this one's place. "+
		"If it is lost, move the store away, start the daemon, and run `acervo restore --from` a mirror", p.Store)
}

// adoptStore marks a store that is empty or holds this catalog's blobs, and returns its owner.
func (p *Publisher) adoptStore(ctx context.Context, id string) (owner []byte, _ error) {
	sizes, _, err := p.listStore(ctx)
	if err != nil {
		return nil, err
	}
	ours, err := p.Catalog.Recognizes(ctx, slices.Collect(maps.Keys(sizes)))
	if err != nil || !ours {
		return nil, err
	}
	if err := p.Store.CreateNote(ctx, ownerNote, []byte(id+"\n")); err != nil {
		p.Log.Warn("the store cannot be written to", "error", err)
		return []byte(id), nil
	}
	return p.Store.ReadNote(ctx, ownerNote)
}
