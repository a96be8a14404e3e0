package catalog

import (
	"fmt"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

func TestThePlannerKnowsALargeReleaseAtOnce(t *testing.T) {
	c := open(t)
	addDraft(t, c, "artifact", "sums", "{}")
	m := &release.Manifest{Collection: "c", Release: "v1", Published: time.Now()}
	for i := range manyRows {
		m.Artifacts = append(m.Artifacts, release.Artifact{Path: fmt.Sprint(i), Cell: collection.Cell{Kind: "k"}, Ref: digest.RefOf([]byte("artifact"))})
	}
	own := map[string][]byte{release.SumsFile: []byte("sums"), release.ManifestFile: []byte("{}")}
	must(t, c.Change(t.Context(), func(tx *Catalog) error { return tx.AddRelease(t.Context(), m, own) }))

	var explained []struct {
		Plan struct {
			Rows int `json:"Plan Rows"`
		}
	}
	must(t, c.db.QueryRow(t.Context(), `EXPLAIN (FORMAT JSON) SELECT FROM files WHERE release_id = 1`).Scan(&explained))
	if expected := explained[0].Plan.Rows; expected < manyRows {
		t.Errorf("the planner expects %d files of %d", expected, manyRows)
	}
}
