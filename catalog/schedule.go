package catalog

import (
	"context"
	"time"
)

// WithScheduledScrub runs do if so long has passed since it last ran to its
// end, and no daemon is running it.
func (c *Catalog) WithScheduledScrub(ctx context.Context, every time.Duration, do func(context.Context) error) error {
	return unlessLeased(c.withLease(ctx, "scrub", func(ctx context.Context) error {
		if due, err := c.ScrubDue(ctx, every); !due {
			return err
		}
		if err := do(ctx); err != nil {
			return err
		}
		return c.exec(ctx, `UPDATE scrub_schedule SET ended_at = now()`)
	}))
}

// ScrubDue reports whether so long has passed since the last scheduled scrub.
func (c *Catalog) ScrubDue(ctx context.Context, every time.Duration) (due bool, err error) {
	err = c.db.QueryRow(ctx, `SELECT ended_at + $1 <= now() FROM scrub_schedule`, every).Scan(&due)
	return due, err
}
