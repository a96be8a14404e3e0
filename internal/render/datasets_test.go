package render

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

func releaseOfTables(t *testing.T) *release.Manifest {
	c, err := collection.Parse("test", []byte(`
name: lab
regions: ["NO", SE]
kinds:
  - {name: raw, format: jsonl, path: raw.jsonl}
  - {name: labels, format: csv, path: "labels [new].csv"}
  - name: data
    format: csv
    variants:
      - {name: train, path: "{region}/t-*.csv"}
      - {name: test-hard, path: "{region}/t-hard-*.csv"}
`))
	if err != nil {
		t.Fatal(err)
	}
	m := &release.Manifest{Collection: "lab", Release: "v1", Definition: c}
	for _, path := range []string{"NO/t-0.csv", "NO/t-1.csv", "SE/t-0.csv", "SE/t-hard-0.csv", "labels [new].csv", "raw.jsonl"} {
		facts := dataset.Facts{Rows: 1, Columns: []dataset.Column{
			{Name: "the id", Type: dataset.Int64}, {Name: "words", Type: dataset.ListOf(dataset.String)}, {Name: "meta", Type: dataset.Struct},
		}}
		if strings.HasPrefix(path, "labels") {
			facts.Separator = ";"
		}
		cell, _, _ := c.Match(path)
		m.Artifacts = append(m.Artifacts, release.Artifact{Path: path, Cell: cell, Facts: release.NewFacts(facts)})
	}
	return m
}

func TestDatasetConfigs(t *testing.T) {
	const (
		labels = `{config_name: labels, sep: ";", data_files: [{split: train, path: ["labels [[]new].csv"]}]}, `
		// The pattern of train would take in the other split's shard.
		sweden = `{config_name: SE, sep: ",", data_files: [{split: train, path: [SE/t-0.csv]}, {split: test_hard, path: [SE/t-hard-*.csv]}]}, `
	)
	for withdrawn, configs := range map[string]string{
		"":           labels + `{config_name: "NO", sep: ",", data_files: [{split: train, path: [NO/t-*.csv]}]}, ` + sweden,
		"NO/t-1.csv": labels + sweden + `{config_name: "NO", sep: ",", data_files: [{split: train, path: [NO/t-1.csv]}]}`,
	} {
		text, err := DatasetConfigs(releaseOfTables(t), func(a release.Artifact) bool { return a.Path == withdrawn })
		if err != nil {
			t.Fatal(err)
		}
		var got, want any
		if yaml.Unmarshal(text, &got) != nil || yaml.Unmarshal([]byte("{dataset_info: [], configs: ["+configs+"]}"), &want) != nil {
			t.Fatalf("not YAML: %s", text)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("with %q withdrawn: %s", withdrawn, diff)
		}
		if !strings.Contains(string(text), `"NO"`) {
			t.Errorf("Python would read Norway as false in\n%s", text)
		}
	}
}

func TestCroissantDescribesColumns(t *testing.T) {
	p := Published{Manifest: releaseOfTables(t), Index: new(release.Index), Base: "https://example.org", Formats: format.All()}
	text, err := p.Croissant()
	if err != nil {
		t.Fatal(err)
	}
	var got linkedData
	if err := json.Unmarshal(text, &got); err != nil || len(got.RecordSets) != 5 {
		t.Fatalf("want records of all but the file with semicolons, got %s (%v)", text, err)
	}
	var fields []string
	for _, f := range got.RecordSets[4].Fields {
		fields = append(fields, strings.Join([]string{f.ID, f.DataType, f.Source.File.ID, f.Source.Extract.Column}, "|"))
	}
	want := []string{"records/raw.jsonl/the%20id|sc:Integer|raw.jsonl|the id", "records/raw.jsonl/words|sc:Text|raw.jsonl|words"}
	if diff := cmp.Diff(want, fields); diff != "" || !got.RecordSets[4].Fields[1].Repeated {
		t.Errorf("the fields are wrong, or the list is not repeated: %s", diff)
	}
}
