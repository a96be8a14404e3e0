package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// The codes by which clients tell one 404 from another.
const (
	RepoNotFound     = "RepoNotFound"
	RevisionNotFound = "RevisionNotFound"
	EntryNotFound    = "EntryNotFound"
)

// An Error is a refusal in the Hub's form.
type Error struct {
	Status  int
	Code    string
	Message string

	expiringToken bool // the request carried one
}

func (e *Error) Error() string {
	message := fmt.Sprintf("the Hub answered %d: %s", e.Status, e.Message)
	switch {
	case e.Status == http.StatusUnauthorized && e.expiringToken:
		return message + "; the token from `hf auth login` expires, and only `hf` renews it: run `hf auth whoami`, or " + UseLastingToken
	case e.Status == http.StatusUnauthorized:
		return message + "; " + UseLastingToken
	case e.overQuota():
		return message + "; free some of the account's storage on the Hub, or raise its quota"
	}
	return message
}

// overQuota goes by the words, since the Hub gives this refusal no code, and more than one status.
func (e *Error) overQuota() bool {
	message := strings.ToLower(e.Message)
	return strings.Contains(message, "storage limit") || strings.Contains(message, "storage space")
}

// Unwrap gives the error its class.
func (e *Error) Unwrap() error {
	switch {
	case e.passing():
		return fault.Unavailable
	case e.overQuota():
		return fault.NoSpace
	case e.Status == http.StatusUnauthorized:
		return fault.Unauthorized
	case e.Status == http.StatusForbidden, e.Status == http.StatusPaymentRequired:
		return fault.Forbidden
	case e.Status == http.StatusNotFound:
		return fault.NotFound
	case e.Status == http.StatusConflict, e.Status == http.StatusPreconditionFailed:
		return fault.Conflict
	case e.Status == http.StatusGone:
		return fault.Gone
	}
	return fault.Rejected
}

// passing reports whether the same request may succeed later.
func (e *Error) passing() bool {
	switch e.Status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	case http.StatusConflict:
		return strings.Contains(e.Message, "in progress")
	case http.StatusBadRequest:
		return e.Message == "RequestTimeout"
	}
	return e.Status >= http.StatusInternalServerError
}

// hourlyPause is how long to stay away after using up an hour's commits. No header tells of that limit.
func (e *Error) hourlyPause() time.Duration {
	if e.Status == http.StatusTooManyRequests && strings.Contains(e.Message, "per hour") {
		return 15 * time.Minute
	}
	return 0
}

// Write sends the error. The message is also a header, since HEAD has no body.
func (e *Error) Write(w http.ResponseWriter) {
	if e.Code != "" {
		w.Header().Set("X-Error-Code", e.Code)
	}
	w.Header().Set("X-Error-Message", e.Message)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.Status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": e.Message})
}

// HasCode reports whether err is an Error with that code.
func HasCode(err error, code string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

// readError reads a refusal from the Hub, its gateways or its storage.
func readError(reply *http.Response) *Error {
	data, _ := io.ReadAll(io.LimitReader(reply.Body, 64<<10))
	var body struct {
		Error  string
		Errors []struct{ Message string }
	}
	_ = json.Unmarshal(data, &body)
	for _, e := range body.Errors {
		body.Error = strings.TrimSpace(body.Error + " " + e.Message)
	}
	// Of storage's XML, only the code is kept: the rest may quote the signed URL.
	_, code, _ := strings.Cut(string(data), "<Code>")
	code, _, _ = strings.Cut(code, "<")
	message := cmp.Or(body.Error, reply.Header.Get("X-Error-Message"), code, http.StatusText(reply.StatusCode))
	oneLine := strings.Join(strings.Fields(message), " ")
	return &Error{Status: reply.StatusCode, Code: reply.Header.Get("X-Error-Code"), Message: fmt.Sprintf("%.500s", oneLine)}
}

// pause returns how long a refusal asks its client to stay away. The reset time
// of the rate limit counts only if that limit is the one used up.
func pause(header http.Header) time.Duration {
	seconds := header.Get("Retry-After")
	if match := regexp.MustCompile(`\br=0\s*;\s*t=(\d+)`).FindStringSubmatch(header.Get("RateLimit")); match != nil {
		seconds = match[1]
	}
	n, _ := strconv.ParseUint(seconds, 10, 31)
	return time.Duration(n) * time.Second
}
