package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// SampleSize is how much of a file's start the Hub wants to see in a Preupload.
const SampleSize = 512

const (
	objectsAtOnce = 4
	partsAtOnce   = 4

	objectsInBatch = 256
	// bytesInBatch keeps a batch's last upload from starting after its signed URL has run out.
	bytesInBatch = 256 << 20
)

// Preupload asks how files are to be sent to a branch, and returns the mode of each path.
func (r *Repo) Preupload(ctx context.Context, branch string, request Preupload) (map[string]string, error) {
	var answer Preupload
	if err := r.post(ctx, call{url: r.api("preupload", branch), in: request, out: &answer}); err != nil {
		return nil, err
	}
	modes := map[string]string{}
	for _, file := range answer.Files {
		modes[file.Path] = file.Mode
	}
	return modes, nil
}

// Content is the bytes to upload. It is what keeps damaged ones from being stored.
type Content interface {
	// Open reads them all, and fails before the last one if they are damaged.
	Open(ctx context.Context) (io.ReadCloser, error)
	// Range reads a part. It is called side by side, and perhaps again for the same part.
	Range(ctx context.Context, offset, length int64) (io.ReadCloser, error)
	// Check is called when every part has been sent, before they are joined.
	Check(ctx context.Context) error
}

// An Upload is an LFS object to be stored.
type Upload struct {
	Path string // for errors
	digest.Ref
	Content Content
}

// Upload stores LFS objects, and opens none that the Hub has already. The Hub
// takes a digest on trust, and never lets a stored object be overwritten.
//
// Like the Hub's JavaScript client, it leaves out the protocol's call to verify,
// which would cost a request for each object. A commit fails if an object is missing.
func (r *Repo) Upload(ctx context.Context, uploads ...Upload) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(objectsAtOnce)
	for len(uploads) > 0 {
		batch := firstBatch(uploads)
		uploads = uploads[len(batch):]
		answers, err := r.offer(groupCtx, batch)
		if err != nil {
			return cmp.Or(group.Wait(), fmt.Errorf("%s: %w", batch[0].Path, err))
		}
		for _, u := range batch {
			group.Go(func() error {
				if err := r.upload(groupCtx, u, answers); err != nil {
					return fmt.Errorf("%s: %w", u.Path, err)
				}
				return nil
			})
		}
	}
	return group.Wait()
}

// firstBatch returns as many uploads as are asked about at once.
func firstBatch(uploads []Upload) []Upload {
	var size int64
	for i, u := range uploads {
		if i == objectsInBatch || size >= bytesInBatch {
			return uploads[:i]
		}
		size += u.Size
	}
	return uploads
}

// offer returns what the Hub wants done for each object to be stored.
func (r *Repo) offer(ctx context.Context, batch []Upload) (map[digest.Digest]Object, error) {
	request := Batch{Operation: "upload", Transfers: []string{"basic", "multipart"}, HashAlgo: "sha256"}
	for _, u := range batch {
		request.Objects = append(request.Objects, Object{Digest: u.Digest, Size: u.Size})
	}
	var answer Batch
	if err := r.post(ctx, call{url: r.URL() + ".git/info/lfs/objects/batch", mediaType: LFSMediaType, in: request, out: &answer}); err != nil {
		return nil, err
	}
	answers := map[digest.Digest]Object{}
	for _, object := range answer.Objects {
		answers[object.Digest] = object
	}
	return answers, nil
}

var errExpired = fault.Unavailable.Errorf("the Hub's storage refused the URL that the Hub had signed")

// upload sends an object as its batch's answer says, and asks again if that has run out.
func (r *Repo) upload(ctx context.Context, u Upload, answers map[digest.Digest]Object) error {
	err := r.transfer(ctx, u, answers)
	if !errors.Is(err, errExpired) {
		return err
	}
	if answers, err = r.offer(ctx, []Upload{u}); err != nil {
		return err
	}
	return r.transfer(ctx, u, answers)
}

func (r *Repo) transfer(ctx context.Context, u Upload, answers map[digest.Digest]Object) error {
	answer, answered := answers[u.Digest]
	action, wanted := answer.Actions["upload"]
	_, multipart := action.Header["chunk_size"]
	switch {
	case !answered:
		return fault.Unavailable.Errorf("the Hub did not say whether it holds %s", u.Digest.Short())
	case answer.Error != nil:
		return &Error{Status: answer.Error.Status, Message: answer.Error.Message}
	case !wanted:
		return nil
	case multipart:
		return r.putParts(ctx, action, u.Ref, u.Content)
	default:
		_, err := r.put(ctx, action.URL, u.Size, func() (io.ReadCloser, error) { return u.Content.Open(ctx) })
		return err
	}
}

func (r *Repo) putParts(ctx context.Context, upload Action, ref digest.Ref, content Content) error {
	partSize, urls, err := partURLs(upload.Header, ref.Size)
	if err != nil {
		return err
	}
	parts := make([]Part, len(urls))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(partsAtOnce)
	for i, url := range urls {
		group.Go(func() error {
			offset := int64(i) * partSize
			length := min(partSize, ref.Size-offset)
			etag, err := r.put(groupCtx, url, length, func() (io.ReadCloser, error) { return content.Range(groupCtx, offset, length) })
			parts[i] = Part{i + 1, etag}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := content.Check(ctx); err != nil {
		return err
	}
	return r.post(ctx, call{url: upload.URL, mediaType: LFSMediaType, signed: true, in: Completion{ref.Digest, parts}})
}

// partURLs reads the plan of a multipart upload, whose numbers may be padded with zeros.
func partURLs(header map[string]string, size int64) (partSize int64, urls []string, err error) {
	byNumber := map[int64]string{}
	for key, url := range header {
		if n, err := strconv.ParseInt(key, 10, 64); err == nil {
			byNumber[n] = url
		}
	}
	for byNumber[int64(len(urls))+1] != "" {
		urls = append(urls, byNumber[int64(len(urls))+1])
	}
	partSize, err = strconv.ParseInt(header["chunk_size"], 10, 64)
	if err != nil || partSize <= 0 || size <= 0 || int64(len(urls)) != (size-1)/partSize+1 {
		return 0, nil, fmt.Errorf("the Hub offered %d parts of %.20q bytes for a file of %d", len(urls), header["chunk_size"], size)
	}
	return partSize, urls, nil
}

// put sends bytes to a signed URL, and returns the ETag that storage gave them.
func (r *Repo) put(ctx context.Context, url string, length int64, open func() (io.ReadCloser, error)) (etag string, err error) {
	err = retry(ctx, func() error {
		ctx, fail := context.WithCancelCause(ctx)
		defer fail(nil)
		request, err := http.NewRequestWithContext(ctx, http.MethodPut, url, nil)
		if err != nil {
			return errBadURL
		}
		body, err := open()
		if err != nil {
			return err
		}
		request.Body, request.ContentLength = source{body, fail}, length
		reply, err := send(r.storage, request)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		etag = reply.Header.Get("ETag")
		return reply.Body.Close()
	})
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Status == http.StatusForbidden {
		err = errExpired
	}
	return etag, err
}

// A source reports its own failure, which would otherwise pass for the network's.
type source struct {
	io.ReadCloser
	fail func(error)
}

func (s source) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		s.fail(err)
	}
	return n, err
}
