package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/research/compare"
)

// Comparisons are those that the daemon makes of a release, which
// spares downloading its models. Each call waits until its result is there.
type Comparisons struct {
	Release *Release
	Waiting func() // called once a call has waited a few seconds
}

// LexicalMatrix asks for compare.LexicalMatrix.
func (c Comparisons) LexicalMatrix(ctx context.Context) (*compare.Matrix, error) {
	return await[*compare.Matrix](ctx, c, "lexical", 0, url.Values{})
}

// SemanticMatrix asks for compare.Stored.SemanticMatrix.
func (c Comparisons) SemanticMatrix(ctx context.Context, dim int) (*compare.Matrix, error) {
	return await[*compare.Matrix](ctx, c, "semantic", dim, url.Values{})
}

// CloudOf asks for compare.Stored.CloudOf.
func (c Comparisons) CloudOf(ctx context.Context, region string, dim int) (*compare.Cloud, error) {
	return await[*compare.Cloud](ctx, c, "cloud", dim, url.Values{"region": {region}})
}

// WordOf asks for compare.Stored.WordOf.
func (c Comparisons) WordOf(ctx context.Context, query string, dim int) (*compare.Word, error) {
	return await[*compare.Word](ctx, c, "word", dim, url.Values{"q": {query}})
}

func await[T compare.Result](ctx context.Context, c Comparisons, what string, dim int, query url.Values) (result T, err error) {
	query.Set("dim", strconv.Itoa(dim))
	r := c.Release
	path := route("collections", r.Manifest.Collection, "releases", r.Name, "compare", what) + "?" + query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.client.URL+path, nil)
	if err != nil {
		return result, err
	}
	defer time.AfterFunc(3*time.Second, c.Waiting).Stop()
	return backoff.Retry(ctx, func() (T, error) {
		response, err := r.client.do(request)
		if err != nil {
			return result, backoff.Permanent(err)
		}
		defer response.Body.Close()
		if response.StatusCode == http.StatusAccepted {
			return result, compare.ErrPending
		}
		err = json.NewDecoder(response.Body).Decode(&result)
		return result, backoff.Permanent(err)
	}, backoff.WithMaxElapsedTime(0), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: 100 * time.Millisecond, Multiplier: 1.2, MaxInterval: 5 * time.Second,
	}))
}
