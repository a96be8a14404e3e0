package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/client/api"
)

// Status says how the daemon's background work stands, for a collection or, given "", for all.
func (c *Client) Status(ctx context.Context, collection string, releases api.Listing) (api.Status, error) {
	query := url.Values{"collection": {collection}, "releases": {string(releases)}}
	return call[api.Status](ctx, c, http.MethodGet, route("status")+"?"+query.Encode(), nil)
}

func mirrorsRoute(collection, name string) string {
	return route("collections", collection, "releases", name, "mirrors")
}

// Sync starts work on the mirrors that are behind and, if asked, waits until each is complete or has failed.
func (c *Client) Sync(ctx context.Context, request api.Sync, display *progress.Display) ([]api.Mirror, error) {
	return callWithProgress[[]api.Mirror](ctx, c, route("sync"), request, display)
}

// Scrub checks every copy, and repairs those that it can.
func (c *Client) Scrub(ctx context.Context, request api.Scrub, display *progress.Display) (api.Scrubbed, error) {
	return callWithProgress[api.Scrubbed](ctx, c, route("scrub"), request, display)
}

// Erase waits for the mirrors to erase withdrawn bytes, and says what is left of them.
func (c *Client) Erase(ctx context.Context, digests []digest.Digest, display *progress.Display) ([]api.Erasure, error) {
	return callWithProgress[[]api.Erasure](ctx, c, route("erasures"), api.Blobs{Digests: digests}, display)
}

// callWithProgress is call for a long request, whose progress it shows.
func callWithProgress[T any](ctx context.Context, c *Client, path string, body any, display *progress.Display) (result T, _ error) {
	response, err := c.request(ctx, http.MethodPost, path, body)
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	bars := map[string]*progress.Bar{}
	for decoder := json.NewDecoder(response.Body); ; {
		var update api.Update[T]
		switch err := decoder.Decode(&update); {
		case ctx.Err() != nil:
			return result, ctx.Err()
		case err != nil:
			return result, fault.Unavailable.Errorf("the daemon at %s went away before the end (%w); run this again", c.URL, err)
		case update.Problem != nil:
			return result, errorOf(*update.Problem)
		case update.Result != nil:
			return *update.Result, nil
		}
		for _, p := range update.Progress {
			if _, ok := bars[p.Label]; !ok {
				bars[p.Label] = display.Bar(p.Label, p.Total)
				defer bars[p.Label].Done()
			}
			bars[p.Label].Set(p.Done)
		}
	}
}

// PublicMirrors lists the web addresses that can stand in for the daemon. They
// are only a fallback, so it gives nil in place of an error.
func (c *Client) PublicMirrors(ctx context.Context, collection, release string) []string {
	mirrors, err := callUpTo[[]api.ReleaseMirror](ctx, c, maxShortReply, http.MethodGet, mirrorsRoute(collection, release), nil)
	if err != nil {
		return nil
	}
	urls := []string{}
	for _, m := range mirrors {
		// A daemon has no say over this machine's files or credentials.
		if strings.HasPrefix(m.URL, "https://") || strings.HasPrefix(m.URL, "http://") {
			urls = append(urls, m.URL)
		}
	}
	return urls
}

// MirrorsOf is PublicMirrors for an address that may be a daemon's, as in the
// site's pull command. It sends no token, and waits only briefly.
func MirrorsOf(ctx context.Context, address, collection, release string) []string {
	address = strings.TrimRight(address, "/")
	if u, err := url.Parse(address); err != nil || u.Path != "" || !strings.HasPrefix(u.Scheme, "http") {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	return (&Client{URL: address}).PublicMirrors(ctx, collection, release)
}
