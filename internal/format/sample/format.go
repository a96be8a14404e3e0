package sample

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// The formats of lists of tweet IDs.
const (
	Name       collection.Format = "tweet-ids"  // a sample of a region's tweets
	SourceName collection.Format = "source-ids" // every tweet behind a region's vocabulary
)

// version is that of both formats, which are inspected alike.
const version = 5

// Format is the entry of samples in the table of formats.
var Format = table.Format(check.Format{
	Name:     Name,
	Version:  version,
	Rules:    rules,
	Inspect:  inspectIDs,
	Between:  samplesAreDisjoint,
	MayEqual: SourceName, // a small region's sample is all of its tweets
	Sniff:    func(name string, head []byte) bool { return !namedAsSource(name) && holdsOnlyIDs(name, head) },
	Summary:  summarize,
	Preview:  preview,
	Loaders:  loaders,
})

// SourceFormat is the entry of lists of source IDs.
var SourceFormat = table.Format(check.Format{
	Name:    SourceName,
	Version: version,
	Rules:   rules,
	Inspect: inspectIDs,
	Between: checkSourceLists,
	Sniff:   func(name string, head []byte) bool { return namedAsSource(name) && holdsOnlyIDs(name, head) },
	Summary: summarize,
	Preview: preview,
	Loaders: loaders,
})

var rules = []*check.Rule{
	ruleNotAnID, ruleDuplicateID, ruleOutOfYears,
	ruleTwoRegions, ruleSourceCount, ruleRounded, ruleSomeRounded,
}

// The IDs are read as text, since a float would round them.
var loaders = []check.Loader{{Tool: "pandas", Code: "import pandas as pd\n" + `table = pd.read_csv(%q, sep="\t", dtype=str)`}}

// Facts are those of a list of tweet IDs.
type Facts struct {
	IDs        int64  `json:"ids,omitempty"`        // rows
	Duplicates *int64 `json:"duplicates,omitempty"` // nil if the list is too long to tell
}

// namedAsSource reports whether a name is that which `corpus build` gives to a list of source IDs.
func namedAsSource(name string) bool {
	return strings.HasPrefix(name, "ids-") && path.Ext(name) == ".tsv"
}

// holdsOnlyIDs reports whether a file is a table of one column, whose first rows are mostly tweet IDs.
func holdsOnlyIDs(name string, head []byte) bool {
	if !table.Named(name) && !slices.Contains([]string{".txt", ".ids", ""}, path.Ext(name)) {
		return false
	}
	t := table.NewReader(bytes.NewReader(head))
	if _, err := NewReader(t); err != nil || len(t.Columns()) > 1 {
		return false
	}
	ids := 0
	for _, line := range t.Head() {
		if cells := t.Split(line); len(cells) == 1 && table.IsTweetID(cells[0]) {
			ids++
		}
	}
	return ids*2 > len(t.Head())
}

func summarize(facts release.Facts) []string {
	return check.Counted(release.FactsAs[Facts](facts).IDs, "id")
}

func preview(inspection check.Inspection) (check.Preview, error) {
	sketch, err := check.SketchAs[idSketch](inspection)
	if sketch == nil {
		return check.Preview{}, err
	}
	return check.Preview{Months: sketch.Months}, nil
}
