package fasttext

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/testbed"
)

func TestPublishedVocabulariesTellRegionsApart(t *testing.T) {
	sketches := map[string]*vocabulary.Sketch{}
	for _, region := range []string{"GT", "HN", "SV", "NI", "CU", "GQ"} {
		data, err := os.ReadFile(testbed.Reference(t, "data/regional-spanish/voc/"+region+".tsv.gz"))
		if err != nil {
			t.Fatal(err)
		}
		var sketch vocabulary.Sketch
		subject := check.Subject{Path: "v.tsv.gz", Format: vocabulary.Name}
		inspection, err := check.Formats{vocabulary.Format}.Inspect(subject, bytes.NewReader(data), nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(inspection.Sketch, &sketch); err != nil {
			t.Fatal(err)
		}
		sketches[region] = &sketch
	}
	for region, from := range sketches {
		bin := embeddingSketch{Words: from.Words}
		for _, w := range from.Top[:min(topWords, len(from.Top))] {
			bin.Top, bin.Counts = append(bin.Top, w.Word), append(bin.Counts, w.Count)
		}
		vec := embeddingSketch{Words: bin.Words, Top: bin.Top}
		for other, sketch := range sketches {
			for name, model := range map[string]*embeddingSketch{".bin": &bin, ".vec": &vec} {
				if reason := misfit(model, sketch); (reason == "") != (region == other) {
					t.Errorf("%s%s against the vocabulary of %s: %q", region, name, other, reason)
				}
			}
		}
	}
}
