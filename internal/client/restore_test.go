package client

import (
	"bytes"
	"errors"
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/demo"
)

// The command checks a mirror before it sends anything, so only direct calls reach the daemon's own checks.
func TestDaemonChecksARestoreItself(t *testing.T) {
	const name, path = collection.Default, "voc/MX.tsv.gz"
	ctx, data := t.Context(), demo.Files(1)[path]
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	start := func() *Client {
		d := testbed.NewDaemon(t, "")
		return &Client{URL: d.URL, Token: d.Token}
	}
	old, empty := start(), start()
	upload := func(c *Client, draftID string, data []byte) error {
		return c.put(ctx, uploadRoute(draftID, api.Upload{Path: path}), plainType, bytes.NewReader(data), int64(len(data)))
	}
	d, err := old.draft(ctx, name, draft.Request{Release: "v1", AllowMissing: true, Files: []draft.File{{Path: path, Ref: digest.RefOf(data)}}}, false)
	check(err)
	check(upload(old, d.ID, data))
	check(old.send(ctx, http.MethodPost, route("drafts", d.ID, "publish"), nil))
	mirror, err := origin.Daemon(old.URL, "", name)
	check(err)
	x, err := origin.ReadIndex(ctx, mirror, name, "")
	check(err)
	signed, err := origin.ReadRelease(ctx, mirror, x.Index, x.Releases[0])
	check(err)

	index := x.IndexFiles
	open := func(index signing.IndexFiles, own map[string][]byte) (api.Draft, error) {
		return call[api.Draft](ctx, empty, http.MethodPost, route("collections", name, "restore", "drafts"), api.RestoreDraft{IndexFiles: index, Release: "v1", Files: own})
	}
	finish := func(drafts ...string) error {
		return empty.send(ctx, http.MethodPost, route("collections", name, "restore"), api.Restore{IndexFiles: index, Drafts: drafts})
	}
	refused := func(what string, class *fault.Class, err error) {
		t.Helper()
		if !errors.Is(err, class) {
			t.Errorf("%s gives %v, want the class %s", what, err, class)
		}
	}

	_, err = open(signing.IndexFiles{Body: append(slices.Clone(x.Body), ' '), Signature: x.Signature}, signed.Own)
	refused("a changed index", fault.Mismatch, err)
	for _, file := range release.OwnFiles {
		own := maps.Clone(signed.Own)
		own[file] = own[file][:len(own[file])/2]
		_, err = open(index, own)
		refused("half of "+file, fault.Mismatch, err)
	}
	d, err = open(index, signed.Own)
	check(err)
	refused("other bytes", fault.Mismatch, upload(empty, d.ID, demo.Files(2)[path]))
	refused("a draft without its bytes", fault.Conflict, finish(d.ID))
	refused("no draft", fault.Invalid, finish())
	check(upload(empty, d.ID, data))
	refused("publishing the draft", fault.Invalid, empty.send(ctx, http.MethodPost, route("drafts", d.ID, "publish"), nil))
	check(finish(d.ID))
}
