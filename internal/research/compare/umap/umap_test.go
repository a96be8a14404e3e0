package umap

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ingeotec/acervo/internal/research/compare/nearest"
)

// clusters returns the graph of n points, of which point i is in cluster i%count.
func clusters(t testing.TB, n, count, k int) nearest.Graph {
	const dim = 24
	rng := rand.New(rand.NewPCG(1, 2))
	vectors, row := nearest.NewVectors(dim, n), make([]float32, dim)
	for i := range n {
		centre := rand.New(rand.NewPCG(uint64(i%count), 3))
		for d := range row {
			row[d] = float32(centre.NormFloat64() + 0.4*rng.NormFloat64())
		}
		vectors.Add(row)
	}
	graph, err := nearest.All(t.Context(), vectors, k)
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

func TestClustersStayTogether(t *testing.T) {
	const count = 12
	graph := clusters(t, 600, count, 15)
	for _, dims := range []int{2, 3} {
		points, _ := Project(t.Context(), graph, dims)
		for i, p := range points {
			closest := (i + 1) % len(points)
			for j, q := range points {
				if j != i && p.minus(q).force() < p.minus(points[closest]).force() {
					closest = j
				}
			}
			if closest%count != i%count || (p.Z != 0) != (dims == 3) {
				t.Fatalf("in %d dimensions, point %d is at %v, beside %d", dims, i, p, closest)
			}
		}
		if again, _ := Project(t.Context(), graph, dims); !slices.Equal(points, again) {
			t.Errorf("a second layout in %d dimensions differs", dims)
		}
	}
}

func TestTinyAndIdenticalPointsGetPlacesOfTheirOwn(t *testing.T) {
	for n := 2; n < 6; n++ {
		graph := clusters(t, n, 1, n-1)
		for i := range graph.Neighbours {
			graph.Neighbours[i].Distance = 0
		}
		points, _ := Project(t.Context(), graph, 3)
		for i, p := range points {
			if math.IsNaN(float64(p.X+p.Y+p.Z)) || slices.Index(points, p) != i {
				t.Fatalf("%d points are at %v", n, points)
			}
		}
	}
}

func TestBeliefsAddUpToTheLogOfTheirNumber(t *testing.T) {
	beliefs := make([]float32, 7)
	believe(clusters(t, 50, 2, 7).Of(0), beliefs)
	var sum float64
	for _, belief := range beliefs {
		sum += float64(belief)
	}
	if beliefs[0] != 1 || math.Abs(sum-3) > 1e-3 {
		t.Errorf("beliefs are %v, in all %v; want 1 first and 3 in all", beliefs, sum)
	}
}

func BenchmarkProject(b *testing.B) {
	graph := clusters(b, 20_000, 200, 33)
	for b.Loop() {
		_, _ = Project(b.Context(), graph, 2)
	}
}

// trustworthiness is scikit-learn's: 1 if every point's k closest in the layout
// are among its k nearest in truth, less for each by how far down it ranks.
func trustworthiness(ranked nearest.Graph, points []Point, k int) float64 {
	n, penalty := len(points), 0
	for i, p := range points {
		ranks := make([]int, n-1)
		for rank := range ranks {
			ranks[rank] = rank
		}
		apart := func(rank int) float32 {
			d := p.minus(points[ranked.Of(i)[rank].Index])
			return d.X*d.X + d.Y*d.Y + d.Z*d.Z
		}
		slices.SortFunc(ranks, func(a, b int) int { return cmp.Compare(apart(a), apart(b)) })
		for _, rank := range ranks[:k] {
			penalty += max(0, rank+1-k)
		}
	}
	return 1 - 2*float64(penalty)/float64(n*k*(2*n-3*k-1))
}

func TestNeighboursAreKeptAsWellAsUmapLearnKeepsThem(t *testing.T) {
	const n, dim = 1000, 6
	vectors := nearest.NewVectors(dim, n)
	for i := range n {
		// A sequence that fills the cube evenly, and is the same in any language.
		var row []float32
		for _, prime := range []float64{2, 3, 5, 7, 11, 13} {
			row = append(row, float32(math.Mod(float64(i*i+1)*math.Sqrt(prime), 1)-0.5))
		}
		vectors.Add(row)
	}
	graph, _ := nearest.All(t.Context(), vectors, 33)
	ranked, _ := nearest.All(t.Context(), vectors, n-1)
	// The means over five seeds of umap-learn 0.5.12, with n_neighbors=34 and metric="cosine".
	for dims, theirs := range map[int]float64{2: 0.9555, 3: 0.9727} {
		points, _ := Project(t.Context(), graph, dims)
		if ours := trustworthiness(ranked, points, 15); ours < theirs-0.02 {
			t.Errorf("in %d dimensions, trustworthiness is %.4f; umap-learn's is %.4f", dims, ours, theirs)
		}
	}
}
