package fasttext

import (
	"encoding/binary"
	"iter"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/ingeotec/acervo/internal/format/bounded"
)

// Every row of a .vec is held to its .bin without either file being read twice.
// Each vector is projected on one fixed direction, and the projections are added
// up in groups chosen by the words' hashes. A projection is linear, so a .bin
// gets a word's from those of its rows, without working out its vector.

// maxGroups keeps the sums of a sketch to 16 kB. A group of few words shows a smaller fault.
const maxGroups = 4096

// direction returns the weights under which a vector's values are added up. Each is from 0.5 to 1 in size.
func direction(dim int) []float32 {
	weights := make([]float32, dim)
	for i := range weights {
		scatter := float64(int32(bounded.Scramble(int64(i + 1))))
		weights[i] = float32(math.Copysign(0.5, scatter) + scatter/(1<<32))
	}
	return weights
}

// A tally adds up one figure of each word, by groups.
type tally [maxGroups]float64

func (t *tally) add(word uint64, figure float64) { t[word%maxGroups] += figure }

// addSigned lets the word's hash choose a sign, so that errors of rounding cancel out.
func (t *tally) addSigned(word uint64, figure float64) {
	t.add(word, figure*float64(int64(word)>>63|1))
}

// groups returns the sums, merged until they are no more than the words, or nil if one is not finite.
func (t *tally) groups(words int64) bounded.Packed[float32] {
	count := maxGroups
	for int64(count) > max(words, 1) {
		count /= 2
	}
	sums := make([]float32, count)
	for i, sum := range t {
		sums[i%count] += float32(sum)
		if !(math.Abs(float64(sums[i%count])) <= math.MaxFloat32) {
			return nil
		}
	}
	return sums
}

// groupsThatDiffer counts the groups in which a .vec has some vector that is not its .bin's.
func groupsThatDiffer(vec, bin *embeddingSketch) (count int) {
	if len(vec.Sums) != len(bin.Sums) || len(vec.Sums) != len(vec.Squares) {
		return 0
	}
	// Five significant digits, or four decimals, leave a value an error of about
	// 3e-5 times the larger of its size and 1. This is eight deviations of their sum.
	const slack = 1.8e-4
	for i, sum := range vec.Sums {
		if math.Abs(float64(sum-bin.Sums[i])) > slack*math.Sqrt(float64(vec.Squares[i])) {
			count++
		}
	}
	return count
}

// A binTally keeps a .bin's words until their rows have gone by, and one number of each row.
type binTally struct {
	weights     []float32
	ends        []int
	words       []byte // end to end
	projections []float32
	used        []bool // whether some word has the row, as most rows of n-grams do not
}

func (t *binTally) addWord(word []byte) {
	t.words = append(t.words, word...)
	t.ends = append(t.ends, len(t.words))
}

// expectRows comes between the last word and the first row.
func (t *binTally) expectRows(h *Header, count int64) {
	t.projections = make([]float32, 0, count)
	t.used = make([]bool, count)
	for _, rows := range t.rowsOfWords(h) {
		for _, row := range rows {
			if row < count { // or the file is cut short
				t.used[row] = true
			}
		}
	}
}

// rowsOfWords yields each word with the rows whose mean is its vector.
func (t *binTally) rowsOfWords(h *Header) iter.Seq2[[]byte, []int64] {
	return func(yield func([]byte, []int64) bool) {
		var rows []int64
		start := 0
		for id, end := range t.ends {
			word := t.words[start:end]
			start = end
			rows = h.AppendRows(rows[:0], id, word)
			if string(word) != EndOfLine && !yield(word, rows) {
				return
			}
		}
	}
}

// addRow must be given each row of the input matrix in turn.
func (t *binTally) addRow(row []byte) {
	if i := len(t.projections); i < len(t.used) && !t.used[i] {
		t.projections = append(t.projections, 0)
		return
	}
	value := func(data []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(data)) }
	// Four sums, so that no addition waits for the one before.
	var a, b, c, d float32
	w := t.weights
	for ; len(w) >= 4 && len(row) >= 16; w, row = w[4:], row[16:] {
		a += w[0] * value(row[0:4])
		b += w[1] * value(row[4:8])
		c += w[2] * value(row[8:12])
		d += w[3] * value(row[12:16])
	}
	for i, weight := range w {
		a += weight * value(row[4*i:])
	}
	t.projections = append(t.projections, a+b+c+d)
}

func (t *binTally) sums(h *Header) bounded.Packed[float32] {
	sums := new(tally)
	for word, rows := range t.rowsOfWords(h) {
		var sum float64
		for _, row := range rows {
			sum += float64(t.projections[row])
		}
		sums.addSigned(xxhash.Sum64(word), sum/float64(len(rows)))
	}
	return sums.groups(int64(len(t.ends)))
}

// A vecTally takes in every row of a .vec.
type vecTally struct {
	weights       []float32
	sums, squares tally
	// byLength counts the rows by the binary exponent of their squared length.
	byLength [256]struct{ rows, firstLine int64 }
}

// add returns whether the vector is zero.
func (t *vecTally) add(row Row, vector []float32) (zero bool) {
	var projection, square float32
	for i, weight := range t.weights[:len(vector)] {
		projection += weight * vector[i]
		square += vector[i] * vector[i]
	}
	if string(row.Word) != EndOfLine {
		word := xxhash.Sum64(row.Word)
		t.sums.addSigned(word, float64(projection))
		t.squares.add(word, float64(square)+float64(len(vector)))
	}
	if square == 0 {
		return row.Zero()
	}
	class := &t.byLength[uint8(math.Float32bits(square)>>23)]
	if class.rows == 0 {
		class.firstLine = row.Line
	}
	class.rows++
	return false
}

// absurdRows counts the vectors that are longer than 64, and over 32 times as long as
// any of the shorter ones, which are most. Trained vectors differ greatly in length, but leave no such gap.
func (t *vecTally) absurdRows() (count, firstLine int64) {
	const (
		gap       = 10       // classes, each of which doubles the squared length
		firstLong = 127 + 12 // the class of a length of 64
	)
	var total, shorter int64
	for _, class := range t.byLength {
		total += class.rows
	}
	previous := 0
	for i, class := range t.byLength {
		switch {
		case class.rows == 0:
		case count > 0 || i >= firstLong && i-previous > gap && 2*shorter > total:
			if count == 0 || class.firstLine < firstLine {
				firstLine = class.firstLine
			}
			count += class.rows
		default:
			shorter += class.rows
			previous = i
		}
	}
	return count, firstLine
}
