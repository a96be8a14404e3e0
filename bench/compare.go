package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/ingeotec/acervo/internal/research/compare/nearest"
	"github.com/ingeotec/acervo/internal/research/compare/umap"
	"github.com/ingeotec/acervo/internal/testbed"
)

func init() {
	suites["lexical"] = lexicalSuite
	suites["neighbours"] = neighboursSuite
	suites["projection"] = projectionSuite
}

//go:embed compare.py
var comparePeers string

// timeJSON times a command, and decodes what it prints.
func (b *bench) timeJSON(cmd *exec.Cmd, result any) timing {
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	t := b.time(cmd)
	b.check(json.Unmarshal(stdout.Bytes(), result))
	return t
}

func (b *bench) comparePeer(result any, args ...string) timing {
	return b.timeJSON(b.command(testbed.PeerPath("python"), append([]string{"-c", comparePeers}, args...)...), result)
}

// lexicalSuite times both sides as whole programs, from the published
// vocabularies to the matrix, and fails if their matrices differ.
func lexicalSuite(b *bench) {
	dir := testbed.ReferencePath("data/regional-spanish/voc")
	var ours, theirs struct{ Distance [][]float64 }
	b.compare("`compare lexical` on the real vocabularies", "pandas with NumPy", "3x",
		func() timing { return b.timeJSON(b.acervo("compare", "lexical", dir, "--format", "json"), &ours) },
		func() timing { return b.comparePeer(&theirs, "lexical", dir) })
	if !slices.EqualFunc(slices.Concat(ours.Distance...), slices.Concat(theirs.Distance...), func(x, y float64) bool { return math.Abs(x-y) < 1e-9 }) {
		b.check(fmt.Errorf("the matrices differ"))
	}
}

// neighboursSuite times only the search, with the vectors in memory on both
// sides. NumPy's time is given whole, and for its matrix products alone.
// It fails if any neighbour is farther than NumPy's of the same rank.
func neighboursSuite(b *bench) {
	const n, dim = 50_000, 300
	vectors, vectorsFile := b.wordLike(n, dim)
	var graph nearest.Graph
	var peer struct{ Seconds, Products, Worst float64 }
	m := b.medians(
		func() timing {
			return b.timeCall(func() (err error) { graph, err = nearest.All(context.Background(), vectors, 33); return err })
		},
		func() timing {
			b.comparePeer(&peer, "neighbours", vectorsFile, strconv.Itoa(dim), b.rawFile(graph.Neighbours))
			return inSeconds(peer.Seconds)
		},
		func() timing { return inSeconds(peer.Products) })
	if peer.Worst > 1e-5 {
		b.check(fmt.Errorf("a neighbour's cosine is %g from NumPy's", peer.Worst))
	}
	b.ratio("exact neighbours of 50,000 words at 300d", "NumPy", "1x, aiming at 2x", m[0], m[1])
	b.ratio("the same", "NumPy's products alone", "1x, aiming at 2x", m[0], m[2])
}

// projectionSuite gives both sides the same exact neighbours. umap-learn is
// unseeded, so that it uses every core, and its compiling is not timed.
func projectionSuite(b *bench) {
	const n, dim = 100_000, 32
	vectors, vectorsFile := b.wordLike(n, dim)
	graph, err := nearest.All(context.Background(), vectors, 33)
	b.check(err)
	graphFile := b.rawFile(graph.Neighbours)
	var points []umap.Point
	var peer struct{ Seconds, Ours, Theirs float64 }
	b.compare("the projection of 100,000 words from their neighbours", "umap-learn", "1x",
		func() timing {
			return b.timeCall(func() (err error) { points, err = umap.Project(context.Background(), graph, 2); return err })
		},
		func() timing {
			b.comparePeer(&peer, "projection", vectorsFile, strconv.Itoa(dim), graphFile, b.rawFile(points))
			return inSeconds(peer.Seconds)
		})
	b.row("its trustworthiness at 15 neighbours", fmt.Sprintf("%.4f", peer.Ours), fmt.Sprintf("umap-learn: %.4f", peer.Theirs),
		fmt.Sprintf("%+.4f", peer.Ours-peer.Theirs), "within 0.02")
}

func inSeconds(seconds float64) timing {
	return timing{wall: time.Duration(seconds * float64(time.Second))}
}

// wordLike makes vectors that lie in overlapping topics within topics, as words
// do: each is a step away from an earlier one. It also returns a file of them.
func (b *bench) wordLike(n, dim int) (*nearest.Vectors, string) {
	rng, vectors, values := rand.New(rand.NewPCG(1, 2)), nearest.NewVectors(dim, n), make([]float32, n*dim)
	for i := range n {
		row, parent := values[i*dim:][:dim], values[rng.IntN(i/4+1)*dim:]
		for d := range row {
			row[d] = 0.8*parent[d] + 0.6*float32(rng.NormFloat64())
		}
		vectors.Add(row)
	}
	return vectors, b.rawFile(values)
}

func (b *bench) rawFile(numbers any) string {
	data, err := binary.Append(nil, binary.LittleEndian, numbers)
	b.check(err)
	name := filepath.Join(b.scratch(), "numbers")
	b.check(os.WriteFile(name, data, 0o644))
	return name
}
