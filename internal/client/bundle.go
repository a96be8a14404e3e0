package client

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/client/api"
)

const (
	parallelReads = 4 // in one bundle
	// slowestBundle is the rate, in bytes a second, under which a bundle is taken to have stalled.
	slowestBundle = 8 << 10
)

// putBundle sends small files in one request.
func (u *uplink) putBundle(ctx context.Context, draftID string, uploads []api.Upload, from supplier, total *progress.Bar) error {
	archive, err := archiveOf(ctx, uploads, from)
	if err != nil {
		return err
	}
	whole := api.Upload{Ref: digest.Ref{Size: int64(archive.Len())}}
	limit := stallLimit + time.Duration(whole.Size/slowestBundle)*time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fault.Unavailable.Errorf("%s: the upload stalled", uploads[0].Path))
	defer cancel()
	var noLayout pack.Layout
	unread, unsent := u.putStream(ctx, route("drafts", draftID, "bundle"), whole, noLayout, archive)
	if err := cmp.Or(unread, unsent); err != nil {
		return err
	}
	total.Add(api.Draft{Needed: uploads}.Bytes())
	return nil
}

func archiveOf(ctx context.Context, uploads []api.Upload, from supplier) (*bytes.Buffer, error) {
	contents := make([][]byte, len(uploads))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, upload := range uploads {
		group.Go(func() (err error) {
			contents[i], err = from.read(ctx, upload)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	const perFile = 1 << 10 // its header and padding
	archive := new(bytes.Buffer)
	archive.Grow(int(api.Draft{Needed: uploads}.Bytes()) + perFile*(len(uploads)+1))
	w := tar.NewWriter(archive)
	for i, data := range contents {
		if data == nil {
			continue
		}
		if err := w.WriteHeader(&tar.Header{Name: uploads[i].Path, Size: int64(len(data))}); err != nil {
			return nil, err
		}
		if _, err := w.Write(data); err != nil {
			return nil, err
		}
	}
	return archive, w.Close()
}
