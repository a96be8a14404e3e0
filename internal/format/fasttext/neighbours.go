package fasttext

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	frequentWords = 256 // at most this many, so that a word's index fits a byte
	fewestWords   = 20  // among fewer, neighbours are too much a matter of chance
	nearest       = 10
	// noSpread is the Spread that vectors of one direction can get from rounding to five digits.
	noSpread = 1e-8
)

// A neighbourhood is the shape of the frequent words' vectors. It does not
// change when they are rotated, as each training does, or have another dimension.
type neighbourhood struct {
	// Near lists, for each word in turn, the quarter of the words that are
	// nearest to it by cosine, the nearest first.
	Near []byte `json:"near"`
	// Length ranks the words by the length of their vectors, and Centrality by
	// their cosine with the mean direction.
	Length     []byte `json:"length"`
	Centrality []byte `json:"centrality"`
	// Spread is the variance of the directions: 0 if there is one, up to 1.
	Spread float64 `json:"spread"`
	// Radius is the median distance from the mean vector.
	Radius float64 `json:"radius"`
}

// neighbourhoodOf returns nil if the vectors are too few, or have no directions to speak of.
func neighbourhoodOf(vectors [][]float32) *neighbourhood {
	n := len(vectors)
	if n < fewestWords || len(vectors[0]) < 2 {
		return nil
	}
	points, directions := make([][]float64, n), make([][]float64, n)
	for i, vector := range vectors {
		for _, x := range vector {
			points[i] = append(points[i], float64(x))
		}
	}
	lengths := distances(points, make([]float64, len(points[0])))
	for i, point := range points {
		directions[i] = floats.ScaleTo(make([]float64, len(point)), 1/max(lengths[i], math.SmallestNonzeroFloat32), point)
	}
	offCentre := distances(directions, centre(directions))
	h := &neighbourhood{
		Length:     ranks(lengths),
		Centrality: ranks(offCentre),
		Spread:     floats.Dot(offCentre, offCentre) / float64(n),
		Radius:     median(distances(points, centre(points))),
	}
	apart := make([]float64, n)
	for i, from := range directions {
		for j, to := range directions {
			apart[j] = -floats.Dot(from, to)
		}
		apart[i] = math.Inf(1)
		h.Near = append(h.Near, ascending(apart)[:n/4]...)
	}
	return h
}

func centre(points [][]float64) []float64 {
	mean := make([]float64, len(points[0]))
	for _, point := range points {
		floats.AddScaled(mean, 1/float64(len(points)), point)
	}
	return mean
}

func distances(points [][]float64, from []float64) []float64 {
	all := make([]float64, len(points))
	for i, point := range points {
		all[i] = floats.Distance(point, from, 2)
	}
	return all
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// ascending lists the indexes of up to 256 values, that of the lowest first.
func ascending(values []float64) []byte {
	order := make([]byte, len(values))
	for i := range order {
		order[i] = byte(i)
	}
	slices.SortFunc(order, func(a, b byte) int { return cmp.Compare(values[a], values[b]) })
	return order
}

func ranks(values []float64) []byte {
	ranks := make([]byte, len(values))
	for rank, i := range ascending(values) {
		ranks[i] = byte(rank)
	}
	return ranks
}

func (h *neighbourhood) size() int { return len(h.Length) }

func (h *neighbourhood) near(word byte) []byte {
	width := h.size() / 4
	return h.Near[int(word)*width:][:width]
}

// A likeness says how much two neighbourhoods have in common. Each figure is 1
// if they are the same, and near 0 if vectors were dealt to words at random.
type likeness struct {
	// kept is the share of each word's nearest that are still in its nearest
	// quarter, less those that luck puts there. The order is not
	// compared, because each training orders the words of one topic differently.
	kept float64
	// profile is the better of the correlations of Length and of Centrality.
	profile float64
}

// likenessOf takes, for each word that both have, its index in old and in replacement.
func likenessOf(old, replacement *neighbourhood, shared map[byte]byte) likeness {
	var listed [frequentWords]float64 // some words are near nearly all others, so luck often finds them
	for _, word := range replacement.Near {
		listed[word]++
	}
	var asked, found, luck float64
	for was, is := range shared {
		for _, neighbour := range old.near(was)[:min(nearest, old.size()/4)] {
			if now, ok := shared[neighbour]; ok {
				asked++
				luck += listed[now] / float64(replacement.size()-1)
				if slices.Contains(replacement.near(is), now) {
					found++
				}
			}
		}
	}
	correlation := func(before, after []byte) float64 {
		var x, y []float64
		for was, is := range shared {
			x = append(x, float64(before[was]))
			y = append(y, float64(after[is]))
		}
		floats.AddConst(-floats.Sum(x)/float64(len(x)), x)
		floats.AddConst(-floats.Sum(y)/float64(len(y)), y)
		return floats.Dot(x, y) / math.Sqrt(floats.Dot(x, x)*floats.Dot(y, y))
	}
	return likeness{
		kept:    max(0, (found-luck)/max(asked-luck, 1)),
		profile: max(correlation(old.Length, replacement.Length), correlation(old.Centrality, replacement.Centrality)),
	}
}
