package catalog

import (
	"context"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// A GitDocAttempt is the last try at updating a page in git.
type GitDocAttempt struct {
	Release     string
	Sequence    int64         // of the collection's index
	Fingerprint digest.Digest // of all that the page was to say
	Outcome     string        // or the error
	Failed      bool
	Time        time.Time
}

// GitDocAttempt returns a page's last attempt, which is zero before the first.
func (c *Catalog) GitDocAttempt(ctx context.Context, key string) (GitDocAttempt, error) {
	attempt, err := one[GitDocAttempt](ctx, c, `
		SELECT release, sequence, fingerprint, outcome, failed, tried_at AS time FROM pages WHERE key = $1`, key)
	return attempt, orAbsent(err, nil)
}

// PutGitDocAttempt replaces a page's last attempt.
func (c *Catalog) PutGitDocAttempt(ctx context.Context, key string, a GitDocAttempt) error {
	return c.exec(ctx, `
		INSERT INTO pages VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (key) DO UPDATE SET release = $2, sequence = $3, fingerprint = $4, outcome = $5, failed = $6, tried_at = $7`,
		key, a.Release, a.Sequence, a.Fingerprint, a.Outcome, a.Failed, a.Time)
}

// WithGitDoc runs do as the only job on any daemon that writes to a page, or returns ErrLeased.
func (c *Catalog) WithGitDoc(ctx context.Context, key string, do func(context.Context) error) error {
	return c.withLease(ctx, "gitdoc "+key, do)
}
