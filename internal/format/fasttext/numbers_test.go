package fasttext

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// checkPlainNumbers holds the quick reader to strconv, and returns how many numbers it took.
// Digits lie in the text's spare capacity, as those of another line may.
func checkPlainNumbers(t *testing.T, text []byte) int {
	t.Helper()
	padded := append(bytes.Clone(text), " 0.123456789012345678901234567890"...)
	values := make([]float32, 64)
	count, used := readPlainNumbers(values, padded[:len(text)])
	fields := bytes.Fields(padded[:used])
	if len(fields) != count || used > len(text)+1 {
		t.Fatalf("%q: %d numbers were read from %d bytes", text, count, used)
	}
	for i, field := range fields {
		want, err := strconv.ParseFloat(string(field), 32)
		// Rounding twice may miss the last bit.
		if apart := int32(math.Float32bits(values[i]) - math.Float32bits(float32(want))); err != nil || apart < -1 || apart > 1 {
			t.Fatalf("%q is read as %v, want %v (%v)", field, values[i], want, err)
		}
	}
	return count
}

func TestPlainNumbersAreReadAsByStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var text []byte
		for range 20 {
			x := (2*random.Float64() - 1) * 9 * math.Pow10(-random.IntN(5))
			text = append(strconv.AppendFloat(text, x, 'f', 1+random.IntN(16), 64), ' ')
		}
		if count := checkPlainNumbers(t, bytes.TrimSpace(text)); count != 20 {
			t.Fatalf("only %d numbers of %q were read quickly", count, text)
		}
		text[random.IntN(len(text))] = "-. e/:0\t\xff"[random.IntN(9)]
		checkPlainNumbers(t, text[:random.IntN(len(text))])
	}
}

func FuzzPlainNumbers(f *testing.F) {
	f.Add([]byte("0.5 -0.00012345 -1.2345678901234567 1e-05 0. -3"))
	f.Fuzz(func(t *testing.T, text []byte) { checkPlainNumbers(t, text) })
}
