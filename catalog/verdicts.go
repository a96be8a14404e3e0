package catalog

import (
	"context"
	"time"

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
	return list(ctx, c, scanVerdict, `
		SELECT report, recorded_at FROM standing_verdicts WHERE release_id = $1 ORDER BY region = $2, region`, r.ID, collection.All)
}

func scanVerdict(row pgx.CollectableRow) (verdict.Recorded, error) {
	r, err := pgx.RowToStructByName[struct {
		Report     verdict.Region
		RecordedAt time.Time
	}](row)
	return verdict.Recorded{Region: r.Report, RecordedAt: r.RecordedAt}, err
}

// Reproductions sums up the standing verdicts of each release that has any, newest first.
func (c *Catalog) Reproductions(ctx context.Context) ([]verdict.Reproduction, error) {
	return list(ctx, c, pgx.RowToStructByName[verdict.Reproduction], `
		SELECT collection, name AS release, jsonb_object_agg(region, verdict) AS regions, max(recorded_at) AS recorded_at
		FROM standing_verdicts JOIN releases ON releases.id = release_id
		GROUP BY releases.id ORDER BY releases.id DESC`)
}
