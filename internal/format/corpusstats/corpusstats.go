// Package corpusstats reads and writes corpus.json, the size of the corpus
// behind a release:
//
//	{"regions": {"MX": {"users": 1517000, "tweets": 115530000, "basis": "declared"}}}
//
// A figure that is not known is left out. Figures are declared unless they say
// that they were measured. Unknown keys are refused, so that a misspelt figure
// is not taken for an unknown one, and so that no tweet can hide in the file.
package corpusstats

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ingeotec/acervo/internal/base/digest"
)

const (
	maxSize  = 16 << 20
	maxCount = 1e14 // keeps sums far from overflow
)

// A Basis says where figures come from.
type Basis string

// The bases.
const (
	Measured Basis = "measured" // counted from tweets
	Declared Basis = "declared" // stated by a person
)

// Stats is the content of a corpus.json.
type Stats struct {
	Pipeline string             `json:"pipeline,omitempty"` // the rules that measured it
	Origin   string             `json:"origin,omitempty"`   // where declared figures were read
	Regions  map[string]Figures `json:"regions"`            // by code
	Dropped  map[string]int64   `json:"dropped,omitempty"`  // tweets, by reason
	Seed     *uint64            `json:"seed,omitempty"`     // of the samples
	// SourceIDs identifies, by region, the lists too long to be published.
	SourceIDs map[string]digest.Ref `json:"source_ids,omitempty"`
}

// Figures are the size of one region's corpus. Nil is unknown.
type Figures struct {
	Users  *int64 `json:"users,omitempty"`
	Tweets *int64 `json:"tweets,omitempty"`
	Tokens *int64 `json:"tokens,omitempty"`
	Basis  Basis  `json:"basis"`
}

// UnmarshalJSON takes a whole number in any of JSON's spellings, since data
// frames write 1517000 as 1517000.0 or 1.517e6.
func (f *Figures) UnmarshalJSON(data []byte) error {
	given := struct {
		Users, Tweets, Tokens *float64
		Basis                 Basis
	}{Basis: Declared}
	err := decode(data, &given)
	if err != nil {
		// Its offset is into data, not into the file.
		return errors.New(describe(err))
	}
	if given.Basis != Measured && given.Basis != Declared {
		return fmt.Errorf("basis is %.40q, want %s or %s", given.Basis, Measured, Declared)
	}
	count := func(n *float64) *int64 {
		if n == nil {
			return nil
		}
		if *n < 0 || *n > maxCount || *n != math.Trunc(*n) {
			err = fmt.Errorf("%v is not a count", *n)
		}
		return new(int64(*n))
	}
	*f = Figures{count(given.Users), count(given.Tweets), count(given.Tokens), given.Basis}
	return err
}

// Read reads a corpus.json.
func Read(r io.Reader) (*Stats, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("it is over %d MiB", maxSize>>20)
	}
	stats := new(Stats)
	if err = json.Unmarshal(data, new(json.RawMessage)); err == nil {
		err = decode(data, stats)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte{'\n'}), err)
	}
	if err != nil {
		return nil, errors.New(describe(err))
	}
	if stats.Regions == nil {
		return nil, errors.New(`it has no "regions"`)
	}
	return stats, nil
}

func decode(data []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(v)
}

// describe keeps Go's types out of a message.
func describe(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return strings.TrimSuffix(fmt.Sprintf("unexpected %s under %q", wrong.Value, strings.ToLower(wrong.Field)), ` under ""`)
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

// Region returns the figures of a region, whose code the file may give in any letter
// case. A nil Stats has none.
func (s *Stats) Region(code string) (Figures, bool) {
	if s == nil {
		return Figures{}, false
	}
	if figures, ok := s.Regions[code]; ok {
		return figures, true
	}
	for given, figures := range s.Regions {
		if strings.EqualFold(given, code) {
			return figures, true
		}
	}
	return Figures{}, false
}

// Write writes the file. The same Stats give the same bytes.
func (s *Stats) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(s)
}
