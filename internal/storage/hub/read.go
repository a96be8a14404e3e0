package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/base/transport"
)

// Info describes the repo at a branch, tag or commit.
func (r *Repo) Info(ctx context.Context, revision string) (info Info, err error) {
	err = r.get(ctx, r.api("revision", revision), &info)
	return info, err
}

// A Tree is the files of one commit.
type Tree struct {
	Commit string
	Files  map[string]Entry // by path
}

// Tree lists the files at a branch, tag or commit.
func (r *Repo) Tree(ctx context.Context, revision string) (Tree, error) {
	info, err := r.Info(ctx, revision)
	if err != nil {
		return Tree{}, err
	}
	// Pages are asked for by commit, so that they cannot straddle one.
	tree := Tree{info.Commit, map[string]Entry{}}
	err = list(ctx, r, r.api("tree", info.Commit)+"?recursive=true&expand=false", func(entry Entry) {
		if entry.Type == File {
			tree.Files[entry.Path] = entry
		}
	})
	if err != nil {
		return Tree{}, err
	}
	return tree, nil
}

// Objects lists the LFS objects in the repo's storage. An upload batch would
// tell as much, but the Hub refuses those once the account is over its quota.
func (r *Repo) Objects(ctx context.Context) (map[digest.Digest]bool, error) {
	objects := map[digest.Digest]bool{}
	err := list(ctx, r, r.api("lfs-files"), func(object StoredObject) { objects[object.Digest] = true })
	return objects, err
}

var nextLink = lazy.Regexp(`<([^>]+)>;\s*rel="next"`)

// list visits the items on every page of a listing.
func list[T any](ctx context.Context, r *Repo, address string, visit func(T)) error {
	for {
		var page []T
		header, err := r.do(ctx, call{method: http.MethodGet, url: address, out: &page})
		if err != nil {
			return err
		}
		for _, item := range page {
			visit(item)
		}
		next := nextLink().FindStringSubmatch(header.Get("Link"))
		if next == nil {
			return nil
		}
		address = next[1]
	}
}

// FileURL returns the address from which a file is downloaded.
func (r *Repo) FileURL(revision, path string) string {
	return r.URL() + "/resolve/" + url.PathEscape(revision) + "/" + transport.EscapePath(path)
}

// Open reads length bytes of a file from offset on, or the rest of it if length is negative.
func (r *Repo) Open(ctx context.Context, revision, path string, offset, length int64) (body io.ReadCloser, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.FileURL(revision, path), nil)
	if err != nil {
		return nil, err
	}
	if length >= 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	} else if offset > 0 {
		request.Header.Set("Range", "bytes="+strconv.FormatInt(offset, 10)+"-")
	}
	err = retry(ctx, func() error {
		reply, err := send(r.hub, request) //nolint:bodyclose // the caller's to close
		if err != nil {
			return err
		}
		body = download{reply.Body}
		if offset > 0 && reply.StatusCode != http.StatusPartialContent {
			_ = body.Close()
			return fault.Invalid.Errorf("%s does not serve ranges", reply.Request.URL.Host)
		}
		return nil
	})
	return body, err
}

// A download that breaks off is worth trying again.
type download struct{ io.ReadCloser }

func (d download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fault.Unavailable.Errorf("the download from the Hub broke off: %w", err)
	}
	return n, err
}
