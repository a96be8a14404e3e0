package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/verdict"
)

// AddVerdicts attaches a report to a release. Earlier ones are kept.
func (c *Catalog) AddVerdicts(ctx context.Context, r *Release, record verdict.Record) error {
	return c.exec(ctx, `
		INSERT INTO verdicts (release_id, region, verdict, report)
		SELECT $1, report->>'region', report->>'verdict', report FROM jsonb_array_elements($2) AS report`,
		r.ID, record.Regions)
}

// Verdicts returns each region's standing verdict, by code with ALL last.
func (c *Catalog) Verdicts(ctx context.Context, r *Release) ([]verdict.Recorded, error) {
	return list(ctx, c, func(row pgx.CollectableRow) (v verdict.Recorded, err error) {
		err = row.Scan(&v.Region, &v.RecordedAt)
		return v, err
	}, `SELECT report, recorded_at FROM standing_verdicts WHERE release_id = $1 ORDER BY region = $2, region`, r.ID, collection.All)
}

// Reproductions sums up the standing verdicts of each release that has any, newest first.
func (c *Catalog) Reproductions(ctx context.Context) ([]verdict.Reproduction, error) {
	return list(ctx, c, pgx.RowToStructByPos[verdict.Reproduction], `
		SELECT collection, name, jsonb_object_agg(region, verdict), max(recorded_at)
		FROM standing_verdicts JOIN releases ON releases.id = release_id
		GROUP BY releases.id ORDER BY releases.id DESC`)
}
