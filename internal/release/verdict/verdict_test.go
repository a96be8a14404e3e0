package verdict

import (
	"errors"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

func TestARecordHasNoRoomForText(t *testing.T) {
	const text = "lo que alguien escribió"
	m := &release.Manifest{
		Definition: &collection.Collection{Regions: []collection.Region{{Code: "GT"}, {Code: "HN"}}},
		Artifacts:  []release.Artifact{{Path: "voc/GT.tsv.gz"}},
	}
	sound := func() Region {
		return Region{Region: "GT", Verdict: Consistent, List: Sample, IDs: 9, Found: 9, Used: 9, Files: []File{{"voc/GT.tsv.gz", Consistent, &Fit{Rival: "HN"}}}}
	}
	if err := (Record{[]Region{sound()}}).Validate(m); err != nil {
		t.Fatal(err)
	}
	for name, change := range map[string]func(*Region){
		"region":         func(r *Region) { r.Region = text },
		"verdict":        func(r *Region) { r.Verdict = text },
		"list":           func(r *Region) { r.List = text },
		"path":           func(r *Region) { r.Files[0].Path = text },
		"file's verdict": func(r *Region) { r.Files[0].Grade = text },
		"rival":          func(r *Region) { r.Files[0].Fit.Rival = text },
		"found":          func(r *Region) { r.Found = 10 },
		"overclaim":      func(r *Region) { r.Verdict = Reproduced },
	} {
		r := sound()
		change(&r)
		if err := (Record{[]Region{r}}).Validate(m); !errors.Is(err, fault.Invalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
