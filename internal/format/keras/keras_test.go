package keras

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ingeotec/acervo/internal/format/hdf5"
	"github.com/ingeotec/acervo/internal/testbed/kerastest"
)

func read(t testing.TB, data []byte) *Model {
	t.Helper()
	file, err := hdf5.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	m, err := Read(file)
	if err != nil || m.Missing != nil || m.Partial || file.Unread != nil {
		t.Fatalf("got %+v, %v; unread: %v", m, err, file.Unread)
	}
	return m
}

// The figures are those that TensorFlow gave for the models that it saved.
func TestFixtures(t *testing.T) {
	for fixture, want := range map[kerastest.Fixture]string{
		kerastest.Keras24:     "35 weights, 16457 parameters, sum 78.623515, optimizer 32915, &{201 16 2 4 16 24 0}",
		kerastest.Keras24Head: "41 weights, 17256 parameters, sum 90.020859, optimizer 34513, &{201 16 2 4 16 24 15}",
		kerastest.Keras215:    "35 weights, 16457 parameters, sum 44.667782, optimizer 0, &{201 16 2 4 16 24 0}",
		kerastest.WeightsOnly: "35 weights, 16457 parameters, sum 44.667782, optimizer 0, &{201 16 2 4 16 0 0}",
	} {
		data := fixture.Bytes()
		m, sum := read(t, data), 0.0
		for _, w := range m.Weights() {
			for value := range slices.Chunk(data[w.Offset:][:w.Size], 4) {
				sum += float64(math.Float32frombits(binary.LittleEndian.Uint32(value)))
			}
		}
		config, _ := ParseConfig(m.Config)
		bilma, err := m.BILMA(config)
		got := fmt.Sprintf("%d weights, %d parameters, sum %f, optimizer %d, %v", len(m.Weights()), Elements(m.Weights()), sum, Elements(m.Optimizer), bilma)
		if got != want || err != nil {
			t.Errorf("%s:\n got %s, %v\nwant %s", fixture, got, err, want)
		}
	}
}

func TestSeedsGiveOtherModels(t *testing.T) {
	for _, model := range []func(uint64) []byte{kerastest.Model, kerastest.Classifier} {
		read(t, model(1))
		if !bytes.Equal(model(1), model(1)) || bytes.Equal(model(1), model(2)) {
			t.Error("a model must depend on its seed, and on nothing else")
		}
	}
}

func TestConfigIsReadAsPythonDoes(t *testing.T) {
	config, err := ParseConfig(`{"class_name": "Sequential", "config": {"max": -Infinity, "layers": [
		{"class_name": "TimeDistributed", "config": {"name": "NaN \" NaN", "fill": NaN,
			"layer": {"class_name": "Dense", "class_name": "\u004cambda", "config": {"name": "inner"}}}}]}}`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, spec := range config.All {
		got = append(got, spec.Class+":"+spec.Name)
	}
	if want := []string{"Sequential:", `TimeDistributed:NaN " NaN`, "Lambda:inner"}; !slices.Equal(got, want) || len(config.Layers) != 1 {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzParseConfig(f *testing.F) {
	data := kerastest.Keras24Head.Bytes()
	m := read(f, data)
	f.Add(m.Config)
	f.Fuzz(func(t *testing.T, text string) {
		config, err := ParseConfig(text)
		if err != nil {
			return
		}
		if len(config.All) <= len(config.Layers) {
			t.Fatalf("%d layers among %d objects", len(config.Layers), len(config.All))
		}
		_, _ = m.BILMA(config)
	})
}
