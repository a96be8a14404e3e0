package transformers_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/format/transformers"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

// weights makes a safetensors file of bytes that all have one value, from entries such as "name 4 2".
func weights(value byte, tensors ...string) string {
	var entries []string
	size := 0
	for _, t := range tensors {
		var name string
		var rows, columns int
		_, _ = fmt.Sscan(t, &name, &rows, &columns)
		const entry = `%q:{"dtype":"F8_E5M2","shape":[%d,%d],"data_offsets":[%d,%d]}`
		entries = append(entries, fmt.Sprintf(entry, name, rows, columns, size, size+rows*columns))
		size += rows * columns
	}
	header := "{" + strings.Join(entries, ",") + "}"
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + strings.Repeat(string(value), size)
}

const (
	grid = "name: lab\nregions: [DZ, MA]\nkinds: [{name: tagger, format: transformers, path: '{region}/'}]\n"

	embedding, layer, classifier = "bert.embeddings.word_embeddings.weight 4 2", "bert.encoder.layer.0.w 2 2", "classifier.weight 3 2"
	first, second, index         = "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors", "model.safetensors.index.json"
)

func tagger(value byte) checktest.Texts {
	return checktest.Texts{
		"config.json": `{"model_type": "bert", "architectures": ["BertForTokenClassification"], "vocab_size": 4, "hidden_size": 2,
			"num_hidden_layers": 1, "id2label": {"0": "a", "1": "b", "2": "c"}, "limit": [0, Infinity], "auto_map": {}}`,
		index: `{"weight_map": {"bert.embeddings.word_embeddings.weight": "` + first + `",
			"bert.encoder.layer.0.w": "` + second + `", "classifier.weight": "` + second + `"}}`,
		first:            weights(value, embedding),
		second:           weights(value, layer, classifier),
		"tokenizer.json": `{"added_tokens": [{"id": 0, "special": true}], "model": {"vocab": {"a": 0, "b": 1, "c": 2, "d": 3}}}`,
		"README.md": "---\nlicense: mit\nlanguage: ar\nmodel-index:\n- name: a\n  results:\n  - task: {type: tagging}\n" +
			"    dataset: {type: d, name: D}\n    metrics: [{type: accuracy, value: 0.9}]\n---\nA tagger.\n",
	}
}

// in puts files in a region's folder. An empty one is left out.
func in(region string, files checktest.Texts) checktest.Texts {
	placed := checktest.Texts{".grid.yaml": grid}
	for name, text := range files {
		if text != "" {
			placed[region+"/"+name] = text
		}
	}
	return placed
}

func edited(name, old, replacement string) checktest.Texts {
	return checktest.Texts{name: strings.Replace(tagger(1)[name], old, replacement, 1)}
}

func TestTheFilesMustFitEachOther(t *testing.T) {
	type files = checktest.Texts
	noWeights := files{first: "", second: "", index: ""}
	for _, c := range []struct {
		change files
		want   string
	}{
		{nil, ""},
		{files{second: ""}, "index.json…the shard \"" + second + "…transformers/missing-file"},
		{files{index: ""}, "DZ/…no index"},
		{files{"config.json": ""}, "DZ/…no config.json"},
		{noWeights, "DZ/…no model.safetensors"},
		{noWeights.With(files{"config.json": ""}), ""},
		{noWeights.With(files{"model.onnx": "\x08\x07"}), "file/not-inspected"},
		{files{second: weights(1, layer)}, second + `…lacks the tensor "classifier.weight"`},
		{files{second: weights(1, layer, classifier, "more 1 1")}, "has 1 tensor that…transformers/index"},
		{files{second: weights(0x7c, layer, classifier)}, "safetensors/not-finite"},
		{files{second: weights(1, layer, classifier)[:150]}, "safetensors/truncated"},
		{files{"model-00003-of-00003.safetensors": weights(2, layer)}, "never loaded…transformers/leftover"},
		{files{"model.safetensors": weights(2, embedding, layer, classifier)}, "loads only this file"},
		{files{"checkpoint-5/" + first: weights(1, embedding)}, "1 file…resuming"},

		{edited("config.json", `"vocab_size": 4`, `"vocab_size": 5`), "vocab_size gives 5…(4, 2)…transformers/config"},
		{edited("config.json", `"hidden_size": 2`, `"hidden_size": 3`), "hidden_size gives 3"},
		{edited("config.json", `layers": 1`, `layers": 2`), "num_hidden_layers gives 2…1 layer"},
		{edited("config.json", `, "2": "c"`, ""), "id2label gives 2…(3, 2)"},
		{edited("config.json", `"bert", `, `"new", "embedding_size": 9,`), "transformers/doubtful-fit"},
		{edited("config.json", `"limit"`, `limit`), "config.json:2…not JSON"},
		{edited("config.json", `{`, "\ufeff{"), "byte order mark"},
		{edited("config.json", `{}`, `{"AutoModel": "own.Model"}, "Auto_Map": null`), "transformers/remote-code"},
		{files{"tokenizer_config.json": `{"auto_map": ["own.Tokenizer", null]}`}, "transformers/remote-code"},
		{files{"modules.json": `[{"type": "own.Module", "path": ""}]`}, "transformers/remote-code"},
		{files{"modules.json": `[{"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}]`}, `module "1_Pooling"`},
		{files{"adapter_config.json": `{}`}, "no adapter_model"},
		{files{"notes.txt": "\x80\x04\x95 pickled"}, "file/pickle"},

		{edited("tokenizer.json", `"d": 3`, `"d": 4`), "IDs reach 4…has 4 rows…transformers/tokenizer"},
		{edited("tokenizer.json", `0, "special": true`, `4, "special": false`), "transformers/tokenizer"},
		{edited("tokenizer.json", `"id": 0`, `"id": 4`), "transformers/doubtful-fit"},
		{edited("tokenizer.json", `"vocab"`, `"other"`), "transformers/unreadable"},
		{files{"tokenizer.json": ""}, "transformers/no-tokenizer"},
		{files{"tokenizer.json": "", "vocab.txt": "a\r\nb\r\nc\r\nd\r\n\r\n"}, ""},
		{files{"tokenizer.json": "", "vocab.txt": "a\nb\nc\nd\ne"}, "transformers/tokenizer"},
		{files{"tokenizer.json": "", "vocab.json": `{"a": 7}`}, "transformers/tokenizer"},
		{edited("README.md", "0.9", "high"), "card/model-index"},
	} {
		t.Run(c.want, func(t *testing.T) {
			want := slices.DeleteFunc([]string{c.want}, func(pattern string) bool { return pattern == "" })
			in("DZ", tagger(1).With(c.change)).Give(t, nil, want...)
		})
	}
}

func TestRegionsMayShareAllButWeights(t *testing.T) {
	in("DZ", tagger(1)).With(in("MA", tagger(2))).Give(t, nil)
	in("DZ", tagger(1)).With(in("MA", tagger(1))).Give(t, nil, "file/same-bytes", "file/same-bytes")
}

func TestTheGateReadsTheCard(t *testing.T) {
	base := in("DZ", tagger(1)).Folder(t)
	for _, c := range []struct {
		files checktest.Texts
		want  string
	}{
		{tagger(1), ""},
		{tagger(1).With(edited("tokenizer.json", `"a"`, `"z"`)), ""},
		{tagger(2).With(edited("README.md", "0.9", "0.91")), ""},
		{tagger(2).With(edited("README.md", "0.9", "0.5")), "gate/metric"},
		{tagger(2).With(checktest.Texts{"README.md": ""}), "gate/metric-dropped"},
		{tagger(2), "card/stale"},
		{tagger(1).With(checktest.Texts{second: weights(1, classifier)}), "gate/parameters card/stale"},
	} {
		ruling, err := check.Decide(t.Context(), in("DZ", c.files).Folder(t), base, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		checktest.ExpectFindings(t, c.want, check.Inspection{Findings: ruling.Findings}, c.want)
	}
}

func TestWhatTheLibrariesSaveGetsNoError(t *testing.T) {
	dir := t.TempDir()
	save := exec.Command(testbed.LabPython(t), "testdata/save_models.py", dir)
	save.Env = slices.Concat(os.Environ(), testbed.Offline, []string{"HF_HUB_OFFLINE=1"})
	if output, err := save.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// Where a number of parameters is given, it follows from the config, with tied weights counted once.
	want := map[string]struct {
		library    string
		parameters int64
		warnings   string // other than the card's
	}{
		"albert":             {"transformers", 0, ""},
		"bert-both":          {"transformers", 1451, ""},
		"bert-pickle":        {"transformers", 1456, ""},
		"bert-pickle-shards": {"transformers", 1451, ""},
		"bert-shards":        {"transformers", 1451, ""},
		"bert-variant":       {"transformers", 1451, ""},
		"clip":               {"transformers", 0, ""},
		"gpt2-legacy":        {"transformers", 2016, ""},
		"llama-tied":         {"transformers", 0, ""},
		"lora":               {"peft", 64, ""},
		"saved-twice":        {"transformers", 1451, "transformers/leftover"},
		"sentences":          {"sentence-transformers", 0, ""},
		"t5":                 {"transformers", 0, ""},
		"trainer":            {"transformers", 1451, "transformers/leftover"},
		"vit":                {"transformers", 0, ""},
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		findings, facts := checkFolder(t, dir, name)
		findings = slices.DeleteFunc(findings, func(f release.Finding) bool {
			return strings.HasPrefix(f.Rule, "card/") && f.Severity == release.Warning
		})
		checktest.ExpectFindings(t, name, check.Inspection{Findings: findings}, want[name].warnings)
		if facts.Library != want[name].library || facts.Parameters == 0 || want[name].parameters > 0 && facts.Parameters != want[name].parameters {
			t.Errorf("%s: got %+v", name, facts)
		}
	}
}

func checkFolder(t *testing.T, dir, name string) ([]release.Finding, transformers.Facts) {
	c, err := collection.Parse(name, fmt.Appendf(nil, "name: lab\nkinds: [{name: model, format: transformers, path: %s/}]", name))
	if err != nil {
		t.Fatal(err)
	}
	alone := t.TempDir()
	if err := os.Rename(filepath.Join(dir, name), filepath.Join(alone, name)); err != nil {
		t.Fatal(err)
	}
	scanned, err := release.Scan(c, alone)
	if err != nil {
		t.Fatal(err)
	}
	folder := check.NewFolder(scanned, format.All())
	findings, err := check.Run(t.Context(), folder, nil)
	if err != nil {
		t.Fatal(err)
	}
	files, err := check.WithFacts(t.Context(), folder, transformers.Name)
	if err != nil {
		t.Fatal(err)
	}
	return findings, release.FactsAs[transformers.Facts](transformers.Format.Total(files))
}

func FuzzJSONFiles(f *testing.F) {
	for _, text := range tagger(1) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"config.json", index, "modules.json", "tokenizer.json"} {
			inspection := checktest.InspectAs(t, transformers.Name, name, data)
			if inspection.Sketch == nil && len(release.Errors(inspection.Findings)) == 0 {
				t.Fatalf("%s was neither read nor refused", name)
			}
		}
	})
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	zipped, err := os.ReadFile("../pytorch/testdata/zip.bin")
	if err != nil {
		t.Fatal(err)
	}
	checktest.Pin(t, transformers.Format, tagger(1).With(checktest.Texts{"pytorch_model.bin": string(zipped), "vocab.txt": "a\nb\n"}))
}
