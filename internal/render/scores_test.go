package render

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

func TestScoresOverTime(t *testing.T) {
	card := func(region string, metrics ...release.Metric) release.Artifact {
		a := release.Artifact{Path: region + ".md", Cell: collection.Cell{Region: region, Kind: "card"}}
		facts, _ := json.Marshal(map[string][]release.Metric{"metrics": metrics})
		if err := json.Unmarshal(facts, &a.Facts); err != nil {
			t.Fatal(err)
		}
		return a
	}
	score := func(kind string, value float64) release.Metric {
		return release.Metric{Dataset: "d", Type: kind, Value: value}
	}
	rival := score("accuracy", 0.1)
	rival.Baseline = "chance"
	scores := ScoresOf(&collection.Collection{}, []string{"v1", "v2", "v3"}, [][]release.Artifact{
		{card("MX", rival, score("accuracy", 41), score("loss", 2), score("f1", 0.3)), card("AR", score("accuracy", 0.2))},
		{},
		{card("MX", score("accuracy", 0.45), score("loss", 2.5)), card("PE", score("accuracy", 0.6))},
	})
	var got strings.Builder
	if err := scores.Table().Write(&got, "csv"); err != nil {
		t.Fatal(err)
	}
	const want = `region,card,dataset,metric,v1,v2,v3,gain
AR,AR.md,d,accuracy,0.2,,,
MX,MX.md,d,accuracy,0.41,,0.45,0.04
MX,MX.md,d,loss,2,,2.5,-0.5
MX,MX.md,d,f1,0.3,,,
PE,PE.md,d,accuracy,,,0.6,
`
	if strings.ReplaceAll(got.String(), "\r", "") != want {
		t.Errorf("got\n%s", &got)
	}
}
