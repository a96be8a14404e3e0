package sync_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
	"github.com/ingeotec/acervo/sync"
	"github.com/ingeotec/acervo/sync/huggingface"
)

func TestDryRunSaysWhatTheHubCannotTake(t *testing.T) {
	t.Parallel()
	h := hubtest.Start(t)
	r := newRig(t, "mirrors:"+hubMirror(h), h.Env()...)
	r.publish("v1")

	// The daemon goes by the sizes that a draft declares, so no such file has to exist.
	dryRun := func(size int64) (status int, body string) {
		request := draft.Request{Release: "v2", From: "v1"}
		for _, path := range []string{"data/AR.bin", "data/CU.bin", "data/MX.bin"} {
			request.Files = append(request.Files, draft.File{Path: path, Ref: digest.Ref{Size: size, Digest: digest.Of([]byte(path))}})
		}
		data, err := json.Marshal(request)
		r.must(err)
		post, err := http.NewRequest(http.MethodPost, r.URL+api.Prefix+"/collections/demo/drafts?dry_run=true", bytes.NewReader(data))
		r.must(err)
		post.Header.Set("Authorization", "Bearer "+r.Token)
		reply, err := http.DefaultClient.Do(post)
		r.must(err)
		defer reply.Body.Close()
		data, err = io.ReadAll(reply.Body)
		r.must(err)
		return reply.StatusCode, string(data)
	}
	if status, body := dryRun(60e9); status != http.StatusUnprocessableEntity || !strings.Contains(body, "takes files of up to 50 GB") {
		t.Errorf("files of 60 GB give %d %s", status, body)
	}
	if status, body := dryRun(40e9); status != http.StatusOK || !strings.Contains(body, "100 GB on a free account") {
		t.Errorf("files of 40 GB give %d %s", status, body)
	}
}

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
		warnings, err := syncer.Admit(&collection.Collection{Name: "demo"}, c.artifacts)
		if (err != nil) != (c.refusal != "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("got %v, want %q", err, c.refusal)
		}
		if (warnings != nil) != (c.warning != "") || !strings.Contains(fmt.Sprint(warnings), c.warning) {
			t.Errorf("got %q, want %q", warnings, c.warning)
		}
	}
}
