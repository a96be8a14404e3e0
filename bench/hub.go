package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
)

func init() { suites["hub"] = hubSuite }

// hubSuite sends a region's models to the stand-in Hub on loopback, each side to
// an empty Hub and from the page cache, in the Hub's parts of 16 MB. acervo's
// time is that of `sync --wait`, to the tag and the index on main; the daemon is
// given its token only as the timing starts. hf uses LFS too, since the stand-in has no Xet.
// The bare PUT sends each file whole with sendfile, four at a time, with no checksum.
// The stand-in checksums what it receives and keeps none of it, for all three sides:
// the real Hub's disks are not the uploader's.
func hubSuite(b *bench) {
	models, token := b.models(), filepath.Join(b.scratch(), "token")
	daemon := b.daemon("HF_TOKEN=", "HUGGING_FACE_HUB_TOKEN=", "HF_TOKEN_PATH="+token)
	b.time(daemon.acervo("publish", models, "--release", "v1", "--allow-missing"))

	toEmptyHub := func(send func(*hubtest.Hub) timing) func() timing {
		return func() timing {
			h := hubtest.NewSink()
			defer h.Close()
			b.warm(models, daemon.blobs())
			return send(h)
		}
	}
	m := b.medians(toEmptyHub(func(h *hubtest.Hub) timing {
		b.check(os.WriteFile(token, nil, 0o600))
		daemon.restart(fmt.Sprintf(`mirrors: [{name: hub, type: huggingface, repo: "acme/{collection}", endpoint: %q}]`, h.URL))
		_, err := (&client.Client{URL: daemon.URL, Token: daemon.Token}).Sync(context.Background(), api.Sync{Wait: true}, nil)
		b.check(err)
		b.check(os.WriteFile(token, []byte(hubtest.Token), 0o600))
		t := b.time(daemon.acervo("sync", "--wait"))
		t.peak = uint64(daemon.peak())
		return t
	}), toEmptyHub(func(h *hubtest.Hub) timing {
		cmd := b.command(b.tool("hf"), "upload", "acme/models", models, "--private")
		cmd.Env = slices.Concat(cmd.Env, h.Env(), []string{"HF_HOME=" + b.scratch()})
		return b.time(cmd)
	}), toEmptyHub(func(h *hubtest.Hub) timing {
		return b.timeCall(func() error {
			return putAll(models, func(file fs.FileInfo) (string, error) { return h.SignedPut(file.Size()), nil })
		})
	}))
	b.ratio("upload to the stand-in Hub", "hf upload", "2x", m[0], m[1])
	b.ratio("", "a bare PUT", "or 0.83x", m[0], m[2])
}
