package compare

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/compare/nearest"
)

// leastShare of the shared tokens must be in a region's model. With fewer, its
// distances would measure the size of its corpus and little else.
const leastShare = 0.05

func (m *models) semanticMatrix(ctx context.Context) (*Matrix, error) {
	graphs, err := m.graphs(ctx)
	if err != nil {
		return nil, err
	}
	defer graphs.close()
	return graphs.matrix()
}

func comparableModels(source release.Source, dim int) (*models, error) {
	m, err := modelsOf(source, dim)
	if err == nil && len(m.regions) < sharedBy {
		return nil, tooFew("the "+m.String(), sharedBy, len(m.regions))
	}
	return m, err
}

// graphs holds every region's neighbours of the shared tokens. They wait in a
// temporary file, so that memory holds one region at a time.
type graphs struct {
	*models
	shared
	file   *os.File
	stored []storedGraph // as regions
}

// A storedGraph is, for each of its tokens in order, k pairs of a token's number and a distance.
type storedGraph struct {
	offset int64
	k      int
	tokens []int32 // ascending
}

const pairSize = 8

func (m *models) graphs(ctx context.Context) (_ *graphs, err error) {
	g := &graphs{models: m}
	if g.shared, err = m.share(ctx); err != nil {
		return nil, err
	}
	if g.file, err = durable.Scratch("", "acervo-neighbours-"); err != nil {
		return nil, err
	}
	for _, a := range m.regions {
		if err := g.add(ctx, a); err != nil {
			g.close()
			return nil, err
		}
	}
	return g, nil
}

func (g *graphs) close() { _ = g.file.Close() }

func (g *graphs) add(ctx context.Context, a release.Artifact) error {
	tokens, graph, err := g.graph(ctx, a, g.shared)
	if err != nil {
		return err
	}
	offset, err := g.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	rows := make([]int, len(g.tokens))
	for row, token := range tokens {
		rows[token] = row
	}
	stored, w := storedGraph{offset, graph.K, slices.Sorted(slices.Values(tokens))}, bufio.NewWriterSize(g.file, 1<<20)
	for _, token := range stored.tokens {
		for _, n := range graph.Of(rows[token]) {
			pair := uint64(tokens[n.Index])<<32 | uint64(math.Float32bits(n.Distance))
			_, _ = w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), pair)) // Flush reports it
		}
	}
	g.stored = append(g.stored, stored)
	return w.Flush()
}

// each visits the shared tokens in order, with their neighbours in each region:
// none where the model lacks the token. A neighbour's Index is a token's number.
func (g *graphs) each(visit func(token int32, byRegion [][]nearest.Neighbour) error) error {
	left, readers := slices.Clone(g.stored), make([]io.Reader, len(g.stored))
	for i, stored := range g.stored {
		readers[i] = bufio.NewReaderSize(io.NewSectionReader(g.file, stored.offset, math.MaxInt64), 1<<16)
	}
	byRegion, record := make([][]nearest.Neighbour, len(left)), make([]byte, wordNeighbours*pairSize)
	for token := range int32(len(g.tokens)) {
		for i := range left {
			if byRegion[i] = byRegion[i][:0]; len(left[i].tokens) == 0 || left[i].tokens[0] != token {
				continue
			}
			left[i].tokens, record = left[i].tokens[1:], record[:left[i].k*pairSize]
			if _, err := io.ReadFull(readers[i], record); err != nil {
				return err
			}
			for bytes := range slices.Chunk(record, pairSize) {
				pair := binary.LittleEndian.Uint64(bytes)
				byRegion[i] = append(byRegion[i], nearest.Neighbour{Index: int32(pair >> 32), Distance: math.Float32frombits(uint32(pair))})
			}
		}
		if err := visit(token, byRegion); err != nil {
			return err
		}
	}
	return nil
}

// matrix takes each pair of a token and a neighbour for a coordinate.
func (g *graphs) matrix() (*Matrix, error) {
	m := &Matrix{Method: Semantic, Dim: g.dim, SharedTokens: len(g.tokens)}
	least := max(wordNeighbours+1, int(leastShare*float64(len(g.tokens))))
	var kept []int
	for i, stored := range g.stored {
		if code := g.regions[i].Region; len(stored.tokens) < least {
			m.LeftOut = append(m.LeftOut, LeftOut{code, len(stored.tokens)})
		} else {
			m.Regions, kept = append(m.Regions, code), append(kept, i)
		}
	}
	if len(kept) < 2 {
		return nil, fault.Invalid.Errorf("%d tokens are in the models of at least %d regions, and fewer than two regions have the %d of them that a comparison needs; use larger models",
			len(g.tokens), sharedBy, least)
	}

	weight := func(n nearest.Neighbour) float64 { return 0.5 + 1/(1+float64(n.Distance)) }
	p, weights := newProducts(len(kept)), make([]float64, len(g.tokens))
	err := g.each(func(_ int32, byRegion [][]nearest.Neighbour) error {
		for i, region := range kept {
			if len(byRegion[region]) == 0 {
				continue
			}
			for _, n := range byRegion[region] {
				weights[n.Index] = weight(n)
			}
			for j, other := range kept[:i+1] {
				for _, n := range byRegion[other] {
					if w := weights[n.Index]; w != 0 {
						p[i][j] += w * weight(n)
					}
				}
			}
			for _, n := range byRegion[region] {
				weights[n.Index] = 0
			}
		}
		return nil
	})
	m.Distance = p.distances()
	return m, err
}
