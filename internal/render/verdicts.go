package render

import (
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/release/verdict"
)

// Verdicts are those recorded on a release's regions.
type Verdicts []verdict.Recorded

// Table returns a row for each.
func (v Verdicts) Table() Table {
	t := Table{Columns: []Column{{"code", false}, {"verdict", false}, {"judged by", false}, {"IDs", true}, {"found", true}, {"recorded", false}}}
	for _, r := range v {
		t.Rows = append(t.Rows, []Entry{
			Text(r.Region.Region), Text(string(r.Verdict)), Text(string(r.List)),
			figure(&r.IDs, humanize.Comma), figure(&r.Found, humanize.Comma), Text(r.RecordedAt.Format(time.DateOnly)),
		})
	}
	return t
}
