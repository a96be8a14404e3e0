package client

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/internal/base/loopback"
	"github.com/ingeotec/acervo/internal/base/transport"
)

// startWait is how long a daemon on this machine may take to begin listening.
const startWait = 3 * time.Second

// Address returns where the daemon is expected: at ACERVO_URL, or else where
// the one of the user's data folder listens.
func Address() string {
	base := cmp.Or(strings.TrimSpace(os.Getenv("ACERVO_URL")), local.DefaultFolder().URL(), local.DefaultAddress)
	if !strings.Contains(base, "://") {
		base = "http://" + base
	}
	return strings.TrimRight(base, "/")
}

// Connect finds the daemon, and waits for one on this machine that is still
// starting. The token is ACERVO_TOKEN, or else the daemon's owner's.
func Connect(ctx context.Context) (*Client, error) {
	c := &Client{URL: Address()}
	if u, err := url.Parse(c.URL); err != nil || !transport.IsPlainWeb(u) {
		return nil, fault.Invalid.Errorf("ACERVO_URL must be a URL such as https://models.example.org, with no user or password")
	}
	if loopback.URL(c.URL) {
		err := fault.Retry(ctx, func() error {
			c.URL = Address()
			return c.ping(ctx)
		}, backoff.WithBackOff(backoff.NewConstantBackOff(25*time.Millisecond)), backoff.WithMaxElapsedTime(startWait))
		if err != nil {
			return nil, err
		}
	}
	c.Token = tokenFor(c.URL)
	return c, nil
}

// Nearby returns the daemon that ACERVO_URL names or that runs on the user's
// data folder, or nil if there is none. Unlike Connect, it does not wait for one.
func Nearby() *Client {
	if strings.TrimSpace(os.Getenv("ACERVO_URL")) == "" && local.DefaultFolder().URL() == "" {
		return nil
	}
	c := &Client{URL: Address()}
	c.Token = tokenFor(c.URL)
	return c
}

func tokenFor(url string) string {
	return cmp.Or(strings.TrimSpace(os.Getenv("ACERVO_TOKEN")), local.TokenFor(url))
}

// ping returns once the daemon serves, which it does only after its database is up.
func (c *Client) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Minute, fault.Busy.Errorf("the daemon at %s does not answer; see its log", c.URL))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, c.URL+"/healthz", nil)
	if err != nil {
		return err
	}
	response, err := c.do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
