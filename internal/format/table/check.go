package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
)

var (
	ruleHeader = check.ErrorRule("table/header", "No line near the top of a table names the columns that its format needs, once each.",
		"correct the header, or check that it is the right file")
	ruleNoRows = check.ErrorRule("table/no-rows", "A table has a header and nothing below it.", "export it again")
)

// Format completes a format whose files are tables with what all such share:
// gzip, the rules of tables, and the guard against tweet text.
func Format(format check.Format) *check.Format {
	format.Rules = append(format.Rules, ruleHeader, ruleNoRows, RuleTweetText, RuleUnproven, ruleUnread)
	format.Gzip = true
	format.Guard = &check.Guard{Suspects: holdsTweetFields, Conclude: reportUnread}
	format.Memory = func(subject check.Subject) int64 { return SeenSetFor(subject).ExpectedBytes() }
	return &format
}

// Named reports whether a file's name, without any .gz, is one under which tables are saved.
func Named(name string) bool {
	return slices.Contains([]string{".tsv", ".csv", ".json", ".jsonl"}, path.Ext(name))
}

// HasColumns returns a check.Format's Sniff for the tables that have these columns.
func HasColumns(columns ...string) func(name string, head []byte) bool {
	return func(name string, head []byte) bool {
		if !Named(name) {
			return false
		}
		_, err := NewReader(bytes.NewReader(head)).Header(columns...)
		return err == nil
	}
}

// SeenSetFor returns a set with room for a table's rows, which it guesses from
// the size. A typical row takes 8 bytes with gzip, and 20 without.
func SeenSetFor(subject check.Subject) *bounded.SeenSet {
	if subject.Compressed() {
		return &bounded.SeenSet{Expected: subject.Size / 8}
	}
	return &bounded.SeenSet{Expected: subject.Size / 20}
}

// A rowReader is a format's view of a table.
type rowReader[Row any] interface{ Read() (Row, error) }

// An idReader reads a table whose rows are tweets' IDs.
type idReader interface{ IDColumn() int }

// A describedReader reads a table whose rows may describe their subject in words.
type describedReader interface {
	// OnlyDescribes reports whether the words in the last row, which was sound, are no more than that.
	OnlyDescribes() bool
}

// Inspect gives each sound row of a table to visit, reports the others
// under badRow, and stops at the first sign of tweet text. It returns whether
// it read some rows and reached the end.
func Inspect[Row any, R rowReader[Row]](f *check.File, open func(*Reader) (R, error), badRow *check.Rule, visit func(row Row, line int64)) bool {
	t := NewReader(f.Reader)
	head := t.Head()
	r, err := open(t)
	guard := tweetGuard{report: &f.Report}
	if guard.inHead(head, t.Columns()) {
		return false
	}
	title := head[:len(head)-len(t.Head())]
	if len(t.Columns()) > 0 {
		title = title[:len(title)-1]
	}
	if guard.inTitle(title) {
		return false
	}
	if err != nil {
		if !guard.inRest(t) {
			reportUnreadable(f, t, err)
		}
		return false
	}

	beside := NewIDGuard(t.Columns())
	ids, listsIDs := any(r).(idReader)
	if listsIDs {
		beside.knowIDs(ids.IDColumn())
	}
	described, isDescribed := any(r).(describedReader)
	rows := 0
	for {
		row, err := r.Read()
		bad, _ := err.(*RowError) //nolint:errorlint // never wrapped, and this is the hot loop
		if err != nil && bad == nil {
			return !beside.Refuses(f) && conclude(f, t, err, head, rows > 0, badRow)
		}
		if !beside.Add(t.cells, t.Line().Number) {
			// The table is refused either way, but what is certain outranks a doubt.
			if !guard.inRow(t.Line()) && !guard.inRest(t) {
				beside.Refuses(f)
			}
			return false
		}
		vetted := bad == nil && (listsIDs && !beside.newFault || isDescribed && described.OnlyDescribes())
		if !vetted && guard.inRow(t.Line()) {
			return false
		}
		if bad != nil {
			f.Add(badRow, bad.Line, "%s", bad.Problem)
			doubt(f, t.Line())
			continue
		}
		rows++
		visit(row, t.Line().Number)
	}
}

// conclude reports on the error that ended a table, and returns whether it was read whole and had rows.
func conclude(f *check.File, t *Reader, end error, head []Line, hasRows bool, badRow *check.Rule) bool {
	if !errors.Is(end, io.EOF) {
		reportUnreadable(f, t, end)
		return false
	}
	f.Vetting.ReachedEnd = true
	if hasRows {
		return true
	}
	if !f.Broke(badRow) {
		f.Add(ruleNoRows, 0, "the table has no rows")
	}
	for _, line := range head { // what was taken for a title and a header may be tweets
		doubt(f, line)
	}
	return false
}

func reportUnreadable(f *check.File, t *Reader, err error) {
	if bad, ok := errors.AsType[*RowError](err); ok {
		f.Add(ruleHeader, bad.Line, "%s", bad.Problem)
	} else if errors.Is(err, ErrLongLine) {
		f.Add(check.RulePastLimit, t.Line().Number, "%v", err)
	} else {
		f.Add(ruleHeader, 0, "%v", err)
	}
}

// Reread gives visit the sound rows of a table that an inspection has read to its end.
func Reread[Row any, R rowReader[Row]](ctx context.Context, it *check.Item, open func(*Reader) (R, error), visit func(row Row, line int64)) error {
	file, err := it.Open(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()

	t := NewReader(file)
	r, err := open(t)
	for err == nil {
		var row Row
		if row, err = r.Read(); err == nil {
			visit(row, t.Line().Number)
		} else if _, bad := errors.AsType[*RowError](err); bad {
			err = nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(ctx.Err(), fmt.Errorf("%s: %w", it.Path, err))
}
