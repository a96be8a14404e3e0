package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Release is a release on the daemon, as a check.Source.
type Release struct {
	api.Release
	client    *Client
	artifacts []release.Artifact
}

// Release finds a release by its name or an alias.
func (c *Client) Release(ctx context.Context, collection, name string) (*Release, error) {
	found, err := call[api.Release](ctx, c, http.MethodGet, route("collections", collection, "releases", name), nil)
	if err != nil {
		return nil, err
	}
	if found.Manifest == nil || found.Manifest.Definition == nil {
		return nil, c.notADaemon(errors.New("its reply has no manifest"))
	}
	r := &Release{Release: found, client: c}
	r.artifacts = slices.DeleteFunc(slices.Clone(found.Manifest.Artifacts), r.Withdrawn)
	return r, nil
}

// Collection returns the definition that the release was made under.
func (r *Release) Collection() *collection.Collection { return r.Manifest.Definition }

// Artifacts lists those of the manifest that are not withdrawn.
func (r *Release) Artifacts() []release.Artifact { return r.artifacts }

// Recorded implements check.Published.
func (r *Release) Recorded() *release.Manifest { return r.Manifest }

// Withdrawn reports whether an artifact's bytes are gone.
func (r *Release) Withdrawn(a release.Artifact) bool {
	_, withdrawn := r.Withdrawals.Find(a.Digest)
	return withdrawn
}

// Link returns an artifact's public URL, or "" if it is withdrawn.
func (r *Release) Link(a release.Artifact) string {
	if r.Withdrawn(a) {
		return ""
	}
	return r.URL + "/" + api.EscapePath(a.Path)
}

// Formats implements check.Source.
func (r *Release) Formats() check.Formats { return r.client.Formats }

// Inspection takes the daemon's word, unless its checks are of another version.
func (r *Release) Inspection(ctx context.Context, a release.Artifact) (check.Inspection, error) {
	path := route("collections", r.Manifest.Collection, "releases", r.Name, "inspections") + "/" + api.EscapePath(a.Path)
	found, err := call[api.Inspection](ctx, r.client, http.MethodGet, path, nil)
	if err != nil || found.Key == r.Formats().Subject(r.Collection(), a).Key() {
		return found.Inspection, err
	}
	return check.Read(ctx, r, a, io.Discard)
}

// Inspections implements check.Batcher. Only a token that covers the collection may ask
// for so much at once, so any other caller gets none, and goes on to ask for each.
func (r *Release) Inspections(ctx context.Context, artifacts []release.Artifact) ([]check.Inspection, error) {
	inspections, err := r.cachedInspections(ctx, artifacts)
	if errors.Is(err, fault.Unauthorized) || errors.Is(err, fault.Forbidden) {
		return nil, nil
	}
	return inspections, err
}

// cachedInspections returns the daemon's, where it made them as this program would. The others are zero.
func (r *Release) cachedInspections(ctx context.Context, artifacts []release.Artifact) ([]check.Inspection, error) {
	var request api.Paths
	for _, a := range artifacts {
		request.Paths = append(request.Paths, a.Path)
	}
	path := route("collections", r.Manifest.Collection, "releases", r.Name, "inspections")
	found, err := call[[]api.Inspection](ctx, r.client, http.MethodPost, path, request)
	if err != nil {
		return nil, err
	}
	inspections := make([]check.Inspection, len(artifacts))
	for i, a := range artifacts {
		if i < len(found) && found[i].Key == r.Formats().Subject(r.Collection(), a).Key() {
			inspections[i] = found[i].Inspection
		}
	}
	return inspections, nil
}

// Open makes no request until the file is read. What Read gives is verified at its end.
func (r *Release) Open(ctx context.Context, a release.Artifact) (release.File, error) {
	ctx, cancel := context.WithCancel(ctx)
	url := r.client.URL + api.FilePath(r.Manifest.Collection, r.Name, a.Path)
	return &remoteFile{ctx: ctx, cancel: cancel, client: r.client, url: url, ref: a.Ref}, nil
}

type remoteFile struct {
	ctx    context.Context
	cancel context.CancelFunc
	client *Client
	url    string
	ref    digest.Ref
	stream io.Reader
}

func (f *remoteFile) get(byteRange string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(f.ctx, http.MethodGet, f.url, nil)
	if err != nil {
		return nil, err
	}
	if byteRange != "" {
		request.Header.Set("Range", byteRange)
	}
	response, err := f.client.do(request)
	if err != nil {
		return nil, err
	}
	if byteRange != "" && response.StatusCode != http.StatusPartialContent {
		return nil, errors.Join(fmt.Errorf("%s ignores ranges; check the proxy in front of it", f.client.URL), response.Body.Close())
	}
	return response.Body, nil
}

func (f *remoteFile) Read(p []byte) (int, error) {
	if f.stream == nil {
		body, err := f.get("") // Close ends the request, which frees the body
		if err != nil {
			return 0, err
		}
		f.stream = digest.Verified(body, f.ref)
	}
	return f.stream.Read(p)
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (int, error) {
	length := min(int64(len(p)), f.ref.Size-offset)
	if length <= 0 {
		return 0, io.EOF
	}
	body, err := f.get(fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	if err != nil {
		return 0, err
	}
	defer body.Close()
	n, err := io.ReadFull(body, p[:length])
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f *remoteFile) Close() error {
	f.cancel()
	return nil
}
