// Package client calls the daemon's API.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
)

// A Client is safe for concurrent use. Its errors have the class that the daemon gave them.
type Client struct {
	URL   string // with no slash at its end
	Token string
	// Formats are needed only to publish, and to inspect the artifacts of a Release.
	Formats check.Formats
}

var (
	// A daemon that reads a model again may rightly be silent for minutes.
	calls = transport.Client(transport.Guarded(10 * time.Minute))
	// A guard would keep the kernel from sending files itself, so putFile watches for stalls.
	uploads = transport.Client(transport.New())
)

// maxReply leaves room for the largest manifest, and what a reply says beside it.
const maxReply = 2 * release.MaxOwnSize

// maxShortReply bounds an error with its findings, and what is asked of an address that may be no daemon's.
const maxShortReply = 32 << 20

// route joins the API's prefix and path segments, each kept as one segment.
func route(segments ...string) string {
	path := api.Prefix
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

// request sends body, unless it is nil, as JSON.
func (c *Client) request(ctx context.Context, method, path string, body any) (_ *http.Response, err error) {
	var data []byte
	if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	return c.do(request)
}

// call makes a request, and decodes the reply into a T.
func call[T any](ctx context.Context, c *Client, method, path string, body any) (T, error) {
	return callUpTo[T](ctx, c, maxReply, method, path, body)
}

// callUpTo is call for a reply of at most limit bytes.
func callUpTo[T any](ctx context.Context, c *Client, limit int64, method, path string, body any) (result T, err error) {
	response, err := c.request(ctx, method, path, body)
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNoContent {
		return result, nil
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, limit)).Decode(&result); err != nil {
		return result, c.notADaemon(err)
	}
	return result, nil
}

func (c *Client) notADaemon(cause error) error {
	return fault.Unavailable.Errorf("%s did not answer as an acervo daemon does (%w); check ACERVO_URL", c.URL, cause)
}

// send is call for a route that answers with no content.
func (c *Client) send(ctx context.Context, method, path string, body any) error {
	_, err := call[struct{}](ctx, c, method, path, body)
	return err
}

// do returns a successful reply, or the error that the daemon gave.
func (c *Client) do(request *http.Request) (*http.Response, error) { return c.doWith(calls, request) }

func (c *Client) doWith(client *http.Client, request *http.Request) (*http.Response, error) {
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, c.unreachable(request.Context(), err)
	}
	if response.StatusCode < 300 {
		return response, nil
	}
	defer response.Body.Close()
	return nil, c.problem(response)
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fault.Unavailable.Errorf("no answer from the daemon at %s (%w); start it with `acervo serve`, or set ACERVO_URL", c.URL, errors.Unwrap(err))
}

func errorOf(p api.Problem) error {
	return fault.Named(strings.TrimPrefix(p.Type, api.ProblemType)).Errorf("%s", p.Detail)
}

func (c *Client) problem(response *http.Response) error {
	var p api.Problem
	_ = json.NewDecoder(io.LimitReader(response.Body, maxShortReply)).Decode(&p)
	switch {
	case len(p.Findings) > 0:
		return &draft.Refusal{Findings: p.Findings}
	case strings.HasPrefix(p.Type, api.ProblemType):
		return errorOf(p)
	case response.StatusCode >= 500:
		return fault.Unavailable.Errorf("%s answered %s", c.URL, response.Status)
	default:
		return fault.Invalid.Errorf("%s answered %s, and not as an acervo daemon does; check ACERVO_URL, and any proxy's limits", c.URL, response.Status)
	}
}
