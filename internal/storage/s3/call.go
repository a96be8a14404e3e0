package s3

import (
	"context"
	"errors"
	"net"
	"net/url"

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
	}, fault.ShortPauses(), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(0))
}

// An ownError came from acervo's side of a request, and is neither retried nor reworded.
type ownError struct{ error }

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
