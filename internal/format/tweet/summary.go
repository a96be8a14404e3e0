package tweet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// maxShown is the number of places that a Summary keeps of each kind of problem.
const maxShown = 10

// A Summary says what was read, and what could not be.
type Summary struct {
	Files   int64 `json:"files"` // counting those inside archives
	Lines   int64 `json:"lines"` // that are not blank; a CSV row or an indented value counts as one
	Tweets  int64 `json:"tweets"`
	Notices int64 `json:"notices"` // lines that are sound, and hold no tweet

	BrokenLines Problems `json:"broken_lines"`
	Truncated   Problems `json:"truncated_files"` // read as far as they go
	Corrupt     Problems `json:"corrupt_files"`   // the rest of which could not be read
	Ignored     Problems `json:"ignored_files"`   // that hold no tweets
}

// Problems counts one kind of problem, and keeps the first few by file and line.
type Problems struct {
	Count int64     `json:"count"`
	First []Problem `json:"first,omitempty"`
}

// A Problem is a cause and its place. A file in an archive is ARCHIVE/MEMBER.
type Problem struct {
	File  string `json:"file"`
	Line  int64  `json:"line,omitempty"`
	Cause string `json:"cause"`
}

func (p Problem) String() string {
	file := strings.ToValidUTF8(p.File, "?")
	if p.Line == 0 {
		return file + ": " + p.Cause
	}
	return fmt.Sprintf("%s:%d: %s", file, p.Line, p.Cause)
}

func (p *Problems) add(problem Problem) {
	at, _ := slices.BinarySearchFunc(p.First, problem, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	p.First = slices.Insert(p.First, at, problem)
	p.First = p.First[:min(len(p.First), maxShown)]
	p.Count++
}

// Check fails if more than a percentage of the lines, or of the files, are
// damaged. Unless that is 0, what one stopped collector leaves behind passes:
// a few cut lines, and one truncated file.
func (s Summary) Check(percent float64) error {
	const way = "mend or leave out the files shown, or raise --max-broken"
	over := func(n, of int64) bool { return float64(n) > float64(of)*percent/100 }
	strict := percent == 0
	switch damaged := s.Truncated.Count + s.Corrupt.Count; {
	case (strict || s.BrokenLines.Count > maxShown) && over(s.BrokenLines.Count, s.Lines):
		return fault.Rejected.Errorf("%d of %d lines are broken, which is over %v%%; %s",
			s.BrokenLines.Count, s.Lines, percent, way)
	case (strict || damaged > 1 || s.Corrupt.Count > 0) && over(damaged, s.Files):
		return fault.Rejected.Errorf("%d of %d files are truncated or corrupt, which is over %v%%; %s", damaged, s.Files, percent, way)
	}
	return nil
}
