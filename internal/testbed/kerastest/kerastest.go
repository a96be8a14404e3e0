// Package kerastest makes tiny BILMA models and their vocabulary, for tests and
// demonstrations. They know no language.
//
// The files in testdata were built from BILMA's own layer classes, trained for
// a few batches of random ids, and saved by Keras. They have 201 embedding rows,
// a width of 16, 2 blocks and 4 heads.
package kerastest

import (
	"bytes"
	"embed"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ingeotec/acervo/internal/format/hdf5"
	"github.com/ingeotec/acervo/internal/format/tensor"
)

//go:embed testdata/*.h5
var fixtures embed.FS

// A Fixture is a file as Keras saved it.
type Fixture string

// The fixtures.
const (
	Keras24     Fixture = "bilma-tiny-mlm.h5"          // by TensorFlow 2.4 and h5py 2, with the optimizer's state
	Keras24Head Fixture = "bilma-tiny-cls.h5"          // that model with the emoji classifier's layers
	Keras215    Fixture = "bilma-tiny-mlm-keras215.h5" // by TensorFlow 2.15 and h5py 3
	WeightsOnly Fixture = "bilma-tiny-weights.h5"      // that model through save_weights
)

// Fixtures lists them all.
var Fixtures = []Fixture{Keras24, Keras24Head, Keras215, WeightsOnly}

// Bytes returns a copy of the file.
func (f Fixture) Bytes() []byte { return must(fixtures.ReadFile("testdata/" + string(f))) }

// Model returns a masked language model whose weights depend on the seed.
func Model(seed uint64) []byte { return reseed(Keras215.Bytes(), seed) }

// Classifier returns a classifier of 15 emojis whose weights depend on the seed.
func Classifier(seed uint64) []byte { return reseed(Keras24Head.Bytes(), seed) }

// reseed scales each value by up to a tenth, which keeps the model plausible.
func reseed(file []byte, seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	for _, d := range must(hdf5.Open(bytes.NewReader(file), int64(len(file)))).Datasets {
		for values := file[d.Offset:][:d.Size]; d.Float == tensor.F32 && len(values) > 0; values = values[4:] {
			value := math.Float32frombits(binary.LittleEndian.Uint32(values))
			binary.LittleEndian.PutUint32(values, math.Float32bits(value*(float32(900+random.IntN(200))/1000)))
		}
	}
	return file
}

// Vocabulary returns 200 made-up tokens, which fit every model here.
func Vocabulary() []byte {
	const consonants, vowels = "bcdfglmnprstv", "aeiou"
	tokens := []byte("[PAD]\n[UNK]\n[START]\n[END]\n[MASK]\n")
	for _, form := range []string{"%c%c\n", "##%c%c\n", "%c%cs\n"} {
		for _, consonant := range consonants {
			for _, vowel := range vowels {
				tokens = fmt.Appendf(tokens, form, consonant, vowel)
			}
		}
	}
	return tokens
}

// must is for reading the embedded files, which cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
