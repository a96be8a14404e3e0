package pytorch_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/format/tensor"
	"github.com/ingeotec/acervo/internal/format/transformers"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

// saved returns a file that PyTorch 2.13 wrote; see ../transformers/testdata/save_models.py.
func saved(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func inspect(t testing.TB, data string) check.Inspection {
	return checktest.InspectAs(t, transformers.Name, "pytorch_model.bin", []byte(data))
}

func TestWhatPyTorchWritesPassesUntilItIsCut(t *testing.T) {
	for name, want := range map[string]tensor.Facts{
		"legacy.bin":            {Parameters: 14, Tensors: 5},
		"zip.bin":               {Parameters: 16, Tensors: 6},
		"protocol-4-no-crc.bin": {Parameters: 16, Tensors: 6},
	} {
		data := saved(t, name)
		inspection := inspect(t, data)
		checktest.ExpectFindings(t, name, inspection, "")
		if got := release.FactsAs[tensor.Facts](inspection.Facts); got != want {
			t.Errorf("%s: got %+v", name, got)
		}
		for size := 30; size < len(data); size += 7 {
			checktest.ExpectFindings(t, name, inspect(t, data[:size]), "pytorch/truncated")
		}
	}
}

// rezip changes the names and contents of an archive's entries, and deflates them.
func rezip(t *testing.T, data, old, replacement string) string {
	archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, file := range archive.File {
		r, _ := file.Open()
		content, _ := io.ReadAll(r)
		entry, _ := w.Create(strings.Replace(file.Name, old, replacement, 1))
		_, _ = io.WriteString(entry, strings.Replace(string(content), old, replacement, 1))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFaults(t *testing.T) {
	const two, nan = "\x00\x00\x00\x40\x00\x00\x40\x40", "\x00\x00\xc0\x7f\x00\x00\x40\x40" // each followed by 3.0
	legacy, zipped := saved(t, "legacy.bin"), saved(t, "zip.bin")
	for _, c := range [][3]string{
		{two, nan, `pytorch/not-finite: "a" has NaN or infinity in 1 of`},
		{"collections\nOrderedDict", "math\nsqrt", `pytorch/code: "math.sqrt"`},
		{"K\x02K\x03\x86", "K\x09K\x03\x86", `pytorch/corrupt: (9, 3) reaches past`},
		{"cpuq\x06K\x06", "cpuq\x06J\xff\xff\xff\x7f", `pytorch/corrupt: "a"`},
	} {
		checktest.ExpectFindings(t, "legacy", inspect(t, strings.Replace(legacy, c[0], c[1], 1)), c[2])
		checktest.ExpectFindings(t, "zip", inspect(t, rezip(t, zipped, c[0], c[1])), c[2])
	}
	for _, c := range [][2]string{
		{strings.Replace(zipped, two, nan, 1), "pytorch/corrupt: checksum"},
		{rezip(t, zipped, "data/1", "data/9"), `pytorch/corrupt: lacks the 8 bytes of the tensor "half"`},
		{rezip(t, zipped, "byteorder", "DATA.pkl"), "pytorch/corrupt: twice"},
		{rezip(t, zipped, "byteorder", "constants.pkl"), "pytorch/corrupt: TorchScript"},
		{rezip(t, zipped, "data.pkl", "other"), "pytorch/corrupt: no data.pkl"},
		{rezip(t, zipped, "a", "a") + rezip(t, zipped, "a", "a"), "pytorch/corrupt: belong to no entry"},
		{"\x80\x02}.", "file/pickle"},
		{"cmath\nsqrt\n(I4\ntR.", "pytorch/corrupt: neither"},
	} {
		checktest.ExpectFindings(t, c[1], inspect(t, c[0]), c[1])
	}
}

func TestLayoutFindsTheFloats(t *testing.T) {
	const oneToThree = "\x00\x00\x80\x3f\x00\x00\x00\x40\x00\x00\x40\x40"
	for _, name := range []string{"legacy.bin", "zip.bin"} {
		data := saved(t, name)
		layout, err := format.All().Layout(strings.NewReader(data), int64(len(data)))
		want := pack.Span{Offset: int64(strings.Index(data, oneToThree)), Length: 24, Kind: pack.Float32}
		if err != nil || !slices.Contains(layout, want) {
			t.Errorf("%s: got %v, %v; want %v among them", name, layout, err, want)
		}
	}
}

func FuzzInspect(f *testing.F) {
	for _, name := range []string{"legacy.bin", "zip.bin", "protocol-4-no-crc.bin"} {
		f.Add(saved(f, name))
	}
	f.Fuzz(func(t *testing.T, data string) {
		if inspection := inspect(t, data); inspection.Facts == nil && len(release.Errors(inspection.Findings)) == 0 {
			t.Fatal("the file was neither read nor refused")
		}
	})
}
