package release

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Difference is what changed from one set of artifacts to another, file by
// file. Each list is in the order of paths.
type Difference struct {
	Added     []Artifact `json:"added"`
	Removed   []Artifact `json:"removed"`
	Changed   []Change   `json:"changed"`
	Unchanged int        `json:"unchanged"`
	// Cells sums up those of the files above that are shards or belong to folders.
	Cells []CellChange `json:"cells,omitempty"`
}

// A CellChange is a cell of many files that came, went or changed. Old and New
// stand for its files as in a Filling, and are empty where it has none.
type CellChange struct {
	Change
	OldFiles int        `json:"old_files"`
	NewFiles int        `json:"new_files"`
	Files    Difference `json:"-"`
}

// Path returns the cell's pattern or folder.
func (c CellChange) Path() string { return cmp.Or(c.New.Path, c.Old.Path) }

// Verb says what became of the cell: "added", "removed" or "changed".
func (c CellChange) Verb() string {
	switch {
	case c.OldFiles == 0:
		return "added"
	case c.NewFiles == 0:
		return "removed"
	default:
		return "changed"
	}
}

// Details is that of a Change, after the number of files.
func (c CellChange) Details() []string {
	switch {
	case c.OldFiles == 0 || c.NewFiles == 0:
		return []string{words.Count(c.OldFiles+c.NewFiles, "file") + ", " + words.Bytes(c.Old.Size+c.New.Size)}
	case c.OldFiles == c.NewFiles:
		return c.Change.Details()
	default:
		files := fmt.Sprintf("files %s → %s", humanize.Comma(int64(c.OldFiles)), humanize.Comma(int64(c.NewFiles)))
		return append([]string{files}, c.Change.Details()...)
	}
}

// A Change is a file that has other bytes, or another path.
type Change struct {
	Old     Artifact       `json:"old,omitzero"`
	New     Artifact       `json:"new,omitzero"`
	Facts   []FactChange   `json:"facts,omitempty"` // by name; without the metrics
	Metrics []MetricChange `json:"metrics,omitempty"`
}

// A FactChange is one fact, named as in a manifest ("words", "training.epochs").
// A value that is absent on one side is nil.
type FactChange struct {
	Name string          `json:"name"`
	Old  json.RawMessage `json:"old"`
	New  json.RawMessage `json:"new"`
}

// A MetricChange is a result that a card gives for its own model, and that
// moved, came (Old is nil) or went (New is nil).
type MetricChange struct {
	Old *Metric `json:"old"`
	New *Metric `json:"new"`
}

// Diff compares two sets of cells, which must have their digests and facts.
func Diff(old, replacement []Filling) Difference {
	d := Difference{Added: []Artifact{}, Removed: []Artifact{}, Changed: []Change{}}
	gone := map[collection.Cell]Filling{}
	for _, was := range old {
		gone[was.Cell] = was
	}
	for _, now := range replacement {
		d.compare(gone[now.Cell], now)
		delete(gone, now.Cell)
	}
	for _, was := range gone {
		d.compare(was, Filling{})
	}
	SortByPath(d.Added)
	SortByPath(d.Removed)
	slices.SortFunc(d.Changed, func(a, b Change) int { return cmp.Compare(a.New.Path, b.New.Path) })
	slices.SortFunc(d.Cells, func(a, b CellChange) int { return cmp.Compare(a.Path(), b.Path()) })
	return d
}

// compare adds what became of one cell.
func (d *Difference) compare(was, now Filling) {
	files := diffFiles(was.Files, now.Files)
	d.Added = append(d.Added, files.Added...)
	d.Removed = append(d.Removed, files.Removed...)
	d.Changed = append(d.Changed, files.Changed...)
	d.Unchanged += files.Unchanged
	if files.Empty() || !was.Many() && !now.Many() {
		return
	}
	d.Cells = append(d.Cells, CellChange{changeOf(was.Artifact, now.Artifact), len(was.Files), len(now.Files), files})
}

func diffFiles(old, replacement Files) (d Difference) {
	for _, a := range replacement {
		switch was, ok := old.Counterpart(a, replacement); {
		case !ok:
			d.Added = append(d.Added, a)
		case was.Digest == a.Digest && was.Path == a.Path:
			d.Unchanged++
		default:
			d.Changed = append(d.Changed, changeOf(was, a))
		}
	}
	for _, a := range old {
		if _, ok := replacement.Counterpart(a, old); !ok {
			d.Removed = append(d.Removed, a)
		}
	}
	return d
}

func changeOf(was, now Artifact) Change {
	return Change{was, now, diffFacts(was.Facts, now.Facts), diffMetrics(was.Facts, now.Facts)}
}

// Lone leaves out the files that Cells sums up.
func (d Difference) Lone() Difference {
	summed := map[collection.Cell]bool{}
	for _, c := range d.Cells {
		summed[c.Old.Cell], summed[c.New.Cell] = true, true
	}
	isSummed := func(a Artifact) bool { return summed[a.Cell] }
	return Difference{
		Added:   slices.DeleteFunc(slices.Clone(d.Added), isSummed),
		Removed: slices.DeleteFunc(slices.Clone(d.Removed), isSummed),
		Changed: slices.DeleteFunc(slices.Clone(d.Changed), func(c Change) bool { return isSummed(c.New) }),
	}
}

// A FileChange is one line of a list that mixes all three sorts of change.
type FileChange struct {
	Verb string // as for a CellChange
	Artifact
}

// List returns up to limit of the files that differ, by path, and counts the rest.
func (d Difference) List(limit int) (files []FileChange, more int) {
	for _, a := range d.Added {
		files = append(files, FileChange{"added", a})
	}
	for _, a := range d.Removed {
		files = append(files, FileChange{"removed", a})
	}
	for _, c := range d.Changed {
		files = append(files, FileChange{"changed", c.New})
	}
	slices.SortFunc(files, func(a, b FileChange) int { return cmp.Compare(a.Path, b.Path) })
	return files[:min(len(files), limit)], max(len(files)-limit, 0)
}

// Empty reports whether the two sets are the same.
func (d Difference) Empty() bool { return len(d.Added)+len(d.Removed)+len(d.Changed) == 0 }

func (d Difference) String() string {
	return fmt.Sprintf("%d added, %d removed, %d changed, %d unchanged", len(d.Added), len(d.Removed), len(d.Changed), d.Unchanged)
}

// Details says what changed in a phrase each, such as "words 18,496 → 18,502".
// It is plain text, some of it from the files.
func (c Change) Details() (phrases []string) {
	if c.Old.Path != c.New.Path {
		phrases = append(phrases, "was "+c.Old.Path)
	}
	if c.Old.Size != c.New.Size {
		phrases = append(phrases, fmt.Sprintf("bytes %s → %s", humanize.Comma(c.Old.Size), humanize.Comma(c.New.Size)))
	}
	for _, fact := range c.Facts {
		phrases = append(phrases, fact.String())
	}
	for _, metric := range c.Metrics {
		phrases = append(phrases, metric.String())
	}
	return phrases
}

func (c FactChange) String() string {
	show := func(value json.RawMessage) string {
		if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			return humanize.Comma(n)
		}
		if value == nil {
			return "none"
		}
		return strings.Trim(string(value), `"`)
	}
	return fmt.Sprintf("%s %s → %s", c.Name, show(c.Old), show(c.New))
}

func (c MetricChange) String() string {
	switch {
	case c.Old == nil:
		return fmt.Sprintf("%s none → %g", c.New.Label(), c.New.Value)
	case c.New == nil:
		return fmt.Sprintf("%s %g → none", c.Old.Label(), c.Old.Value)
	case c.New.Gain(*c.Old) < 0:
		return fmt.Sprintf("%s %g → %g (worse)", c.New.Label(), c.Old.Value, c.New.Value)
	}
	return fmt.Sprintf("%s %g → %g (better)", c.New.Label(), c.Old.Value, c.New.Value)
}

// diffFacts works on the facts' JSON, so that a new fact needs no code here.
func diffFacts(old, replacement Facts) (changes []FactChange) {
	before, after := flatten(old), flatten(replacement)
	delete(before, metricsKey)
	delete(after, metricsKey)
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !bytes.Equal(before[name], after[name]) {
			changes = append(changes, FactChange{name, before[name], after[name]})
		}
	}
	return changes
}

// flatten gives the values in a JSON object by their dotted names. It returns nil for other JSON.
func flatten(object []byte) map[string]json.RawMessage {
	var values map[string]json.RawMessage
	if json.Unmarshal(object, &values) != nil {
		return nil
	}
	for name, value := range maps.Clone(values) {
		for innerName, innerValue := range flatten(value) {
			delete(values, name)
			values[name+"."+innerName] = innerValue
		}
	}
	return values
}

func diffMetrics(old, replacement Facts) (changes []MetricChange) {
	before, after := old.MetricsOf(""), replacement.MetricsOf("")
	kept := map[Metric]bool{}
	for _, m := range after {
		was, ok := m.Counterpart(before)
		kept[was] = ok
		switch {
		case !ok:
			changes = append(changes, MetricChange{nil, &m})
		case m.Gain(was) != 0:
			changes = append(changes, MetricChange{&was, &m})
		}
	}
	for _, m := range before {
		if !kept[m] {
			changes = append(changes, MetricChange{&m, nil})
		}
	}
	return changes
}
