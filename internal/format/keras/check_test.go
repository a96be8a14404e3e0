package keras_test

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/keras"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
	"github.com/ingeotec/acervo/internal/testbed/kerastest"
)

const bilmaPath = "bilma_small_MX_epoch-1.h5"

func TestKerasAsH5pyWritesIt(t *testing.T) {
	dir := t.TempDir()
	source := filepath.Join(dir, "source")
	if err := os.WriteFile(source, kerastest.Model(1), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command(testbed.Tool(t, "python"), "testdata/edits.py", source, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for name, want := range map[string]string{
		"rewritten": "", "half": "", "second_name": "", "split_names": "", "large_group": "",

		"latest":      "file/not-inspected: superblock of version 3",
		"v108":        "file/not-inspected: superblock of version 2",
		"user_block":  "file/not-inspected: user block",
		"track_order": "file/not-inspected: version 2 header",
		"chunked":     "file/not-inspected: kernel:0 has values stored in chunks",
		"compressed":  "file/not-inspected: compressed",
		"big_endian":  "file/not-inspected: little-endian",
		"bad_config":  "file/not-inspected: not searched for Lambda",
		"not_keras":   "file/not-inspected: no list of Keras 2 layers",

		"external_link": "file/not-inspected hdf5/external",
		"external_data": "hdf5/external: kernel:0",
		"virtual":       "hdf5/external: kernel:0",
		"soft_link":     "hdf5/unusual: soft link",
		"cycle":         "hdf5/corrupt: inside itself",

		"nan":            "keras/not-finite: in 2 of its values",
		"double_nan":     "keras/not-finite: in 3,216 of its values",
		"compact":        "keras/not-finite: in 3,216 of its values",
		"optimizer_nan":  "keras/optimizer",
		"zeros":          "keras/zero-weights",
		"unwritten":      "keras/missing-weights: never written",
		"no_weight":      "keras/missing-weights: dense_4/kernel:0 of the layer dense_4",
		"no_layer":       "keras/missing-weights: the layer dense_4 is missing",
		"unlisted_layer": "keras/unlisted keras/missing-weights keras/shape",
		"unlisted":       "keras/unlisted: stray",
		"narrow_head":    "keras/shape: units 201, but its weights have 200",
		"narrow_block":   "keras/shape: shape (8), where the other weights call for (16)",
		"other_heads":    "keras/shape: num_heads 8",
		"other_rows":     "keras/shape: input_dim 300",
		"lambda_layer":   `keras/lambda: "twice"`,
		"lambda_alone":   "keras/lambda file/not-inspected",
		"file_op":        "keras/lambda: io.read_file",
		"other_op":       "keras/op-layer: math.reduce_mean",
		"not_bilma":      "bilma/wrong-model",
	} {
		data, err := os.ReadFile(filepath.Join(dir, name+".h5"))
		if err != nil {
			t.Fatal(err)
		}
		checktest.ExpectFindings(t, name, checktest.InspectAs(t, keras.Name, bilmaPath, data), want)
		// Even a layout that is not read gives its size.
		checktest.ExpectFindings(t, name+", cut", checktest.InspectAs(t, keras.Name, bilmaPath, data[:len(data)-1]), "hdf5/truncated")
	}
}

func TestKerasFixtures(t *testing.T) {
	for _, fixture := range kerastest.Fixtures {
		data := fixture.Bytes()
		checktest.ExpectFindings(t, string(fixture), checktest.InspectAs(t, keras.Name, "model.h5", data), "")
		checktest.ExpectFindings(t, "padded", checktest.InspectAs(t, keras.Name, "model.h5", append(data, 0)), "hdf5/unusual")
		// The reader's own test tries every length.
		for size := 1; size < len(data); size += 1 + size/20 {
			checktest.ExpectFindings(t, "cut", checktest.InspectAs(t, keras.Name, "model.h5", data[:size]), "hdf5/truncated")
		}
	}
	checktest.ExpectFindings(t, "classifier", checktest.InspectAs(t, keras.Name, bilmaPath, kerastest.Classifier(1)), "bilma/wrong-model: 15 classes")
	checktest.ExpectFindings(t, "language model", checktest.InspectAs(t, keras.Name, "bilma_classification.h5", kerastest.Model(1)), "bilma/wrong-model")
	checktest.ExpectFindings(t, "text", checktest.InspectAs(t, keras.Name, bilmaPath, []byte("weights")), "hdf5/corrupt")
}

// A file cut and then given a superblock that agrees is found out by what lies beyond its end.
func TestKerasCutUnderItsSuperblock(t *testing.T) {
	data := kerastest.Keras24.Bytes()
	for size := 96; size < len(data); size += 997 {
		binary.LittleEndian.PutUint64(data[40:], uint64(size))
		checktest.ExpectFindings(t, "cut", checktest.InspectAs(t, keras.Name, bilmaPath, data[:size]), "hdf5/corrupt: beyond the end")
	}
}

func FuzzKeras(f *testing.F) {
	// Editing a few bytes of a sound file reaches far more than fuzzing a whole one.
	f.Add(uint32(824), []byte{0xff})
	f.Add(uint32(136), []byte("TREE\x00\x01"))
	sound := kerastest.Keras215.Bytes()
	f.Fuzz(func(t *testing.T, offset uint32, patch []byte) {
		data := slices.Clone(sound)
		copy(data[int(offset)%len(data):], patch)
		if inspection := checktest.InspectAs(t, keras.Name, bilmaPath, data); inspection.Findings == nil && factsOf(inspection).Parameters != 16457 {
			t.Fatalf("no finding, but %d parameters", factsOf(inspection).Parameters)
		}
	})
}

func factsOf(inspection check.Inspection) keras.Facts {
	return release.FactsAs[keras.Facts](inspection.Facts)
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, keras.Format, checktest.Texts{bilmaPath: string(kerastest.Keras24.Bytes()), "model.h5": string(kerastest.Keras215.Bytes())})
}

func TestOnlyABILMAModelNeedsItsSpecialTokens(t *testing.T) {
	bert := strings.NewReplacer("[START]", "[CLS]", "[END]", "[SEP]").Replace(string(kerastest.Vocabulary()))
	files := checktest.Texts{"vocab.txt": bert, ".grid.yaml": `
name: models
regions: [MX]
kinds:
  - {name: vocabulary, format: wordpiece, path: vocab.txt}
  - {name: model, format: keras, path: "bilma_small_{region}_epoch-1.h5"}
`}
	files.Give(t, nil)
	files[bilmaPath] = string(kerastest.Model(1))
	files.Give(t, nil, "vocab.txt: error: line 3 …[START]…[wordpiece/special-tokens]")
	files["vocab.txt"] = string(kerastest.Vocabulary())
	files.Give(t, nil)
}
