package s3

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// attempts take about three seconds of waiting. A longer outage is the caller's to wait out.
const attempts = 6

// call makes a request about a key, again while its faults may pass.
func call[T any](ctx context.Context, b *Bucket, key string, request func(*client) (T, error)) (T, error) {
	// Refused credentials and a silent service each get one more try.
	renewed, waited := false, false
	return backoff.Retry(ctx, func() (reply T, err error) {
		c, err := b.connect(ctx)
		if err != nil {
			return reply, backoff.Permanent(err)
		}
		if reply, err = request(c); err == nil {
			return reply, nil
		}
		if own, ok := errors.AsType[ownError](err); ok {
			return reply, backoff.Permanent(own.error)
		}
		err = b.explain(c, key, err)
		switch {
		case errors.Is(err, fault.Unauthorized) && !renewed:
			renewed = true
			b.disconnect()
		case errors.Is(err, errSilent) && !waited:
			waited = true
		case errors.Is(err, errSilent), !errors.Is(err, fault.Unavailable):
			err = backoff.Permanent(err)
		}
		return reply, err
	}, fault.Briskly(), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(0))
}

// An ownError came from acervo's side of a request, and is neither retried nor reworded.
type ownError struct{ error }

// A refusal is an error in plain words that keeps the service's code.
type refusal struct {
	error
	code string
}

func (r refusal) Unwrap() error { return r.error }

func codeOf(err error) string {
	r, _ := errors.AsType[refusal](err)
	return r.code
}

// wrongChecksum holds the codes with which stores refuse bytes that do not match their checksum.
var wrongChecksum = []string{"BadDigest", "InvalidDigest", "XAmzContentChecksumMismatch"}

func (b *Bucket) explain(c *client, key string, err error) error {
	subject := b.String() + "/" + key
	api, answered := errors.AsType[smithy.APIError](err)
	reply, sent := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered || !sent {
		return broken(subject, err)
	}
	code, status := api.ErrorCode(), reply.HTTPStatusCode()
	words := cmp.Or(api.ErrorMessage(), code)
	if code == "UnknownError" {
		words = http.StatusText(status)
	}
	region := reply.Response.Header.Get("X-Amz-Bucket-Region")
	switch {
	case code == "NoSuchBucket":
		err = fault.Invalid.Errorf("the bucket %s does not exist; create it, or correct its name", b.config.Bucket)
	case status == http.StatusNotFound:
		err = fault.NotFound.Errorf("%s is not there", subject)
	case status == http.StatusNotImplemented:
		err = fault.Invalid.Errorf("%s: the service lacks a feature: %s", subject, words)
	// A copy or a completion can fail inside a 200.
	case status >= 500, status < 300, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout,
		code == "RequestTimeout", code == "IncompleteBody", slices.Contains(wrongChecksum, code):
		err = fault.Unavailable.Errorf("%s: the service answered %d: %s", subject, status, words)
	case region != "" && region != c.Options().Region:
		err = fault.Invalid.Errorf("the bucket %s is in the region %s; set `region`, or AWS_REGION", b.config.Bucket, region)
	case c.anonymous:
		err = fault.Unauthorized.Errorf("%s needs credentials, and none were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a profile", b)
	// The reply to a HEAD has no body to give a code, and expired credentials make it a bare 400.
	case status == http.StatusUnauthorized, status == http.StatusForbidden, code == "ExpiredToken", code == "InvalidToken", code == "BadRequest":
		err = fault.Unauthorized.Errorf("%s refused the credentials (%s); renew them, or give them access", b, words)
	default:
		err = fault.Invalid.Errorf("%s: the service answered %d: %s", subject, status, words)
	}
	return refusal{err, code}
}

var errSilent = errors.New("the service does not answer")

// broken explains a request that got no whole reply.
func broken(subject string, err error) error {
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Timeout() {
		return fault.Unavailable.Errorf("%s: %w", subject, errSilent)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fault.Unavailable.Errorf("%s: the connection failed: %w", subject, err)
}
