package hydrate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
)

const (
	maxReply    = 64 << 20
	maxTries    = 6
	callTimeout = time.Minute
	rateWindow  = 15 * time.Minute
)

// lookUp asks for tweets. X's guides call the fields tweet.fields, and its API
// description post.fields, so once the first is refused the second is used.
func (h *Hydrator) lookUp(ctx context.Context, ids []int64) ([]byte, error) {
	reply, err := h.callWithRetries(ctx, h.addressOf(ids))
	if errors.Is(err, fault.Invalid) && !h.postFields {
		h.postFields = true
		return h.callWithRetries(ctx, h.addressOf(ids))
	}
	return reply, err
}

// addressOf expands no user, since that would treble the price. Under
// post.fields the author is only to be had so, and is done without.
func (h *Hydrator) addressOf(ids []int64) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.FormatInt(id, 10)
	}
	query := url.Values{
		"ids":          {strings.Join(texts, ",")},
		"expansions":   {"geo.place_id"},
		"place.fields": {"country_code"},
	}
	if h.postFields {
		query.Set("post.fields", "lang,geo,note_post")
	} else {
		query.Set("tweet.fields", "author_id,lang,geo,note_tweet")
	}
	return strings.TrimSuffix(h.URL, "/") + "/2/tweets?" + query.Encode()
}

// callWithRetries tries again while waiting may help. A tweet is billed once in
// a day, so a repeat costs nothing.
func (h *Hydrator) callWithRetries(ctx context.Context, address string) ([]byte, error) {
	return backoff.Retry(ctx, func() ([]byte, error) {
		if wait := time.Until(h.notBefore); wait > 0 {
			h.Say("waiting %s for X's rate limit", wait.Round(time.Second))
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		return h.call(ctx, address)
	}, backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(0))
}

func (h *Hydrator) call(ctx context.Context, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, backoff.Permanent(fault.Invalid.Errorf("%q is not the URL of an API", h.URL))
	}
	request.Header.Set("Authorization", "Bearer "+h.Token)
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fault.Unavailable.Errorf("%s: %w", h.URL, failure.Err) // without the hundred IDs
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return nil, fault.Unavailable.Errorf("%s: %w", h.URL, err)
	}

	status := response.StatusCode
	var problem struct{ Type, Title, Detail string }
	_ = json.Unmarshal(body, &problem)
	capped := status == http.StatusPaymentRequired || path.Base(problem.Type) == "usage-capped"
	if status == http.StatusTooManyRequests && !capped || response.Header.Get("X-Rate-Limit-Remaining") == "0" {
		h.notBefore = resetOf(response.Header)
	}
	said := strings.ReplaceAll(cmp.Or(problem.Detail, problem.Title, http.StatusText(status)), h.Token, "…")
	switch {
	case status == http.StatusOK:
		var r reply
		if json.Unmarshal(body, &r) != nil || len(r.Data)+len(r.Errors) == 0 {
			return nil, fault.Unavailable.Errorf("the X API sent a reply that is no lookup's")
		}
		return body, nil
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, backoff.Permanent(fault.Unauthorized.Errorf("the X API refused X_BEARER_TOKEN: %.200q", said))
	case capped:
		return nil, backoff.Permanent(fault.Unavailable.Errorf("the X app's quota is used up: %.200q", said))
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return nil, fault.Unavailable.Errorf("the X API answered %d: %.200q", status, said)
	default:
		return nil, backoff.Permanent(fault.Invalid.Errorf("the X API answered %d: %.200q", status, said))
	}
}

// resetOf returns when calls are allowed again, by this machine's clock, which
// may differ from X's.
func resetOf(header http.Header) time.Time {
	reset, err := strconv.ParseInt(header.Get("X-Rate-Limit-Reset"), 10, 64)
	if err != nil {
		return time.Now().Add(time.Minute)
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return time.Now().Add(min(time.Unix(reset, 0).Sub(now), rateWindow))
}
