package publisher

import (
	"context"
	"maps"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/batch"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
)

const bytesLeft = "withdrawn bytes may be left in the store"

// roomForWithdrawals is how large they may make an index. The rest is kept for later releases.
const roomForWithdrawals = release.MaxIndexSize - 4<<20

// Withdraw takes the bytes of some artifacts out of every release that holds them, for good
// and in one change. Signed files stay as they are; the indexes record the reason. It may be repeated.
func (p *Publisher) Withdraw(ctx context.Context, reason string, digests ...digest.Digest) error {
	if err := release.ValidateReason(reason); err != nil {
		return err
	}
	withdrawals := make([]release.Withdrawal, len(digests))
	names := make([]string, len(digests))
	at := now()
	for i, d := range digests {
		withdrawals[i] = release.Withdrawal{Digest: d, Reason: reason, Time: at}
		names[i] = d.String()
	}
	err := p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		collections, err := collectionsHolding(ctx, tx, digests)
		if err != nil {
			return err
		}
		for _, name := range collections {
			if err := refuseIfIndexOverflows(ctx, tx, name, withdrawals); err != nil {
				return err
			}
		}
		if err := tx.AddWithdrawals(ctx, withdrawals...); err != nil {
			return err
		}
		if err := tx.Audit(ctx, "withdraw", words.Some(names), reason); err != nil {
			return err
		}
		return p.reindex(ctx, tx, collections...)
	})
	if err != nil {
		return err
	}
	// The withdrawal stands in any case, and the report on its erasure says what is left.
	p.removeFromStore(context.WithoutCancel(ctx), withdrawals)
	return nil
}

// collectionsHolding names those that have any of the digests, each of which some artifact must have.
func collectionsHolding(ctx context.Context, c *catalog.Catalog, digests []digest.Digest) ([]string, error) {
	holders, err := c.Holders(ctx, digests...)
	if err != nil {
		return nil, err
	}
	collections := map[string]bool{}
	for _, d := range digests {
		if len(holders[d]) == 0 {
			return nil, fault.NotFound.Errorf("no artifact has the digest %s", d)
		}
		for _, holder := range holders[d] {
			collections[holder.Collection] = true
		}
	}
	return slices.Sorted(maps.Keys(collections)), nil
}

// refuseIfIndexOverflows keeps a collection readable: no withdrawal ever leaves its index, and each repeats the reason.
func refuseIfIndexOverflows(ctx context.Context, c *catalog.Catalog, collection string, withdrawals []release.Withdrawal) error {
	x, err := indexOrEmpty(ctx, c, collection)
	if err != nil {
		return err
	}
	const nesting = 24 // the further indentation of an entry within the index
	size := len(x.Body)
	for _, w := range withdrawals {
		if _, known := x.Withdrawn(w.Digest); known {
			continue
		}
		entry, err := indented(w)
		if err != nil {
			return err
		}
		if size += len(entry) + nesting; size > roomForWithdrawals {
			return fault.TooLarge.Errorf("nothing was withdrawn: the index of %s repeats the reason for each of %s, and would be over %d MiB; give a shorter reason",
				collection, words.Count(len(withdrawals), "file"), roomForWithdrawals>>20)
		}
	}
	return nil
}

// FinishWithdrawals removes withdrawn bytes that are still in the store.
func (p *Publisher) FinishWithdrawals(ctx context.Context) {
	withdrawals, err := p.Catalog.Withdrawals(ctx)
	if err != nil {
		p.Log.Error(bytesLeft, "error", err)
		return
	}
	p.removeFromStore(ctx, withdrawals)
}

// removeFromStore only logs a store that cannot be written to, since the bytes are served no longer.
func (p *Publisher) removeFromStore(ctx context.Context, withdrawals []release.Withdrawal) {
	err := batch.Each(ctx, len(withdrawals), lookupsAtOnce, func(ctx context.Context, i int) error {
		return p.Store.Remove(ctx, withdrawals[i].Digest)
	})
	if err != nil {
		p.Log.Error(bytesLeft, "error", err)
	}
}
