package release

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release/collection"
)

func TestDiff(t *testing.T) {
	artifact := func(region, path, content string, facts Facts) Artifact {
		ref := digest.Ref{Digest: digest.Of([]byte(content)), Size: int64(len(content))}
		return Artifact{Path: path, Cell: collection.Cell{Region: region}, Ref: ref, Facts: facts}
	}
	metric := func(kind string, value float64) Metric { return Metric{Dataset: "D", Type: kind, Value: value} }
	facts := func(members string, metrics ...Metric) Facts {
		list, _ := json.Marshal(metrics)
		return fmt.Appendf(nil, `{%s, "metrics": %s}`, members, list)
	}
	d := diffOf([]Artifact{
		artifact("AR", "AR", "same", Facts{}),
		artifact("CU", "CU", "gone", Facts{}),
		artifact("MX", "MX-1", "old", facts(`"words": 1000, "dim": 8, "network": {"layers": 3}`,
			metric("accuracy", 0.5), metric("loss", 2), metric("recall", 0.5), metric("f1", 0.25))),
	}, []Artifact{
		artifact("AR", "AR", "same", Facts{}),
		artifact("MX", "MX-2", "newer", facts(`"words": 1200, "dim": 8, "network": {"layers": 3, "keras": "2.4.0"}`,
			metric("accuracy", 0.4), metric("loss", 1), metric("recall", 50), metric("auc", 0.9))),
		artifact("UY", "UY", "new", Facts{}),
	})
	if d.String() != "1 added, 1 removed, 1 changed, 1 unchanged" || d.Added[0].Path != "UY" || d.Removed[0].Path != "CU" {
		t.Fatalf("got %#v", d)
	}
	want := []string{
		"was MX-1", "bytes 3 → 5", "network.keras none → 2.4.0", "words 1,000 → 1,200",
		"accuracy on D 0.5 → 0.4 (worse)", "loss on D 2 → 1 (better)", "auc on D none → 0.9", "f1 on D 0.25 → none",
	}
	if diff := cmp.Diff(want, d.Changed[0].Details()); diff != "" {
		t.Error(diff)
	}
}

func diffOf(old, replacement []Artifact) Difference {
	c := new(collection.Collection)
	return Diff(Fillings(c, old), Fillings(c, replacement))
}
