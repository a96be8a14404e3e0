package catalog

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// A study that failed is tried again only after this long.
const failureLife = 10 * time.Minute

// ErrNoStudy says that a study has not been done, or is due to be tried again.
var ErrNoStudy = errors.New("the study is not in the catalog")

// A Study is work on some blobs whose results are kept.
type Study struct {
	Key    digest.Digest   // stands for the method and its inputs
	Inputs []digest.Digest // withdrawing one removes the results
}

// A StudyPart is one named result of a study.
type StudyPart struct {
	Name string
	Body []byte
}

// StudyParts returns, for each of from, a study's first part whose name is not below it.
// The parts come in order, and each once.
// For a study that failed lately it returns that failure, and for one not yet done ErrNoStudy.
func (c *Catalog) StudyParts(ctx context.Context, key digest.Digest, from ...string) ([]StudyPart, error) {
	wanted := make([][]byte, len(from))
	for i, name := range from {
		wanted[i] = []byte(name)
	}
	var class, failure *string
	var names, bodies [][]byte
	err := c.db.QueryRow(ctx, `
		WITH found AS (
			SELECT DISTINCT ON (name) name, body FROM unnest($2::bytea[]) AS wanted,
			LATERAL (SELECT name, body FROM study_parts WHERE key = $1 AND name >= wanted ORDER BY name LIMIT 1) part
		)
		SELECT failure_class, failure, ARRAY(SELECT name FROM found ORDER BY name), ARRAY(SELECT body FROM found ORDER BY name)
		FROM studies WHERE key = $1 AND (failure IS NULL OR ended_at > now() - $3::interval)`,
		key, wanted, failureLife).Scan(&class, &failure, &names, &bodies)
	if err != nil {
		return nil, orAbsent(err, ErrNoStudy)
	}
	if failure != nil {
		return nil, fault.Named(*class).Errorf("%s", *failure)
	}
	parts := make([]StudyPart, len(names))
	for i, name := range names {
		parts[i] = StudyPart{Name: string(name), Body: bodies[i]}
	}
	return parts, nil
}

// AloneOnStudy calls do, unless some daemon is at work on that study. The
// claim ends with the connection, so a killed daemon leaves none.
func (c *Catalog) AloneOnStudy(ctx context.Context, key digest.Digest, do func(context.Context) error) error {
	return unlessLeased(c.withLease(ctx, "study "+key.String(), do))
}

// AddStudy stores a study's parts, all or none. next returns io.EOF after the last.
func (c *Catalog) AddStudy(ctx context.Context, study Study, next func() (StudyPart, error)) error {
	// The first part may take an hour, which no transaction should wait for.
	part, err := next()
	if err != nil {
		return err
	}
	return c.transaction(ctx, func(tx *Catalog) error {
		if err := tx.endStudy(ctx, study, nil, nil); err != nil {
			return err
		}
		for ; err == nil; part, err = next() {
			if err := tx.exec(ctx, `INSERT INTO study_parts VALUES ($1, $2, $3)`, study.Key, []byte(part.Name), part.Body); err != nil {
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
func (c *Catalog) FailStudy(ctx context.Context, study Study, failure error) error {
	return c.endStudy(ctx, study, &fault.Of(failure).Name, new(failure.Error()))
}

func (c *Catalog) endStudy(ctx context.Context, study Study, class, failure *string) error {
	return c.exec(ctx, `
		INSERT INTO studies VALUES ($1, $2, $3, $4)
		ON CONFLICT (key) DO UPDATE SET failure_class = $3, failure = $4, ended_at = now()`, study.Key, study.Inputs, class, failure)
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
