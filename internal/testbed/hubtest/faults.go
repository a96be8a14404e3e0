package hubtest

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/internal/testbed"
)

// Route matches the requests whose "METHOD /path?query" matches a regular expression.
func Route(pattern string) func(*http.Request) bool {
	matches := regexp.MustCompile(pattern).MatchString
	return func(r *http.Request) bool { return matches(r.Method + " " + r.RequestURI) }
}

// Refuse answers with an error in the Hub's form.
func Refuse(status int, message string) testbed.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		(&hub.Error{Status: status, Message: message}).Write(w)
	}
}

// RateLimit answers 429, with that many requests left in a window that ends in
// so many seconds. If some are left, another quota is the one used up.
func RateLimit(left, seconds int) testbed.Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		w.Header().Set("RateLimit", fmt.Sprintf(`"api";r=%d;t=%d`, left, seconds))
		Refuse(http.StatusTooManyRequests, "You have exceeded the rate limit")(w, r, next)
	}
}

// QuotaMessage is how the Hub refuses an account that is over its quota.
const QuotaMessage = "Private repository storage limit reached, please upgrade your plan to increase your private storage limit"

// CommitLimitMessage comes with a 429, and with no header that says how long to wait.
const CommitLimitMessage = "You have exceeded the rate limit for repository commits (128 per hour). You can retry this action in about 1 hour."

// SetOverQuota makes the Hub refuse every upload batch, and downloads of a private repo's LFS files.
func (h *Hub) SetOverQuota(over bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.overQuota = over
}

// Expire makes every URL signed so far run out, and then answers as usual.
func (h *Hub) Expire(w http.ResponseWriter, r *http.Request, next http.Handler) {
	h.mu.Lock()
	clear(h.grants)
	h.mu.Unlock()
	next.ServeHTTP(w, r)
}

// Damage changes one byte of a stored object, which goes on being listed under its digest.
func (h *Hub) Damage(id string, d digest.Digest) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	stored := h.repos[strings.ToLower("/"+id)].objects[d]
	file, err := os.OpenFile(stored.file, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	b := []byte{0}
	_, readErr := file.ReadAt(b, stored.size/2)
	_, writeErr := file.WriteAt([]byte{^b[0]}, stored.size/2)
	return errors.Join(readErr, writeErr, file.Close())
}

// Holds reports whether a repo's storage has an object.
func (h *Hub) Holds(id string, d digest.Digest) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, ok := h.repos[strings.ToLower("/"+id)].objects[d]
	return ok
}
