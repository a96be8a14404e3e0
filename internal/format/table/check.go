package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleHeader = errorRule("table/header", "No line near the top of a table names the columns that its format needs, once each.",
		"correct the header, or check that it is the right file")
	ruleNoRows = errorRule("table/no-rows", "A table has a header and nothing below it.", "export it again")
)

func isTable(format collection.Format) bool {
	return slices.Contains([]collection.Format{collection.TweetIDs, collection.SourceIDs, collection.Vocabulary, collection.Emojis}, format)
}

// A rowReader is a format's view of a table.
type rowReader[Row any] interface{ Read() (Row, error) }

// inspectTable gives each sound row of a table to visit, reports the others
// under badRow, and stops at the first sign of tweet text. It returns whether
// it read some rows and reached the end.
func inspectTable[Row any, R rowReader[Row]](f *file, open func(*table.Reader) (R, error), badRow *Rule, visit func(row Row, line int64)) bool {
	t := table.NewReader(f.r)
	head := t.Head()
	r, err := open(t)
	guard := tweetGuard{report: &f.report}
	if guard.inHead(head, t.Columns()) {
		return false
	}
	// With no header to end it, what passed for a title may be rows.
	if title := head[:len(head)-len(t.Head())]; len(t.Columns()) == 0 && slices.ContainsFunc(title, guard.inRow) {
		return false
	}
	if err != nil {
		if !guard.inRest(t) {
			reportUnreadable(f, t, err)
		}
		return false
	}
	for rows := 0; ; {
		row, err := r.Read()
		bad, _ := err.(*table.RowError) //nolint:errorlint // never wrapped, and this is the hot loop
		switch {
		case err != nil && bad == nil && !errors.Is(err, io.EOF):
			reportUnreadable(f, t, err)
			return false
		case err != nil && bad == nil:
			if rows == 0 && !f.broke(badRow) {
				f.add(ruleNoRows, 0, "the table has no rows")
			}
			if rows == 0 { // what passed for a title and a header may be texts
				for _, line := range head {
					f.vetting.passOver(line)
				}
			}
			f.vetting.ended = true
			return rows > 0
		case guard.inRow(t.Line()):
			return false
		case bad != nil:
			f.add(badRow, bad.Line, "%s", bad.Problem)
			f.vetting.passOver(t.Line())
		default:
			rows++
			visit(row, t.Line().Number)
		}
	}
}

func reportUnreadable(f *file, t *table.Reader, err error) {
	if bad, ok := errors.AsType[*table.RowError](err); ok {
		f.add(ruleHeader, bad.Line, "%s", bad.Problem)
	} else if errors.Is(err, table.ErrLongLine) {
		f.add(ruleLimit, t.Line().Number, "%v", err)
	} else {
		f.add(ruleHeader, 0, "%v", err)
	}
}

// reread gives visit the sound rows of a table that an inspection has read to its end.
func reread[Row any, R rowReader[Row]](ctx context.Context, it *item, open func(*table.Reader) (R, error), visit func(row Row, line int64)) error {
	file, err := it.open(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()

	t := table.NewReader(file)
	r, err := open(t)
	for err == nil {
		var row Row
		if row, err = r.Read(); err == nil {
			visit(row, t.Line().Number)
		} else if _, bad := errors.AsType[*table.RowError](err); bad {
			err = nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(ctx.Err(), fmt.Errorf("%s: %w", it.Path, err))
}

// grids splits items into those of each kind and variant, which differ only in region.
func grids(items []*item) (groups [][]*item) {
	for _, it := range items {
		i := slices.IndexFunc(groups, func(g []*item) bool { return g[0].Kind == it.Kind && g[0].Variant == it.Variant })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], it)
	}
	return groups
}
