package client

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"io"
	"time"

	"github.com/ingeotec/acervo/internal/base/batch"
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

var bundleBuffers batch.Buffers

// putBundle sends small files in one request.
func (u *uplink) putBundle(ctx context.Context, draftID string, uploads []api.Upload, from supplier, total *progress.Bar) error {
	const perFile = 1 << 10 // its header and padding
	size := api.Draft{Needed: uploads}.Bytes()
	room, giveBack := bundleBuffers.Borrow(size + perFile*int64(len(uploads)+1))
	defer giveBack()
	archive := bytes.NewBuffer(room[:0])
	if err := writeArchive(ctx, archive, uploads, from); err != nil {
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
	total.Add(size)
	return nil
}

func writeArchive(ctx context.Context, archive io.Writer, uploads []api.Upload, from supplier) error {
	room, giveBack := bundleBuffers.Borrow(api.Draft{Needed: uploads}.Bytes())
	defer giveBack()
	contents := make([][]byte, len(uploads))
	for i, upload := range uploads {
		contents[i], room = room[:upload.Size], room[upload.Size:]
	}
	err := batch.Each(ctx, len(uploads), parallelReads, func(ctx context.Context, i int) (err error) {
		contents[i], err = from.read(ctx, uploads[i], contents[i])
		return err
	})
	if err != nil {
		return err
	}

	w := tar.NewWriter(archive)
	for i, data := range contents {
		if data == nil {
			continue
		}
		if err := w.WriteHeader(&tar.Header{Name: uploads[i].Path, Size: int64(len(data))}); err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return w.Close()
}
