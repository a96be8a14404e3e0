package collection

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ingeotec/acervo/internal/base/fault"
)

func builtIn(t testing.TB, name string) *Collection {
	t.Helper()
	c, err := BuiltIn(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestBuiltIn(t *testing.T) {
	for _, name := range BuiltInNames() {
		if c := builtIn(t, name); c.Name != name {
			t.Errorf("%s.yaml defines %s", name, c.Name)
		}
	}
	c := builtIn(t, Default)
	if len(c.Required()) != 279 || len(c.Regions) != 27 {
		t.Errorf("got %d required cells in %d regions", len(c.Required()), len(c.Regions))
	}
	if c.Expects(Cell{"ALL", "sample", ""}) || c.Expects(Cell{"MX", "card", "32"}) || !c.Expects(Cell{"", "bilma-vocabulary", ""}) {
		t.Error("ALL has no sample, a card is optional, and the shared vocabulary is required")
	}
	if _, err := BuiltIn("../go"); !errors.Is(err, fault.NotFound) {
		t.Errorf("got %v", err)
	}
}

func TestMatch(t *testing.T) {
	c := builtIn(t, Default)
	for name, want := range map[string]string{
		"MX.tsv.gz":                  "MX vocabulary: voc/MX.tsv.gz",
		"mx.TSV":                     "MX vocabulary: voc/MX.tsv",
		"ALL.bin":                    "ALL fasttext-bin 300: fasttext/ALL.bin",
		"VOCAB_FILE_ALL.TXT":         "bilma-vocabulary: bilma/vocab_file_All.txt",
		"bilma_small_mx_epoch-07.h5": "MX bilma: bilma/bilma_small_MX_epoch-07.h5",
		"bilma_small_PE_epoch-2_classification_epochs-13.h5": "PE bilma-classifier: bilma/bilma_small_PE_epoch-2_classification_epochs-13.h5",

		"sample-id-ALL.tsv.gz": "", "bilma_small_PE_epoch-1.h5": "", "bilma_small_MX_epoch-.h5": "", "bilma_small_MX_epoch-{n}.h5": "",
		"bilma_small_MX_epoch-1.h6": "", "MX.vec.gz": "", "MX-64d.vec": "", "voc/MX.tsv": "MX vocabulary: voc/MX.tsv", "": "",
	} {
		got := ""
		if cell, releasePath, ok := c.Match(name); ok {
			got = fmt.Sprintf("%s: %s", cell, releasePath)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestEveryCellIsMatchedInAnyCase(t *testing.T) {
	c := builtIn(t, Default)
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom(c.grid().slots).Draw(t, "slot")
		want := strings.ReplaceAll(s.path, numberMark, rapid.StringMatching(`[0-9]{1,5}`).Draw(t, "number"))
		name := strings.Map(func(r rune) rune {
			return []rune(rapid.SampledFrom([]string{strings.ToLower(string(r)), strings.ToUpper(string(r))}).Draw(t, "letter"))[0]
		}, path.Base(want))
		if cell, got, _ := c.Match(name); cell != s.Cell || got != want {
			t.Fatalf("%s: got %s at %s", name, cell, got)
		}
	})
}

func TestNearMiss(t *testing.T) {
	c := builtIn(t, Default)
	for name, want := range map[string]string{
		"MX-32.vec": "MX fasttext-vec 32", "mx32d.bin": "MX fasttext-bin 32", "MX_8d.vec": "MX fasttext-vec 8",
		"MX (1).bin": "MX fasttext-bin 300", "MX - copia.tsv.gz": "MX vocabulary", "MX.csv": "MX vocabulary",
		"sample_ids_CU.tsv.gz": "CU sample", "bilma-small-MX-epoch-120.h5": "MX bilma", "emoji.tsv.gz": "emojis",

		"MX-64d.vec": "", "MZ.vec": "", "MX.txt": "", "notes.txt": "", "corpus.jsonl": "", "MXN.bin": "", "": "",
	} {
		if cell, _ := c.NearMiss(name); cell.String() != want {
			t.Errorf("%s: got %q, want %q", name, cell, want)
		}
	}
}

const small = `name: small
regions:
  - {code: north, name: The North}
  - new-england
kinds:
  - name: text
    format: bytes
    path: text/año-{region}.txt.gz
  - name: model
    format: safetensors
    except: [north]
    variants:
      - {name: big, path: "{region}-big-{n}.safetensors"}
      - {name: small, path: "{region}-small.safetensors"}
`

func TestNamesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{small, "\uFEFF" + strings.ReplaceAll(small, "\n", "\r\n")} {
		c, err := Parse("small.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if _, got, _ := c.Match("AN\u0303O-north.txt"); got != "text/año-north.txt" {
			t.Errorf("a decomposed accent gave %q", got)
		}
		if cell, _ := c.NearMiss("new_england_small.safetensors"); cell.String() != "new-england model small" {
			t.Errorf("a region of two words gave %q", cell)
		}
	}
}

func TestParseNamesTheLineAndTheCause(t *testing.T) {
	const text = "text/año-{region}.txt.gz"
	for _, test := range [][3]string{
		{small, "", "needs a name"},
		{small, "token,occs\n", "line 1: settings belong here"},
		{small, "name: a", "at least one entry"},
		{"name: small\n", "name: ../small\n", "line 1: \"../small\" cannot name"},
		{"name: small\n", "name: small\ntweets: {first_year: '2016'}\n", "line 2: this setting takes a number without quotes, not `2016`"},
		{"name: small\n", "name: small\nprivate: sí\n", "line 2: this setting takes true or false"},
		{"name: small\n", "name:\u00a0small\n", "a no-break space follows a colon"},
		{"name: small\n", "name: small\nlanguage: es\n", "line 2: this setting takes a list"},
		{"name: small\n", "name: small\nlanguage:\n- es\n- Spanish\n", `line 4: the language "Spanish" is not an ISO 639 code`},
		{"name: small\n", "name: small\nlanguage: [es-MX]\n", "line 2: the language es-MX must be written es"},
		{"name: small\n", "name: small\nlicense: other\n", "line 2: `license: other` does not say which terms apply"},
		{"name: small\n", "name: small\nlicense: CC BY 4.0\n", `line 2: "cc by 4.0" is not one of Hugging Face's licence ids`},
		{"name: small\n", "name: small\ngate: {max_words_lost: 5}\n", "line 2: gate:"},
		{"name: small\n", "name: small\ntweets: {first_year: 2016}\n", "line 2: tweets: first_year"},
		{"name: small\n", "name: small\ntweets:\n  utc_offset: -360\n", "line 3: tweets: utc_offset"},
		{"  - new-england", "\t- new-england", "indent with spaces"},
		{"name: The", "nam: The", `line 3: unknown setting "nam"`},
		{"- new-england", "- NORTH", "line 4: region NORTH is listed twice"},
		{"name: model", "name: Text", "line 9: kind Text is listed twice"},
		{"format: bytes", "format: txt", `line 7: kind text: unknown format "txt"`},
		{"    path: " + text + "\n", "", "line 6: kind text: give either"},
		{"[north]", "[south]", `line 11: kind model: region "south"`},
		{"[north]", `[""]`, `line 11: kind model: region ""`},
		{"[north]", "[north, new-england]", "line 11: kind model: no region is left"},
		{"name: small, ", "name: big, ", "line 14: kind model: variant big is listed twice"},
		{text, "{region}.txt", "needs quotes"},
		{`"{region}-small.safetensors"`, "a-{region}.safetensors", "needs quotes"},
		{text, "../{region}.txt", "line 8: kind text: path"},
		{text, "a/{country}.txt", "line 8: kind text: path"},
		{text, strings.Repeat("a", 300), "line 8: kind text: path"},
		{text, "v{n}/{region}.txt", "only stand in the file's name"},
		{text, "a.txt\n    regions: [north]", "line 6: kind text: it is limited to some regions"},
		{text, "{region}-small.safetensors.gz", "needs quotes"},
		{text, `"{region}-small.safetensors.gz"`, "line 14: the file new-england-small.safetensors would fill both new-england text and"},
		{text, "a/**/{region}", "* stands for part of one name"},
		{text, "a/*/", "* stands for part of one name"},
		{text, "a/{n}-*.txt", "{n} cannot stand beside *"},
		{text, "a/.Git/", `the name ".Git" has a meaning`},
		{text, ".gitattributes", "has a meaning"},
		{text, ".cache/huggingface/", "has a meaning"},
		{text, ".acervo/pull.json", "has a meaning"},
		{text, "a/.b.part", "has a meaning"},
		{text, "a/./b", "has a meaning"},
		{text, ".huggingface.yaml", "acervo writes"},
		{text, "./a.txt", "line 8: kind text: path"},
		{text, "ReadMe.md.gz", "line 8: path \"ReadMe.md\": acervo writes"},
		{text, "manifest.json/{region}", "acervo writes"},
		{text, "new-england-small.safetensors/{region}.txt", "line 14: path \"new-england-small.safetensors\" is also the folder"},
		{"big-{n}", "big-{n}0", "line 13: path \"new-england-big-{n}0.safetensors\": {n} runs into"},
	} {
		_, err := Parse("small.yaml", []byte(strings.Replace(small, test[0], test[1], 1)), "bytes", "safetensors")
		if !errors.Is(err, fault.Invalid) || !strings.HasPrefix(err.Error(), "small.yaml: ") || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%.50q: got %v, want %s", test[1], err, test[2])
		}
	}
}

func TestLargestGrid(t *testing.T) {
	grid := func(regions int) *Collection {
		c := &Collection{Name: "large", Kinds: []Kind{{Name: "model", Format: "bytes", Path: "{region}-{n}.bin"}}}
		for i := range regions {
			c.Regions = append(c.Regions, Region{Code: fmt.Sprint("r", i)})
		}
		return c
	}
	if err := grid(maxCells).Validate(); err != nil {
		t.Error(err)
	}
	if err := grid(maxCells + 1).Validate(); err == nil {
		t.Error("a grid past the limit was accepted")
	}
}

func TestLimitsOfADefinition(t *testing.T) {
	const start = "name: a\nkinds:\n- {name: a, format: bytes, path: %s}\nregions:\n- code: a\n  names:\n"
	short := fmt.Sprintf(start, "a")
	for limit, text := range map[int]func(n int) string{
		190:     func(n int) string { return fmt.Sprintf(start, strings.Repeat("a", n)) },
		1 << 20: func(n int) string { return short + strings.Repeat("#", n-len(short)) },
		1000: func(n int) string {
			text := short
			for i := range n {
				text += fmt.Sprintf("    k%d: a\n", i)
			}
			return text
		},
	} {
		for _, n := range []int{limit, limit + 1} {
			if _, err := Parse("a.yaml", []byte(text(n))); (err != nil) != (n > limit) {
				t.Errorf("at %d: %v", n, err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(small, "new-england-big-3.safetensors")
	f.Fuzz(func(t *testing.T, text, name string) {
		c, err := Parse("fuzz", []byte(text))
		if err != nil {
			return
		}
		// A manifest records the definition as JSON, and must match names as the YAML did.
		data, _ := json.Marshal(c)
		recorded := new(Collection)
		if err := errors.Join(json.Unmarshal(data, recorded), recorded.Validate()); err != nil {
			t.Fatal(err)
		}
		c.NearMiss(name)
		if cell, releasePath, ok := c.Match(name); ok {
			if again, samePath, _ := recorded.Match(releasePath); again != cell || samePath != releasePath {
				t.Fatalf("%s is %s at %s, and then %s at %s", name, cell, releasePath, again, samePath)
			}
		}
	})
}

const lab = `name: lab
regions: [DZ, MA]
kinds:
  - name: data
    format: bytes
    variants:
      - {name: train, path: "data/{region}/train*.parquet"}
      - {name: extra, path: "data/{region}/train_extra*.parquet"}
  - {name: parts, format: bytes, path: "parts/lang={region}/*/part-*.csv"}
  - {name: raw, format: bytes, path: "raw/{region}-*.jsonl"}
  - {name: text, format: bytes, path: "text/{region}/all.txt"}
  - {name: tagger, format: bytes, path: "models/{region}/"}
  - {name: scores, format: bytes, path: models/DZ/scores.csv}
  - {name: top, format: bytes, path: "top-*.txt"}
  - {name: licence, format: bytes, path: LICENSE}
`

func TestMatchByFolder(t *testing.T) {
	c, err := Parse("lab.yaml", []byte(lab))
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"data/DZ/train-00001.parquet":       "DZ data train: data/DZ/ train-00001.parquet",
		"Data/dz/Train [a]=1.parquet":       "DZ data train: data/DZ/ Train [a]=1.parquet",
		"lab/data/MA/train_extra-1.parquet": "MA data extra: data/MA/ train_extra-1.parquet",
		"parts/lang=MA/year=2/part-0.csv":   "MA parts: parts/lang=MA/ year=2/part-0.csv",
		"anywhere/MA-7.jsonl":               "MA raw: raw/ MA-7.jsonl",
		"text/ma/ALL.txt":                   "MA text: text/MA/all.txt ",
		"models/MA/1_Pooling/config.json":   "MA tagger: models/MA/ 1_Pooling/config.json",
		"models/MA/LICENSE":                 "MA tagger: models/MA/ LICENSE",
		"models/DZ/scores.csv":              "scores: models/DZ/scores.csv ",
		"top-1.txt":                         "top:  top-1.txt",
		"legal/LICENSE":                     "licence: LICENSE ",
		"data/TN/train-0.parquet":           "",
		"data/DZ/old/train-0.parquet":       "",
		"train-0.parquet":                   "",
		"all.txt":                           "",
		"notes/top-1.txt":                   "",
	} {
		got := ""
		if cell, releasePath, ok := c.Match(file); ok {
			place := c.PlaceOf(cell, releasePath)
			got = fmt.Sprintf("%s: %s %s", cell, strings.TrimSuffix(releasePath, place), place)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestOneFolderWithNoRegions(t *testing.T) {
	c, err := Parse("one.yaml", []byte("name: one\nkinds: [{name: model, format: bytes, path: ./}]"))
	if err != nil {
		t.Fatal(err)
	}
	if cell, got, _ := c.Match("onnx/Model.onnx"); cell.Kind != "model" || got != "onnx/Model.onnx" {
		t.Errorf("got %q in %q", got, cell)
	}
	if _, _, ok := c.Match("SHA256SUMS"); ok {
		t.Error("a file that acervo writes fills a cell")
	}
}
