package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// A Difference is what changed from one set of artifacts to another, cell by
// cell. Each list is in the order of paths.
type Difference struct {
	Added     []Artifact `json:"added"`
	Removed   []Artifact `json:"removed"`
	Changed   []Change   `json:"changed"`
	Unchanged int        `json:"unchanged"`
}

// A Change is a cell filled by other bytes, or under another path.
type Change struct {
	Old     Artifact       `json:"old"`
	New     Artifact       `json:"new"`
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

// Diff compares two sets of artifacts, which must have their digests and facts.
func Diff(old, replacement []Artifact) Difference {
	d := Difference{Added: []Artifact{}, Removed: []Artifact{}, Changed: []Change{}}
	before, after := ByCell(old), ByCell(replacement)
	for _, a := range replacement {
		switch was, ok := before[a.Cell]; {
		case !ok:
			d.Added = append(d.Added, a)
		case was.Digest == a.Digest && was.Path == a.Path:
			d.Unchanged++
		default:
			d.Changed = append(d.Changed, Change{was, a, diffFacts(was.Facts, a.Facts), diffMetrics(was.Facts, a.Facts)})
		}
	}
	for _, a := range old {
		if _, ok := after[a.Cell]; !ok {
			d.Removed = append(d.Removed, a)
		}
	}
	return d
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
