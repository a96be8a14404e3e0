package compare

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/compare/nearest"
)

// A Method is a way of comparing.
type Method string

// The methods.
const (
	Lexical  Method = "lexical"  // by vocabularies
	Semantic Method = "semantic" // by word vectors
	Clouds   Method = "cloud"    // one region's word vectors, projected
)

// A Study is one long computation, whose result is a set of small, named
// parts. Stored answers every question from a few of them.
type Study struct {
	Method Method `json:"method"`
	Dim    int    `json:"dim,omitempty"`
	Region string `json:"region,omitempty"` // of a cloud
}

// version changes when the same inputs would give other parts.
func (m Method) version() int {
	if m == Semantic {
		return 1
	}
	return 2
}

// The parts. Those under tokenRunPart hold a run of tokens, and are named for the last.
const (
	matrixPart     = "matrix"
	totalsPart     = "totals"
	cloudPart      = "cloud"
	particularPart = "particular/"
	tokenRunPart   = "token/"
)

// maxParticular is how many of a region's particular words a study keeps.
const maxParticular = 200

// A Plan is a study of given artifacts, with its defaults filled in.
type Plan struct {
	Study
	Inputs []release.Artifact
}

// Plan finds the study's inputs in a source, and reads none of them.
func (s Study) Plan(source release.Source) (Plan, error) {
	if s.Method == Lexical {
		inputs, err := vocabularies(source, 1)
		return Plan{Study{Method: Lexical}, inputs}, err
	}
	if s.Method == Semantic {
		m, err := modelsOf(source, s.Dim)
		if err != nil {
			return Plan{}, err
		}
		return Plan{Study{Semantic, m.dim, ""}, m.regions}, nil
	}
	m, a, err := modelOf(source, s.Region, s.Dim)
	if err != nil {
		return Plan{}, err
	}
	return Plan{Study{Clouds, m.dim, a.Region}, append(m.regions, a)}, nil
}

// Key names the plan's result. Releases that have the same inputs share it.
func (p Plan) Key() digest.Digest {
	text := fmt.Appendln(nil, p.Method.version(), p.Method, p.Dim, p.Region)
	for _, a := range p.Inputs {
		text = fmt.Appendln(text, a.Region, a.Digest)
	}
	return digest.Of(text)
}

// A Part is a piece of a study's result. Only this package reads its body.
type Part struct {
	Name string
	Body []byte
}

// Run computes the study, and hands each part to put.
func (s Study) Run(ctx context.Context, source release.Source, put func(Part) error) error {
	w := &partWriter{put: put, zip: gzip.NewWriter(nil)}
	switch s.Method {
	case Lexical:
		return studyVocabularies(ctx, source, w)
	case Semantic:
		return studyModels(ctx, source, s.Dim, w)
	default:
		return studyCloud(ctx, source, s, w)
	}
}

func studyCloud(ctx context.Context, source release.Source, s Study, w *partWriter) error {
	m, a, err := modelOf(source, s.Region, s.Dim)
	if err != nil {
		return err
	}
	cloud, err := m.cloud(ctx, a)
	if err != nil {
		return err
	}
	// A cloud is megabytes, which every visitor's browser asks for: it is kept as it is sent.
	return w.writeWith(cloudPart, func(body io.Writer) error { return View{}.Write(ctx, body, cloud, "json") })
}

// A storedMatrix holds a matrix, or the reason why the models give none. That
// is no failure of the study, whose words still have their neighbours.
type storedMatrix struct {
	Matrix  *Matrix
	Refusal string
}

func studyVocabularies(ctx context.Context, source release.Source, w *partWriter) error {
	l, err := wholeLexicon(ctx, source, 1, reading{documents: true, rates: true})
	if err != nil {
		return err
	}
	var all []totals
	for _, region := range l.regions {
		all = append(all, region.totals)
		_ = w.write(particularPart+region.Region, l.particular(region, maxParticular))
	}
	_ = w.write(totalsPart, all)
	_ = w.write(matrixPart, storedMatrix{Matrix: l.matrix()})

	// With every region's rows in the tokens' order, one sweep gathers each token's.
	sorted, places := l.tokens.sorted(), make([]int, l.tokens.len())
	for place, token := range sorted {
		places[token] = place
	}
	left := make([][]count, len(l.regions))
	for i, region := range l.regions {
		left[i] = slices.SortedFunc(region.rows, func(a, b count) int { return places[a.token] - places[b.token] })
	}
	runs := runWriter[[]int64]{w: w, size: 64}
	for _, token := range sorted {
		occurrences := make([]int64, len(left))
		for i := range left {
			for ; len(left[i]) > 0 && left[i][0].token == token; left[i] = left[i][1:] {
				occurrences[i] += left[i][0].occurrences
			}
		}
		if err := runs.add(l.tokens.at(token), occurrences); err != nil {
			return err
		}
	}
	return runs.flush()
}

// A storedNeighbour takes half the room of a Neighbour.
type storedNeighbour struct {
	Token    string
	Distance uint16 // in steps of 1/distanceSteps
}

func studyModels(ctx context.Context, source release.Source, dim int, w *partWriter) error {
	m, err := modelsOf(source, dim)
	if err != nil {
		return err
	}
	g, err := m.graphs(ctx)
	if err != nil {
		return err
	}
	defer g.close()

	var stored storedMatrix
	if stored.Matrix, err = g.matrix(); errors.Is(err, fault.Invalid) {
		stored.Refusal = err.Error()
	} else if err != nil {
		return err
	}
	_ = w.write(matrixPart, stored)

	runs := runWriter[[][]storedNeighbour]{w: w, size: 32}
	err = g.each(func(token int32, byRegion [][]nearest.Neighbour) error {
		lists := make([][]storedNeighbour, len(byRegion))
		for i, neighbours := range byRegion {
			for _, n := range neighbours[:min(shownNeighbours, len(neighbours))] {
				lists[i] = append(lists[i], storedNeighbour{g.tokens[n.Index], uint16(math.Round(float64(n.Distance) * distanceSteps))})
			}
		}
		return runs.add(g.tokens[token], lists)
	})
	if err != nil {
		return err
	}
	return runs.flush()
}

// A partWriter remembers its first failure, and writes nothing after it.
type partWriter struct {
	put func(Part) error
	zip *gzip.Writer
	err error
}

func (w *partWriter) write(name string, value any) error {
	return w.writeWith(name, func(body io.Writer) error { return gob.NewEncoder(body).Encode(value) })
}

func (w *partWriter) writeWith(name string, encode func(io.Writer) error) error {
	if w.err != nil {
		return w.err
	}
	var body bytes.Buffer
	w.zip.Reset(&body)
	w.err = errors.Join(encode(w.zip), w.zip.Close())
	if w.err == nil {
		w.err = w.put(Part{name, body.Bytes()})
	}
	return w.err
}

// A partReader keeps its buffers from one part to the next, as they cost more to make than a small part does to read.
type partReader struct{ zip gzip.Reader }

func (r *partReader) read(p Part, value any) error {
	if err := r.zip.Reset(bytes.NewReader(p.Body)); err != nil {
		return err
	}
	return gob.NewDecoder(&r.zip).Decode(value)
}

// A tokenRun holds a value for each of some consecutive tokens, in their order.
type tokenRun[T any] struct {
	Tokens []string
	Values []T
}

// A runWriter writes a part for every size tokens.
type runWriter[T any] struct {
	w    *partWriter
	size int
	run  tokenRun[T]
}

func (r *runWriter[T]) add(token string, value T) error {
	r.run.Tokens = append(r.run.Tokens, token)
	r.run.Values = append(r.run.Values, value)
	if len(r.run.Tokens) < r.size {
		return nil
	}
	return r.flush()
}

func (r *runWriter[T]) flush() error {
	run := r.run
	r.run = tokenRun[T]{}
	if len(run.Tokens) == 0 {
		return r.w.err
	}
	return r.w.write(tokenRunPart+run.Tokens[len(run.Tokens)-1], run)
}
