package format_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/testbed"
)

func layoutOf(t *testing.T, file []byte) pack.Layout {
	t.Helper()
	layout, err := format.All().Layout(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func TestLayouts(t *testing.T) {
	header := `{"a":{"dtype":"BF16","shape":[2],"data_offsets":[0,4]},"b":{"dtype":"F16","shape":[1],"data_offsets":[4,6]},` +
		`"c":{"dtype":"I8","shape":[1],"data_offsets":[6,7]},"d":{"dtype":"F32","shape":[1],"data_offsets":[7,11]}}`
	tensors := fmt.Appendf(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), "%s%11s", header, "")
	start := int64(8 + len(header))
	for name, c := range map[string]struct {
		file []byte
		want pack.Layout
	}{
		"empty":              {},
		"text":               {file: []byte("la 0.5\n")},
		"vec":                {[]byte("2 1\nla 0.5\n"), pack.Layout{{Length: 11, Kind: pack.Decimals}}},
		"word2vec in binary": {file: []byte("1 2\nla \x01\x02\x03\x3f\x01\x02\x03\x3f\n")},
		"gzip":               {[]byte("\x1f\x8b\x08..."), pack.Layout{{Length: 6, Kind: pack.Raw}}},
		"cut safetensors":    {file: tensors[:len(tensors)-1]},
		"safetensors": {tensors, pack.Layout{
			{Offset: start, Length: 6, Kind: pack.Float16},
			{Offset: start + 6, Length: 1, Kind: pack.Text},
			{Offset: start + 7, Length: 4, Kind: pack.Float32},
		}},
	} {
		if got := layoutOf(t, c.file); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestKerasLayoutFindsTheWeights(t *testing.T) {
	file, err := os.ReadFile(testbed.Reference(t, "data/models/bilma-tiny-weights.h5"))
	if err != nil {
		t.Fatal(err)
	}
	var floats int64
	for _, span := range layoutOf(t, file) {
		if span.Kind == pack.Float32 {
			floats += span.Length
		}
	}
	if floats < int64(len(file))/3 {
		t.Errorf("only %d of %d bytes are floats", floats, len(file))
	}
}
