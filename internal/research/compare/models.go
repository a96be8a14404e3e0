package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/compare/nearest"
)

// The authors' settings.
const (
	sharedBy       = 5  // regions whose models must have a token
	wordNeighbours = 33 // for each token
)

// dimOf returns the dimension that a cell promises, or 0.
func dimOf(a release.Artifact) int {
	dim, _ := strconv.Atoi(a.Variant)
	return dim
}

// vectorsIn lists a source's .vec files, and then each .bin that stands in for
// a missing one. A .bin costs a read for every n-gram, so only a local one does.
func vectorsIn(source release.Source) []release.Artifact {
	found := slices.Clone(release.OfFormat(source, fasttext.VecName))
	for _, bin := range release.OfFormat(source, fasttext.BinName) {
		same := func(a release.Artifact) bool { return a.Region == bin.Region && dimOf(a) == dimOf(bin) }
		if bin.Source != "" && !slices.ContainsFunc(found, same) {
			found = append(found, bin)
		}
	}
	return found
}

// dimsOf lists the dimensions of a source's word vectors. The first is the
// default: the widest that enough regions have.
func dimsOf(source release.Source) []int {
	regions := map[int]int{}
	for _, a := range withoutAll(vectorsIn(source)) {
		regions[dimOf(a)] = min(sharedBy, regions[dimOf(a)]+1)
	}
	return slices.SortedFunc(maps.Keys(regions), func(a, b int) int { return cmp.Or(regions[b]-regions[a], b-a) })
}

// models are a source's word vectors of one dimension.
type models struct {
	source  release.Source
	dim     int
	all     []release.Artifact // one for each region
	regions []release.Artifact // the same, without ALL
	meter   meter
}

// A meter is told of each pass over a model, in bytes of its size.
type meter interface {
	io.Writer
	Add(bytes int64)
}

// modelsOf finds the models of a dimension, or of the default one for 0.
func modelsOf(source release.Source, dim int) (*models, error) {
	dims := dimsOf(source)
	switch {
	case len(dims) == 0:
		return nil, fault.NotFound.Errorf("no region has word vectors here; name a release with .vec files, or a folder with .vec or .bin files")
	case dim == 0:
		dim = dims[0]
	case !slices.Contains(dims, dim):
		return nil, fault.NotFound.Errorf("no region has word vectors of %d dimensions here; choose from %v, or leave the dimension out", dim, dims)
	}
	all := byRegion(source.Collection(), slices.DeleteFunc(vectorsIn(source), func(a release.Artifact) bool {
		return dimOf(a) != dim
	}))
	return &models{source, dim, all, withoutAll(all), (*progress.Bar)(nil)}, nil
}

// errEnough ends eachRow early, and is no failure.
var errEnough = errors.New("enough")

// A visitor is given a word, and asks for its vector only if it needs it.
type visitor func(word []byte, vector func() ([]float32, error)) error

// eachRow visits the rows of a model whose words are tokens.
func (m *models) eachRow(ctx context.Context, a release.Artifact, visit visitor) error {
	tokens := func(word []byte, vector func() ([]float32, error)) error {
		if string(word) == fasttext.EndOfLine || !utf8.Valid(word) {
			return nil
		}
		return visit(word, vector)
	}
	err := release.Read(ctx, m.source, a, func(file release.File) error {
		if m.source.Collection().FormatOf(a.Cell) == fasttext.BinName {
			return m.eachOfBin(ctx, file, a.Size, tokens)
		}
		return m.eachOfVec(io.TeeReader(file, m.meter), tokens)
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

func (m *models) eachOfVec(r io.Reader, visit visitor) error {
	rows, err := fasttext.NewVecReader(r)
	if err != nil {
		return err
	}
	var row fasttext.Row
	vector := func() ([]float32, error) { return row.Vector() } //nolint:gocritic // row.Vector would keep the empty row
	for err = m.promises(rows.Dim); err == nil; {
		if row, err = rows.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err = visit(row.Word, vector); err != nil {
			err = fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
	return err
}

func (m *models) eachOfBin(ctx context.Context, r io.ReaderAt, size int64, visit visitor) error {
	model, err := fasttext.OpenBin(r, size)
	if err != nil {
		return err
	}
	const wordsAStep = 128
	id := 0
	vector := func() ([]float32, error) { return model.FiniteVector(id) }
	for err = m.promises(int(model.Dim)); err == nil && id < int(model.Words); id++ {
		err = cmp.Or(visit(model.Word(id), vector), ctx.Err())
		// A .bin is read here and there, so it is metered by its words.
		if id%wordsAStep == 0 {
			m.meter.Add(size / int64(model.Words) * int64(min(wordsAStep, int(model.Words)-id)))
		}
	}
	return err
}

// promises refuses a model of another dimension than its name gives.
func (m *models) promises(dim int) error {
	if m.dim != 0 && dim != m.dim {
		return fault.Rejected.Errorf("its vectors have %d dimensions, and its name promises %d; rename it", dim, m.dim)
	}
	return nil
}

// shared holds the tokens that enough regions' models have.
type shared struct {
	tokens  []string // sorted
	numbers map[string]int32
}

// share finds the tokens of at least sharedBy models, or of all if there are fewer.
func (m *models) share(ctx context.Context) (shared, error) {
	var mu sync.Mutex
	words, byRegion := newNumbering(), make([][]int32, len(m.regions))
	err := inParallel(ctx, m.regions, func(ctx context.Context, i int) error {
		return m.eachRow(ctx, m.regions[i], func(text []byte, _ func() ([]float32, error)) error {
			word := string(text)
			mu.Lock()
			defer mu.Unlock()
			byRegion[i] = append(byRegion[i], words.number(word, hashOf(word)))
			return nil
		})
	})
	regions := make([]int, words.len())
	for _, own := range byRegion {
		slices.Sort(own)
		for _, word := range slices.Compact(own) {
			regions[word]++
		}
	}
	s := shared{numbers: map[string]int32{}}
	for word, count := range regions {
		if count >= min(sharedBy, len(m.regions)) {
			s.tokens = append(s.tokens, words.at(int32(word)))
		}
	}
	slices.Sort(s.tokens)
	for i, token := range s.tokens {
		s.numbers[token] = int32(i)
	}
	return s, err
}

// eachShared visits a model's shared tokens in its own order, which is by frequency.
func (m *models) eachShared(ctx context.Context, a release.Artifact, s shared, visit func(token int32, vector []float32)) error {
	seen := make([]bool, len(s.tokens))
	return m.eachRow(ctx, a, func(word []byte, vectorOf func() ([]float32, error)) error {
		token, ok := s.numbers[string(word)]
		if !ok || seen[token] {
			return nil
		}
		seen[token] = true
		vector, err := vectorOf()
		if err == nil {
			visit(token, vector)
		}
		return err
	})
}

// graph returns a model's shared tokens, and their neighbours among themselves.
// With fewer than two tokens the graph is empty.
func (m *models) graph(ctx context.Context, a release.Artifact, s shared) (tokens []int32, g nearest.Graph, err error) {
	var vectors *nearest.Vectors
	err = m.eachShared(ctx, a, s, func(token int32, vector []float32) {
		if vectors == nil {
			vectors = nearest.NewVectors(len(vector), len(s.tokens))
		}
		vectors.Add(vector)
		tokens = append(tokens, token)
	})
	if err == nil && len(tokens) > 1 {
		g, err = nearest.All(ctx, vectors, min(wordNeighbours, len(tokens)-1))
	}
	return tokens, g, err
}

func (m *models) String() string {
	return strings.TrimPrefix(strconv.Itoa(m.dim)+"d word vectors", "0d ")
}
