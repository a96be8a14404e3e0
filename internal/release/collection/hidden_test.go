package collection

import "testing"

func TestAHiddenNameFillsACellOnlyWhereItsDotIsSpelled(t *testing.T) {
	c, err := Parse("dots.yaml", []byte(`
name: dots
regions: [DZ]
kinds:
  - {name: all, format: bytes, path: ./}
  - {name: words, format: bytes, path: "words/{region}.txt"}
  - {name: data, format: bytes, path: "data/*.csv"}
  - {name: results, format: bytes, path: "models/{region}/.eval_results/"}
  - {name: arrays, format: bytes, path: "store/*/.zarray"}
  - {name: settings, format: bytes, path: "store/.*"}
  - {name: group, format: bytes, path: .zgroup}
`))
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"models/DZ/.eval_results/ner.yaml": "results",
		"store/a/.zarray":                  "arrays",
		"store/.zattrs":                    "settings",
		".zgroup":                          "group",
		"store/a/0.0":                      "all",

		".env":                         "",
		"old/.zgroup":                  "",
		"data/._train.csv":             "",
		".backup/DZ.txt":               "",
		".backup/data/train.csv":       "",
		"models/DZ/.eval_results/.env": "",
		"store/.old/.zarray":           "",
		"store/.gitattributes":         "",
	} {
		if cell, _, _ := c.Match(file); cell.Kind != want {
			t.Errorf("%s fills %q, want %q", file, cell.Kind, want)
		}
	}
}
