package access

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
)

// SessionCookie names the cookie of a browser that has signed in.
const SessionCookie = "acervo_session"

// A caller is a request's credentials. They are looked up only once something
// turns on them, so that a public download costs no query, whoever asks for it.
type caller struct {
	bearer  string
	session string

	lookUp     sync.Once
	token      api.Token
	err        error
	recognized atomic.Bool // the token was looked up, and works
}

type callerKey struct{}

// callerOf returns nil for an anonymous caller, and for any context that is no request's.
func callerOf(ctx context.Context) *caller {
	who, _ := ctx.Value(callerKey{}).(*caller)
	return who
}

// Anonymous returns a context that sees what the public does.
func Anonymous(ctx context.Context) context.Context {
	return context.WithValue(ctx, callerKey{}, (*caller)(nil))
}

// Identify puts each request's credentials in its context. A reply that turned
// on them is kept out of every cache, whatever its handler said.
func Identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if who := credentialsOf(r); who != nil {
			w = confidentialWriter{w, who}
			r = r.WithContext(context.WithValue(r.Context(), callerKey{}, who))
		}
		next.ServeHTTP(w, r)
	})
}

func credentialsOf(r *http.Request) *caller {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	secret = strings.TrimSpace(secret)
	if secret != "" && strings.EqualFold(scheme, "Bearer") {
		return &caller{bearer: secret}
	}
	if cookie, err := r.Cookie(SessionCookie); err == nil && cookie.Value != "" {
		return &caller{session: cookie.Value}
	}
	return nil
}

type confidentialWriter struct {
	http.ResponseWriter
	caller *caller
}

func (w confidentialWriter) WriteHeader(status int) {
	if w.caller.recognized.Load() {
		w.Header().Set("Cache-Control", "private, no-store, no-transform")
	}
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap keeps deadlines working.
func (w confidentialWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w confidentialWriter) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() }

// ReadFrom keeps sendfile working.
func (w confidentialWriter) ReadFrom(r io.Reader) (int64, error) { return io.Copy(w.ResponseWriter, r) }

// tokenOf returns a caller's token, or a fault.Unauthorized that says why it does not work.
func (g *Gatekeeper) tokenOf(ctx context.Context, who *caller) (api.Token, error) {
	who.lookUp.Do(func() {
		if who.bearer != "" {
			who.token, who.err = g.activeToken(ctx, who.bearer)
		} else {
			who.token, who.err = g.sessionToken(ctx, who.session)
		}
		who.recognized.Store(who.err == nil)
	})
	return who.token, who.err
}

// Reader returns the token with which the caller reads, or nil. One that does not
// work is no error here, since the Hub's clients send theirs to any endpoint.
func (g *Gatekeeper) Reader(ctx context.Context) (*api.Token, error) {
	who := callerOf(ctx)
	if who == nil {
		return nil, nil
	}
	token, err := g.tokenOf(ctx, who)
	if errors.Is(err, fault.Unauthorized) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &token, nil
}

// Refusal says why the acervo token that the caller sent does not work. It is "" if it does, or none was sent.
func (g *Gatekeeper) Refusal(ctx context.Context) string {
	who := callerOf(ctx)
	if who == nil || !strings.HasPrefix(who.bearer, tokenPrefix) {
		return ""
	}
	if _, err := g.tokenOf(ctx, who); errors.Is(err, fault.Unauthorized) {
		return err.Error()
	}
	return ""
}
