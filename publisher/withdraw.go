package publisher

import (
	"context"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

const bytesLeft = "withdrawn bytes may be left in the store"

// Withdraw takes an artifact's bytes out of every release that holds them, for
// good. Signed files stay as they are; the indexes record the reason. It may be repeated.
func (p *Publisher) Withdraw(ctx context.Context, d digest.Digest, reason string) error {
	if err := release.ValidateReason(reason); err != nil {
		return err
	}
	err := p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		holders, err := tx.Holders(ctx, d)
		if err != nil {
			return err
		}
		if len(holders) == 0 {
			return fault.NotFound.Errorf("no artifact has the digest %s", d)
		}
		if err := tx.AddWithdrawal(ctx, release.Withdrawal{Digest: d, Reason: reason, Time: now()}); err != nil {
			return err
		}
		if err := tx.Audit(ctx, "withdraw", d.String(), reason); err != nil {
			return err
		}
		var collections []string
		for _, holder := range holders {
			collections = append(collections, holder.Collection)
		}
		slices.Sort(collections)
		return p.reindex(ctx, tx, slices.Compact(collections)...)
	})
	if err != nil {
		return err
	}
	// The withdrawal stands in any case, and the report on its erasure says what is left.
	if err := p.Store.Remove(ctx, d); err != nil {
		p.Log.Error(bytesLeft, "error", err)
	}
	return nil
}

// FinishWithdrawals removes withdrawn bytes that are still in the store. They are
// served no longer, so a store that cannot be written to is only logged.
func (p *Publisher) FinishWithdrawals(ctx context.Context) {
	withdrawals, err := p.Catalog.Withdrawals(ctx)
	for _, w := range withdrawals {
		if err = p.Store.Remove(ctx, w.Digest); err != nil {
			break
		}
	}
	if err != nil {
		p.Log.Error(bytesLeft, "error", err)
	}
}
