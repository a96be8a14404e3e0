package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Facts are what was read from inside an artifact: a JSON object, or nil if
// nothing was. The keys belong to the artifact's format. They stand in signed
// manifests, so a format never renames or retypes one, and keys that this
// program does not know are written back as they were read.
type Facts []byte

// NewFacts encodes a format's own struct of facts. It panics if JSON cannot
// hold the value, so a format must keep NaN and infinity out of it.
func NewFacts(value any) Facts {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	var facts Facts
	if err := facts.UnmarshalJSON(data); err != nil {
		panic(err)
	}
	return facts
}

// FactsAs decodes facts into a format's own struct. A fact that is absent, or
// of another type, is left at zero.
func FactsAs[T any](facts Facts) T {
	var value T
	if len(facts) > 0 {
		_ = json.Unmarshal(facts, &value)
	}
	return value
}

// MarshalJSON implements json.Marshaler.
func (f Facts) MarshalJSON() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (f *Facts) UnmarshalJSON(data []byte) error {
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		return err
	}
	switch text := compact.Bytes(); {
	case string(text) == "{}", string(text) == "null":
		*f = nil
	case text[0] == '{':
		*f = text
	default:
		return fmt.Errorf("facts must be an object, not %.40s", text)
	}
	return nil
}

// String returns the facts' JSON.
func (f Facts) String() string {
	if len(f) == 0 {
		return "{}"
	}
	return string(f)
}

// A Fact is one of an artifact's facts, named as in a manifest.
type Fact struct {
	Name   string
	Number *int64 // nil unless it is a whole number
	Text   string
}

// List returns all facts except the metrics, by name, with the nested ones last.
// A list of objects, such as a table's columns, is given as its length.
func (f Facts) List() []Fact {
	plain := strings.NewReplacer(`"`, "", "[", "", "]", "", ",", ", ")
	var facts []Fact
	for _, change := range diffFacts(nil, f) {
		fact := Fact{Name: change.Name, Text: plain.Replace(string(change.New))}
		if n, err := strconv.ParseInt(string(change.New), 10, 64); err == nil {
			fact.Number = &n
		}
		var objects []struct{}
		if json.Unmarshal(change.New, &objects) == nil && len(objects) > 0 {
			fact.Number, fact.Text = new(int64(len(objects))), strconv.Itoa(len(objects))
		}
		facts = append(facts, fact)
	}
	slices.SortStableFunc(facts, func(a, b Fact) int { return strings.Count(a.Name, ".") - strings.Count(b.Name, ".") })
	return facts
}
