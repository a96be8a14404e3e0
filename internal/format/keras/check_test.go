package check

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/kerastest"
)

const bilmaPath = "bilma_small_MX_epoch-1.h5"

// inspectAs inspects bytes as a file of a format.
func inspectAs(t testing.TB, format collection.Format, path string, data []byte) Inspection {
	t.Helper()
	subject := Subject{Path: path, Size: int64(len(data)), Format: format}
	inspection, err := Inspect(subject, bytes.NewReader(data), func() (io.ReaderAt, error) { return bytes.NewReader(data), nil })
	if err != nil {
		t.Fatal(err)
	}
	return inspection
}

// expectFindings wants "rule rule…" or "rule…: words in the first one's message".
func expectFindings(t *testing.T, name string, inspection Inspection, want string) {
	t.Helper()
	ids, words, _ := strings.Cut(want, ": ")
	var got []string
	for _, f := range inspection.Findings {
		got = append(got, f.Rule)
	}
	if !slices.Equal(got, strings.Fields(ids)) || words != "" && !strings.Contains(inspection.Findings[0].String(), words) {
		t.Errorf("%s: got %v, want %s", name, inspection.Findings, want)
	}
}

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
		expectFindings(t, name, inspectAs(t, collection.Keras, bilmaPath, data), want)
		// Even a layout that is not read gives its size.
		expectFindings(t, name+", cut", inspectAs(t, collection.Keras, bilmaPath, data[:len(data)-1]), "hdf5/truncated")
	}
}

func TestKerasFixtures(t *testing.T) {
	for _, fixture := range kerastest.Fixtures {
		data := fixture.Bytes()
		expectFindings(t, string(fixture), inspectAs(t, collection.Keras, "model.h5", data), "")
		expectFindings(t, "padded", inspectAs(t, collection.Keras, "model.h5", append(data, 0)), "hdf5/unusual")
		// The reader's own test tries every length.
		for size := 1; size < len(data); size += 1 + size/20 {
			expectFindings(t, "cut", inspectAs(t, collection.Keras, "model.h5", data[:size]), "hdf5/truncated")
		}
	}
	expectFindings(t, "classifier", inspectAs(t, collection.Keras, bilmaPath, kerastest.Classifier(1)), "bilma/wrong-model: 15 classes")
	expectFindings(t, "language model", inspectAs(t, collection.Keras, "bilma_classification.h5", kerastest.Model(1)), "bilma/wrong-model")
	expectFindings(t, "text", inspectAs(t, collection.Keras, bilmaPath, []byte("weights")), "hdf5/corrupt")
}

// A file cut and then given a superblock that agrees is found out by what lies beyond its end.
func TestKerasCutUnderItsSuperblock(t *testing.T) {
	data := kerastest.Keras24.Bytes()
	for size := 96; size < len(data); size += 997 {
		binary.LittleEndian.PutUint64(data[40:], uint64(size))
		expectFindings(t, "cut", inspectAs(t, collection.Keras, bilmaPath, data[:size]), "hdf5/corrupt: beyond the end")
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
		if inspection := inspectAs(t, collection.Keras, bilmaPath, data); inspection.Findings == nil && inspection.Facts.Parameters != 16457 {
			t.Fatalf("no finding, but %d parameters", inspection.Facts.Parameters)
		}
	})
}

func TestWordPiece(t *testing.T) {
	sound := string(kerastest.Vocabulary())
	for _, test := range [][3]string{
		{"", "", ""},
		{"\n", "\r\n", "wordpiece/line-ends"},
		{"vus\n", "vus", "wordpiece/line-ends: :200:"},
		{"[PAD]", "\uFEFF[PAD]", "wordpiece/encoding: byte order mark"},
		{"\nba\n", "\n\xf1a\n", "wordpiece/encoding: :6:"},
		{"\nbe\n", "\nba\n", "wordpiece/token: also on line 6"},
		{"\nbe\n", "\n\n", "wordpiece/token: empty"},
		{"\nbe\n", "\nb e\n", "wordpiece/space"},
		{"[START]", "[CLS]", "wordpiece/special-tokens: :3:"},
	} {
		inspection := inspectAs(t, collection.WordPiece, "vocab.txt", []byte(strings.ReplaceAll(sound, test[0], test[1])))
		if expectFindings(t, test[1], inspection, test[2]); inspection.Facts.Words != 200 {
			t.Errorf("%q: got %d words", test[1], inspection.Facts.Words)
		}
	}
}

func TestPublishedWordPiece(t *testing.T) {
	data, err := os.ReadFile(testbed.Reference(t, "data/models/vocab_file_All.txt"))
	if err != nil {
		t.Fatal(err)
	}
	inspection := inspectAs(t, collection.WordPiece, "vocab.txt", data)
	if expectFindings(t, "published", inspection, ""); inspection.Facts.Words != 29024 {
		t.Errorf("got %d words", inspection.Facts.Words)
	}
}
