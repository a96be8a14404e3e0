package safetensors_test

import (
	_ "embed"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/safetensors"
	"github.com/ingeotec/acervo/internal/format/tensor"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

// tinySafetensors was written by the safetensors library, version 0.7.
//
//go:embed testdata/tiny.safetensors
var tinySafetensors []byte

func TestSafetensorsFixture(t *testing.T) {
	inspection := checktest.InspectAs(t, safetensors.Name, "a.safetensors", tinySafetensors)
	if checktest.ExpectFindings(t, "whole", inspection, ""); factsOf(inspection).Parameters != 16 || factsOf(inspection).Tensors != 4 {
		t.Errorf("got %+v", factsOf(inspection))
	}
	for size := 1; size < len(tinySafetensors); size++ {
		checktest.ExpectFindings(t, "cut", checktest.InspectAs(t, safetensors.Name, "a.safetensors", tinySafetensors[:size]), "safetensors/truncated")
	}
	huge := append(binary.LittleEndian.AppendUint64(nil, 1<<62), "{}"...)
	checktest.ExpectFindings(t, "huge", checktest.InspectAs(t, safetensors.Name, "a.safetensors", huge), "safetensors/header: limit")
}

func TestSafetensors(t *testing.T) {
	const (
		header = `{"__metadata__":{"k":"v"},"a":{"dtype":"F16","shape":[2],"data_offsets":[4,8]},"b":{"dtype":"I32","shape":[],"data_offsets":[0,4]}}`
		data   = "\xff\xff\xff\xff\x00\x3c\x80\x7b"
	)
	for _, test := range [][3]string{
		{"", "", ""},
		{`{"__`, ` {"__`, "safetensors/padded"},
		{"F16", "F4", "file/not-inspected: F4"},
		{"\x00\x3c", "\x00\x7c", `safetensors/not-finite: "a" has NaN or infinity in 1 of`},
		{"I32", "F32", `safetensors/not-finite: "b"`},
		{data, "\x00\x00\x00\x00\x00\x00\x00\x00", "safetensors/blank"},
		{data, data + "xx", "safetensors/header: 2 bytes follow"},
		{`"b"`, `"a"`, "safetensors/header: twice"},
		{`"v"`, `1`, "safetensors/header: not a string"},
		{"[2]", "[3]", "safetensors/header: do not fit"},
		{"[2]", "[4611686018427387906,2,2]", "safetensors/header: do not fit"},
		{"[4,8]", "[2,6]", "safetensors/header: starts at byte 2"},
		{"[4,8]", "[8,4]", "safetensors/header: rising"},
		{`"shape":[],`, "", "safetensors/header: needs"},
		{header, "[]", "safetensors/header: not a JSON object"},
		{"}}", "}", "safetensors/header: not JSON"},
	} {
		text := strings.Replace(header, test[0], test[1], 1)
		file := append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text+strings.Replace(data, test[0], test[1], 1)...)
		checktest.ExpectFindings(t, test[1], checktest.InspectAs(t, safetensors.Name, "a.safetensors", file), test[2])
	}
}

func FuzzSafetensors(f *testing.F) {
	f.Add(tinySafetensors)
	f.Fuzz(func(t *testing.T, data []byte) {
		inspection := checktest.InspectAs(t, safetensors.Name, "a.safetensors", data)
		if n := factsOf(inspection).Parameters; inspection.Findings == nil && (n <= 0 || n > int64(len(data))) {
			t.Fatalf("%d parameters in %d bytes", n, len(data))
		}
		if len(data) > 0 && inspection.Findings == nil && len(release.Errors(checktest.InspectAs(t, safetensors.Name, "a.safetensors", data[:len(data)-1]).Findings)) == 0 {
			t.Fatal("a sound file passes without its last byte")
		}
	})
}

func factsOf(inspection check.Inspection) tensor.Facts {
	return release.FactsAs[tensor.Facts](inspection.Facts)
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, safetensors.Format, checktest.Texts{"tiny.safetensors": string(tinySafetensors)})
}
