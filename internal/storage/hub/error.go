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
}

func (e *Error) Error() string {
	message := fmt.Sprintf("the Hub answered %d: %s", e.Status, e.Message)
	if e.Status == http.StatusUnauthorized {
		message += "; set HF_TOKEN to a valid token, or run `hf auth login`"
	}
	return message
}

// Unwrap gives the error its class.
func (e *Error) Unwrap() error {
	switch {
	case e.passing():
		return fault.Unavailable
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
	return &Error{reply.StatusCode, reply.Header.Get("X-Error-Code"), fmt.Sprintf("%.500s", strings.Join(strings.Fields(message), " "))}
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
