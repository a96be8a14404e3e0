package sync_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
	"github.com/ingeotec/acervo/sync"
	"github.com/ingeotec/acervo/sync/huggingface"
)

func TestWhatTheHubAdmits(t *testing.T) {
	artifacts := func(count int, pattern string, size int64) (list []release.Artifact) {
		for i := range count {
			a := release.Artifact{Path: fmt.Sprintf(pattern, i)}
			a.Ref = digest.Ref{Size: size, Digest: digest.Of([]byte(a.Path))}
			list = append(list, a)
		}
		return list
	}
	client := hubtest.Start(t).Client(transport.StallLimit)
	for _, c := range []struct {
		artifacts        []release.Artifact
		public           bool
		refusal, warning string
	}{
		{artifacts: artifacts(2, "%d.bin", 50e9)},
		{artifacts: artifacts(1, "%d.bin", 51e9), refusal: "0.bin has 51 GB, and the mirror hub takes files of up to 50 GB"},
		{artifacts: artifacts(10_000, "data/%d.bin", 1)},
		{artifacts: artifacts(10_001, "data/%d.bin", 1), refusal: "data/ holds more than"},
		{artifacts: artifacts(10_001, "data/%d/a.bin", 1), refusal: "data/ holds more than"},
		{artifacts: artifacts(10_000, "%d.bin", 1), refusal: "./ holds more than"},
		{artifacts: artifacts(3, "%d.bin", 40e9), warning: "the release has 120 GB"},
		{artifacts: artifacts(3, "%d.bin", 40e9), public: true},
	} {
		mirror, err := huggingface.New(client, "acme/{collection}", c.public)
		if err != nil {
			t.Fatal(err)
		}
		syncer := &sync.Syncer{Mirrors: []sync.Named{{Name: "hub", Mirror: mirror}}}
		warnings, err := syncer.Admit("demo", c.artifacts)
		if (err != nil) != (c.refusal != "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("got %v, want %q", err, c.refusal)
		}
		if (warnings != nil) != (c.warning != "") || !strings.Contains(fmt.Sprint(warnings), c.warning) {
			t.Errorf("got %q, want %q", warnings, c.warning)
		}
	}
}
