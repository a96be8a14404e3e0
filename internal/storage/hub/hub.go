// Package hub speaks the Hugging Face Hub's protocol: a client for one
// repo, and the wire types that servers of that protocol share with it.
//
// Files reach a repo in steps. Preupload says which go inline and which through
// LFS, Upload sends the latter to storage, and Commit makes them all appear.
package hub

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/transport"
)

// DefaultEndpoint is the public Hub.
const DefaultEndpoint = "https://huggingface.co"

// What the Hub takes.
const (
	// LargestFile is the limit of plain LFS, and of one GET. The Hub's 500 GB are for its Xet protocol.
	LargestFile = 50_000_000_000
	// LargestFolder counts a folder's files and folders.
	LargestFolder = 10_000
	// LargestCommit is the most changes that the Hub advises, since it gives a commit a minute.
	LargestCommit = 100
	// FreePrivateStorage is the quota of an account that does not pay.
	FreePrivateStorage = 100_000_000_000
)

const (
	tries = 6
	// longestPause covers the rate limit's window of five minutes. A request
	// that is told to stay away longer fails, and is its caller's to repeat.
	longestPause = 6 * time.Minute
	largestReply = 64 << 20
)

// A Client reaches one Hub, and is safe for concurrent use.
type Client struct {
	endpoint *url.URL
	hub      *http.Client // adds the token, for the endpoint alone
	storage  *http.Client // for signed URLs, wherever they point
}

// NewClient returns a Client that gives up on a connection after so much
// silence. It asks for the token at each request, so a renewed one is used at once.
func NewClient(endpoint string, token func() string, silence time.Duration) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(endpoint, "/"))
	if err != nil || !transport.IsPlainWeb(base) {
		return nil, fault.Invalid.Errorf("a Hub's endpoint is a URL with no password, such as %s", DefaultEndpoint)
	}
	t := transport.Guarded(silence)
	return &Client{base, &http.Client{Transport: bearer{base, token, t}}, &http.Client{Transport: t}}, nil
}

// DatasetPrefix starts the id of a dataset repo, as it does the path of its page.
// A model repo of the same OWNER/NAME is another repo.
const DatasetPrefix = "datasets/"

// A Repo is a model repo or a dataset repo. Its methods repeat a request that met a passing
// failure, and wait out a rate limit.
type Repo struct {
	ID string // OWNER/NAME, or datasets/OWNER/NAME
	*Client
}

// Repo returns the repo with that id, which need not exist yet.
func (c *Client) Repo(id string) *Repo { return &Repo{id, c} }

// IsDataset reports whether an id is that of a dataset repo.
func IsDataset(id string) bool {
	return strings.HasPrefix(id, DatasetPrefix) && strings.Count(id, "/") == 2
}

// IsDataset reports whether the repo is a dataset repo.
func (r *Repo) IsDataset() bool { return IsDataset(r.ID) }

// parts returns the repo's type, as the API spells it, and its OWNER/NAME.
func (r *Repo) parts() (repoType, name string) {
	if r.IsDataset() {
		return "dataset", strings.TrimPrefix(r.ID, DatasetPrefix)
	}
	return "model", r.ID
}

// Placeholder stands for a collection's name in a repo's id.
const Placeholder = "{collection}"

// RepoFor returns the id of a collection's repo.
func RepoFor(pattern, collection string) string {
	return strings.ReplaceAll(pattern, Placeholder, collection)
}

// CheckID refuses what the Hub does not take as a repo's id.
func CheckID(id string) error {
	const name = `\w([\w.-]{0,94}\w)?`
	ok, _ := regexp.MatchString(`^(`+DatasetPrefix+`)?`+name+`/`+name+`$`, id)
	if !ok || strings.Contains(id, "--") || strings.Contains(id, "..") || strings.HasSuffix(id, ".git") {
		return fault.Invalid.Errorf("%.200q is not a Hub repo: want OWNER/NAME or datasets/OWNER/NAME, in letters, digits, _, - and single dots", id)
	}
	return nil
}

// URL returns the address of the repo's page.
func (r *Repo) URL() string { return r.endpoint.String() + "/" + r.ID }

// api returns the address of a route of the repo. A revision is one segment,
// even if it holds a slash.
func (r *Repo) api(segments ...string) string {
	repoType, name := r.parts()
	address := r.endpoint.String() + "/api/" + repoType + "s/" + name
	for _, segment := range segments {
		address += "/" + url.PathEscape(segment)
	}
	return address
}

func retry(ctx context.Context, attempt func() error) error {
	return fault.Retry(ctx, attempt, backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(longestPause))
}

// send makes one request, and returns its reply if that is a success.
func send(client *http.Client, request *http.Request) (*http.Response, error) {
	request.Header.Set("User-Agent", "acervo")
	reply, err := client.Do(request)
	if err != nil {
		// The URL is left out, since it may be a signed one.
		err = errors.Unwrap(err)
		if request.Context().Err() != nil || fault.Of(err) != fault.Internal {
			return nil, err
		}
		return nil, fault.Unavailable.Errorf("%s: %w", request.URL.Host, err)
	}
	if reply.StatusCode < http.StatusMultipleChoices {
		return reply, nil
	}
	defer reply.Body.Close()
	refusal := readError(reply)
	refusal.expiringToken = Expires(tokenOf(reply.Request))
	if wait := cmp.Or(pause(reply.Header), refusal.hourlyPause()); wait > 0 && refusal.passing() {
		return nil, fault.Unavailable.Errorf("%w; %w", refusal, &backoff.RetryAfterError{Duration: wait})
	}
	return nil, refusal
}

// A call is a request whose body and reply are small.
type call struct {
	method, url string
	mediaType   string // JSON, if left out
	signed      bool   // the URL is its own authority
	in, out     any    // either may be nil; bytes are sent as they are
}

// do makes a call, as often as need be, and returns its reply's header.
func (r *Repo) do(ctx context.Context, c call) (header http.Header, err error) {
	body, raw := c.in.([]byte)
	if c.in != nil && !raw {
		if body, err = json.Marshal(c.in); err != nil {
			return nil, err
		}
	}
	client := r.hub
	if c.signed {
		client = r.storage
	}
	err = retry(ctx, func() error {
		request, err := http.NewRequestWithContext(ctx, c.method, c.url, bytes.NewReader(body))
		if err != nil {
			return errBadURL
		}
		if body != nil {
			request.Header.Set("Content-Type", cmp.Or(c.mediaType, "application/json"))
		}
		if c.mediaType == LFSMediaType {
			request.Header.Set("Accept", LFSMediaType)
		}
		reply, err := send(client, request)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		header = reply.Header
		data, err := io.ReadAll(io.LimitReader(reply.Body, largestReply))
		if err == nil && c.out != nil {
			err = json.Unmarshal(data, c.out)
		}
		if err != nil {
			return fault.Unavailable.Errorf("the reply of %s cannot be read: %w", request.URL.Host, err)
		}
		return nil
	})
	return header, err
}

var errBadURL = errors.New("the Hub gave a URL that cannot be read")

func (r *Repo) get(ctx context.Context, url string, out any) error {
	_, err := r.do(ctx, call{method: http.MethodGet, url: url, out: out})
	return err
}

func (r *Repo) post(ctx context.Context, c call) error {
	c.method = http.MethodPost
	_, err := r.do(ctx, c)
	return err
}
