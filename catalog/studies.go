package catalog

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/research/compare"
)

// A study that failed is tried again only after this long.
const failureLife = 10 * time.Minute

// StudyPart is a compare.PartFinder that starts nothing. For a study that failed
// lately, it returns that failure.
func (c *Catalog) StudyPart(ctx context.Context, key digest.Digest, from string) (compare.Part, error) {
	var class, failure *string
	var name, body []byte
	err := c.db.QueryRow(ctx, `
		SELECT failure_class, failure, name, body FROM studies
		LEFT JOIN (SELECT name, body FROM study_parts WHERE key = $1 AND name >= $2 ORDER BY name LIMIT 1) part ON true
		WHERE key = $1 AND (failure IS NULL OR ended_at > now() - $3::interval)`,
		key, []byte(from), failureLife).Scan(&class, &failure, &name, &body)
	if failure != nil {
		err = fault.Named(*class).Errorf("%s", *failure)
	}
	return compare.Part{Name: string(name), Body: body}, orAbsent(err, compare.ErrPending)
}

// AloneOnStudy calls do, unless some daemon is at work on that study. The
// claim ends with the connection, so a killed daemon leaves none.
func (c *Catalog) AloneOnStudy(ctx context.Context, key digest.Digest, do func(context.Context) error) error {
	return unlessLeased(c.withLease(ctx, "study "+key.String(), do))
}

// AddStudy stores a study's parts, all or none. next returns io.EOF after the last.
func (c *Catalog) AddStudy(ctx context.Context, plan compare.Plan, next func() (compare.Part, error)) error {
	// The first part may take an hour, which no transaction should wait for.
	part, err := next()
	if err != nil {
		return err
	}
	key := plan.Key()
	return c.transaction(ctx, func(tx *Catalog) error {
		if err := tx.endStudy(ctx, plan, nil, nil); err != nil {
			return err
		}
		for ; err == nil; part, err = next() {
			if err := tx.exec(ctx, `INSERT INTO study_parts VALUES ($1, $2, $3)`, key, []byte(part.Name), part.Body); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
}

// FailStudy records why a study has no parts, in words that anyone may read.
func (c *Catalog) FailStudy(ctx context.Context, plan compare.Plan, failure error) error {
	return c.endStudy(ctx, plan, &fault.Of(failure).Name, new(failure.Error()))
}

func (c *Catalog) endStudy(ctx context.Context, plan compare.Plan, class, failure *string) error {
	inputs := make([]digest.Digest, len(plan.Inputs))
	for i, a := range plan.Inputs {
		inputs[i] = a.Digest
	}
	return c.exec(ctx, `
		INSERT INTO studies VALUES ($1, $2, $3, $4)
		ON CONFLICT (key) DO UPDATE SET failure_class = $3, failure = $4, ended_at = now()`, plan.Key(), inputs, class, failure)
}

// RemoveWithdrawnStudies forgets all that was worked out from withdrawn bytes.
func (c *Catalog) RemoveWithdrawnStudies(ctx context.Context) error {
	return c.exec(ctx, `DELETE FROM studies WHERE EXISTS (SELECT FROM withdrawals WHERE digest = ANY (inputs))`)
}

// PublishedWithin reports whether a draft was worked on, or a release published, in the last while.
func (c *Catalog) PublishedWithin(ctx context.Context, while time.Duration) (busy bool, err error) {
	err = c.db.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM drafts WHERE touched_at > now() - $1::interval)
		    OR EXISTS (SELECT FROM releases WHERE published_at > now() - $1::interval)`, while).Scan(&busy)
	return busy, err
}
