// Package vocabulary reads and writes a region's tokens with their counts.
//
// A vocabulary is a table with the columns token, occs (occurrences), ndocs
// (documents that hold the token) and weight, in any order. One that merges
// regions also has n_regions and country_codes, sorted and joined by colons.
// It does not state the number of documents that it was built from: Fit
// derives that from the weights.
package vocabulary

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/table"
)

// An Entry is one row of a vocabulary.
type Entry struct {
	Token       string
	Occurrences int64
	Documents   int64
	Weight      float32
	Regions     string // in a merged vocabulary, as "AR:MX"
}

func (e Entry) regionCount() int {
	if e.Regions == "" {
		return 0
	}
	return strings.Count(e.Regions, ":") + 1
}

// A Reader streams a vocabulary's entries. Its strings are a table.Reader's.
type Reader struct {
	t                          *table.Reader
	token, occs, ndocs, weight int
	count, regions             int                // -1 if absent
	parsed                     [rare]parsedWeight // the last one, by documents
}

type parsedWeight struct {
	text  string
	value float32
}

// NewReader reads the header.
func NewReader(t *table.Reader) (*Reader, error) {
	at, err := t.Header("token", "occs", "ndocs", "weight")
	if err != nil {
		return nil, err
	}
	return &Reader{t: t, token: at[0], occs: at[1], ndocs: at[2], weight: at[3], count: t.Column("n_regions"), regions: t.Column("country_codes")}, nil
}

// Read returns the next entry, or io.EOF. Reading may go on after a *table.RowError.
func (r *Reader) Read() (e Entry, err error) {
	cells, err := r.t.Read()
	if err != nil {
		return e, err
	}
	var ok bool
	if e.Occurrences, ok = table.Int(cells[r.occs]); !ok {
		return e, r.t.Errorf("occs is %s, not a whole number", table.Show(cells[r.occs]))
	}
	if e.Documents, ok = table.Int(cells[r.ndocs]); !ok {
		return e, r.t.Errorf("ndocs is %s, not a whole number", table.Show(cells[r.ndocs]))
	}
	if e.Weight, ok = r.parseWeight(cells[r.weight], e.Documents); !ok {
		return e, r.t.Errorf("weight is %s, not a number", table.Show(cells[r.weight]))
	}
	if r.regions >= 0 {
		e.Regions = cells[r.regions]
		if r.count >= 0 {
			if n, _ := table.Int(cells[r.count]); n != int64(e.regionCount()) {
				return e, r.t.Errorf("n_regions is %s, but country_codes lists %d", table.Show(cells[r.count]), e.regionCount())
			}
		}
	}
	switch e.Token = cells[r.token]; {
	case e.Token == "":
		return e, r.t.Errorf("the token is empty")
	case !utf8.ValidString(e.Token):
		return e, r.t.Errorf("the token %s is not in UTF-8", table.Show(e.Token))
	}
	return e, nil
}

func (r *Reader) parseWeight(text string, documents int64) (float32, bool) {
	if uint64(documents) >= rare {
		return table.Float32(text)
	}
	last := &r.parsed[documents]
	if last.text != text || text == "" {
		value, ok := table.Float32(text)
		if !ok {
			return 0, false
		}
		*last = parsedWeight{strings.Clone(text), value}
	}
	return last.value, true
}

// Each calls visit with every entry of a vocabulary, gzipped or plain, and
// returns the number of documents behind it. It stops at the first fault.
func Each(stream io.Reader, visit func(Entry)) (documents int64, err error) {
	var fit Fit
	if err := each(stream, &fit, visit); err != nil {
		return 0, err
	}
	return fit.Documents(), nil
}

// Counts is Each for those who need only the counts: any weights will do.
func Counts(stream io.Reader, visit func(Entry)) error { return each(stream, nil, visit) }

func each(stream io.Reader, fit *Fit, visit func(Entry)) error {
	t := table.NewReader(stream)
	r, err := NewReader(t)
	if err != nil {
		return err
	}
	for empty := true; ; empty = false {
		e, err := r.Read()
		switch {
		case errors.Is(err, io.EOF) && empty:
			return fault.Rejected.Errorf("the vocabulary has no tokens")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case fit != nil && !fit.Add(e):
			return t.Errorf("the weights fit no one number of documents; make each log2((documents + 0.5) / (ndocs + 0.5))")
		}
		visit(e)
	}
}

// Write writes a vocabulary as uncompressed, tab-separated text, in the
// spelling of the published files. If merged, it adds the columns of regions.
func Write(w io.Writer, entries iter.Seq[Entry], merged bool) error {
	out, header := bufio.NewWriterSize(w, 64<<10), "token\toccs\tndocs\tweight"
	if merged {
		header += "\tn_regions\tcountry_codes"
	}
	_, _ = out.WriteString(header + "\n") // it fits in the buffer
	for e := range entries {
		row := table.AppendCell(out.AvailableBuffer(), e.Token)
		row = strconv.AppendInt(append(row, '\t'), e.Occurrences, 10)
		row = strconv.AppendInt(append(row, '\t'), e.Documents, 10)
		row = appendWeight(append(row, '\t'), e.Weight)
		if merged {
			row = strconv.AppendInt(append(row, '\t'), int64(e.regionCount()), 10)
			row = append(append(row, '\t'), e.Regions...)
		}
		if _, err := out.Write(append(row, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

// appendWeight spells a number as Julia does: 8.0, 0.25, 1.0e-5.
func appendWeight(row []byte, weight float32) []byte {
	switch x := float64(weight); {
	case x == math.Trunc(x):
		return strconv.AppendFloat(row, x, 'f', 1, 32)
	case math.Abs(x) >= 1e-4:
		return strconv.AppendFloat(row, x, 'f', -1, 32)
	default:
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 32), "e-")
		if !strings.Contains(digits, ".") {
			digits += ".0"
		}
		return append(row, digits+"e-"+strings.TrimPrefix(exponent, "0")...)
	}
}
