package propose

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/release"
)

// expand does what a shell does with {a,b}.
func expand(pattern string) (names []string) {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{pattern}
	}
	options, after, _ := strings.Cut(rest, "}")
	for option := range strings.SplitSeq(options, ",") {
		names = append(names, expand(before+option+after)...)
	}
	return names
}

func TestLayouts(t *testing.T) {
	const model = "{config.json,model.safetensors,README.md}"
	var clips []string
	for i := range manyFiles + 1 {
		clips = append(clips, fmt.Sprintf("clips/x%x.wav", i))
	}
	for _, c := range []struct {
		name, files string
		want        []string
		leftOut     string
	}{
		{"languages, some of which look like countries", "{ar,en,es,hi}/{test,train}-00000-of-00001.parquet README.md", []string{
			"ar en es hi", "readme card README.md", "data train parquet {region}/train-*.parquet", "data test parquet {region}/test-*.parquet"}, ""},
		{"languages with scripts", "data/{amh_Ethi,eng_Latn,fra_Latn}/dev.tsv", []string{
			"amh_Ethi eng_Latn fra_Latn", "data validation csv data/{region}/dev.tsv"}, ""},
		{"prefixes, with train unsaid", "m/c4-{it,ko}{,-validation}.tfrecord-0000{0,1}-of-00002.jsonl", []string{
			"it ko", "c4-tfrecord train jsonl m/c4-{region}.tfrecord-*.jsonl", "c4-tfrecord validation jsonl m/c4-{region}-validation.tfrecord-*.jsonl"}, ""},
		{"splits as folders", "{train,test}/{DZ,MA}.csv", []string{"DZ MA", "data train csv train/{region}.csv", "data test csv test/{region}.csv"}, ""},
		{"partitions", "posts/country={DZ,MA}/part-0000{0,1}-3fa9.c000.snappy.parquet", []string{
			"DZ MA", "part parquet posts/country={region}/part-*.parquet"}, ""},
		{"numbered shards, and years", "train/000{0,1}.parquet yearly/{2019,2020}.csv", []string{
			"", "data train parquet train/*.parquet", "2019 csv yearly/2019.csv", "2020 csv yearly/2020.csv"}, ""},
		{"a region that lacks a split", "{DZ,MA}/train.csv DZ/test.csv", []string{
			"DZ MA", "data train csv {region}/train.csv", "data test csv {region}/test.csv"}, ""},
		{"a lone dataset", "{train,test_matched,labels}.csv dataset_infos.json", []string{
			"", "labels csv labels.csv", "data train csv train.csv", "data test-matched csv test_matched.csv"}, "dataset_infos.json"},
		{"two datasets in a folder", "DZ-{ner,pos}-{train,test}.csv", []string{
			"DZ", "ner train csv {region}-ner-train.csv", "ner test csv {region}-ner-test.csv",
			"pos train csv {region}-pos-train.csv", "pos test csv {region}-pos-test.csv"}, ""},
		{"a lone model", "{,checkpoint-50/,2_Dense/}" + model + " optimizer.pt train.log", []string{"", "model transformers ./"},
			"checkpoint-50/" + model + " optimizer.pt train.log"},
		{"models with a prefix", "bert-{mx,ar}/" + model, []string{"ar mx", "bert transformers bert-{region}/"}, ""},
		{"words and their neighbours", "neighbours.json labelled.jsonl", []string{"", "labelled jsonl labelled.jsonl", "json json neighbours.json"}, ""},
		{"recordings", strings.Join(clips, " "), []string{"", "clips bytes clips/*.wav"}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			published := map[string]bool{}
			for pattern := range strings.FieldsSeq(c.files) {
				for _, name := range expand(pattern) {
					published[name] = true
					write(t, filepath.Join(dir, name))
				}
			}
			for pattern := range strings.FieldsSeq(c.leftOut) {
				for _, name := range expand(pattern) {
					delete(published, name)
				}
			}
			p, err := From(format.All(), dir, "test")
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, outline(p.Collection)); diff != "" {
				t.Error(diff)
			}
			folder, err := release.Scan(p.Collection, dir)
			if err != nil {
				t.Fatal(err)
			}
			got := map[string]bool{}
			for _, a := range folder.Artifacts() {
				got[a.Path] = true
			}
			if diff := cmp.Diff(published, got); diff != "" {
				t.Errorf("files are renamed, lost or let in: %s", diff)
			}
			if missing := release.Missing(p.Collection, folder.Artifacts()); len(missing) > 0 {
				t.Errorf("missing %v", missing)
			}
		})
	}
}

func write(t *testing.T, name string) {
	text := map[string]string{
		".json":  `{"text": ["texto", "mensaje"], "user": ["usuario", "cuenta"]}`,
		".jsonl": strings.Repeat(`{"id": 7, "text": "la película fue muy larga y aburrida", "label": "neg"}`+"\n", 9),
	}[path.Ext(name)]
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}
