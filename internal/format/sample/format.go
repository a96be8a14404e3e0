package sample

import (
	"bytes"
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
const version = 2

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
	ruleNotAnID, ruleUnnamedColumn, ruleUnknownColumn, ruleDuplicateID, ruleOutOfYears,
	ruleTwoRegions, ruleSourceCount, ruleRounded,
}

// The IDs are read as text, since a float would round them.
var loaders = []check.Loader{{Tool: "pandas", Code: "import pandas as pd\n" + `table = pd.read_csv(%q, sep="\t", dtype=str)`}}

// Facts are those of a list of tweet IDs.
type Facts struct {
	IDs        int64  `json:"ids,omitempty"`        // rows
	Duplicates *int64 `json:"duplicates,omitempty"` // nil if the list is too long to tell
}

func namedAsSource(name string) bool { return strings.HasPrefix(name, "ids") }

// holdsOnlyIDs reports whether a file is a table of one column, under a heading for tweet IDs.
func holdsOnlyIDs(name string, head []byte) bool {
	if !table.Named(name) {
		return false
	}
	t := table.NewReader(bytes.NewReader(head))
	_, err := NewReader(t)
	return err == nil && len(t.Columns()) == 1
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
