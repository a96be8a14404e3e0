package fasttext

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
)

// A Word is what Build needs to know of one.
type Word struct {
	Text   string
	Count  int64
	Vector []float32
}

// Build makes a small model that fastText and gensim load, and the .vec that
// belongs to it, for tests and demonstrations. It has no n-grams, so each word
// has exactly the vector given. There must be a word, and all vectors must be
// of one length. Build sorts the words by count, and adds EndOfLine if they lack it.
func Build(words []Word) (bin, vec []byte) {
	words = slices.Clone(words)
	dim := len(words[0].Vector)
	if !slices.ContainsFunc(words, func(w Word) bool { return w.Text == EndOfLine }) {
		words = append(words, Word{EndOfLine, words[0].Count, slices.Repeat([]float32{0.125}, dim)})
	}
	slices.SortStableFunc(words, func(a, b Word) int { return cmp.Compare(b.Count, a.Count) })

	h := Header{
		Magic: [4]byte([]byte(magic)), Version: 12, Dim: int32(dim), Window: 5, Epochs: 5, Negatives: 5, WordNgrams: 1,
		MinCount: int32(min(5, words[len(words)-1].Count)), Loss: NegativeSampling, Architecture: Skipgram,
		LRUpdateRate: 100, Sampling: 1e-4, Entries: int32(len(words)), Words: int32(len(words)), Pruned: -1,
	}
	var dictionary []byte
	var input, output []float32
	vec = fmt.Appendf(nil, "%d %d\n", len(words), dim)
	for _, w := range words {
		h.Tokens += w.Count
		dictionary = append(binary.LittleEndian.AppendUint64(append(dictionary, w.Text+"\x00"...), uint64(w.Count)), 0)
		input = append(input, w.Vector...)
		for _, x := range w.Vector {
			output = append(output, -x/2) // any values that are not the vectors will do
		}
		vec = appendRow(vec, []byte(w.Text), w.Vector)
	}
	shape := [2]int64{int64(len(words)), int64(dim)}
	for _, part := range []any{h, dictionary, false, shape, input, false, shape, output} {
		bin, _ = binary.Append(bin, binary.LittleEndian, part) // every part has a fixed size
	}
	return bin, vec
}
