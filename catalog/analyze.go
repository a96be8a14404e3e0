package catalog

import "context"

// manyRows is how many new rows it takes to mislead Postgres's planner badly.
const manyRows = 1000

// analyzeAfter brings the statistics of some tables up to date, if many rows were just added.
// Postgres would do so a minute later. Until then it takes a new release to have one
// file, and joins its files to their replicas in a time that grows with their square.
func (c *Catalog) analyzeAfter(ctx context.Context, rows int, tables string) error {
	if rows < manyRows {
		return nil
	}
	return c.exec(ctx, "ANALYZE "+tables)
}
