package registry

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
)

const (
	maxJSONBody = 32 << 20
	// maxJSONValues bounds memory, since two bytes of a list decode to a whole
	// struct. A draft of the largest grid has four for each of 20,000 files.
	maxJSONValues = 200_000
	// stallLimit is how long a client may send nothing, or take no reply.
	stallLimit = time.Minute
)

var errDatabaseDown = fault.Unavailable.Errorf("the daemon cannot reach its database; try again in a moment")

// wrap gives a route what every route has: its guard, its problem documents, a
// line in the log and a count in the metrics.
func (d *daemon) wrap(r route) gin.HandlerFunc {
	return func(c *gin.Context) {
		start := time.Now()
		c.Header("X-Content-Type-Options", "nosniff")
		if c.Request.ContentLength != 0 {
			c.Request.Body = newBody(c)
		}
		err := d.handle(c, r)
		if err != nil && !c.Writer.Written() && wantsPage(c.Request) {
			d.sendErrorPage(c, err)
		}
		if err != nil && !c.Writer.Written() {
			writeProblem(c, err)
		}
		status := c.Writer.Status()
		d.metrics.count(r, status, time.Since(start))

		level := slog.LevelInfo
		if status == http.StatusInternalServerError {
			level = slog.LevelError
		} else if r.method == get && (err == nil || status == http.StatusNotFound) {
			return // the metrics count reads
		}
		attributes := []any{"method", c.Request.Method, "path", c.Request.URL.Path, "status", status, "took", time.Since(start)}
		if err != nil {
			attributes = append(attributes, "error", err)
		}
		d.log.Log(c, level, "request", attributes...)
	}
}

func (d *daemon) handle(c *gin.Context, r route) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if err := checkAddress(c.Request.URL); err != nil {
		return err
	}
	if err := d.authorize(c, r); err != nil {
		return err
	}
	return d.blameToken(c, r.handle(c))
}

// explain returns an error as a client may see it. One with no class may hold
// paths or addresses, so it stays in the log.
func explain(c *gin.Context, err error) (*fault.Class, string) {
	switch class := fault.Of(err); {
	case class != fault.Internal:
		return class, err.Error()
	case catalog.Full(err), errors.Is(err, syscall.ENOSPC):
		return fault.NoSpace, "the daemon's disk is full; make room, and try again"
	case errors.Is(err, syscall.EROFS):
		return class, "the daemon's disk is read-only; mount it for writing, and try again"
	case catalog.Unreachable(err):
		return fault.Unavailable, errDatabaseDown.Error()
	case c.Request.Context().Err() != nil:
		return fault.Invalid, "the client went away"
	default:
		return class, "the daemon met an error; its log has the cause"
	}
}

func problemOf(c *gin.Context, err error) api.Problem {
	class, detail := explain(c, err)
	problem := api.Problem{Type: api.ProblemType + class.Name, Title: http.StatusText(class.Status), Status: class.Status, Detail: detail}
	if refusal, ok := errors.AsType[*draft.Refusal](err); ok {
		problem.Findings = refusal.Findings
	}
	return problem
}

func writeProblem(c *gin.Context, err error) {
	problem := problemOf(c, err)
	if problem.Status == http.StatusUnauthorized {
		c.Header("WWW-Authenticate", `Bearer realm="acervo"`)
	}
	c.Header("Cache-Control", "no-store")
	c.Header("Content-Type", "application/problem+json")
	c.JSON(problem.Status, problem)
}

// reply writes a result as JSON, unless there is an error.
func reply(c *gin.Context, result any, err error) error {
	if err == nil {
		allowWrite(c, stallLimit)
		c.JSON(http.StatusOK, result)
	}
	return err
}

// done answers with no content, unless there is an error.
func done(c *gin.Context, err error) error {
	if err == nil {
		c.Status(http.StatusNoContent)
	}
	return err
}

// decode reads a request's JSON. It must hold nothing that T lacks.
func decode[T any](c *gin.Context) (*T, error) { return decodeUpTo[T](c, maxJSONBody, maxJSONValues) }

// decodeUpTo is decode for a route whose body may have up to limit bytes, and so many values.
func decodeUpTo[T any](c *gin.Context, limit int64, values int) (*T, error) {
	data, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fault.TooLarge.Errorf("the request's body is over the limit of %d MiB", limit>>20)
	}
	if err != nil {
		return nil, err
	}
	if bytes.Count(data, []byte(",")) >= values {
		return nil, fault.TooLarge.Errorf("the request's body has more than the limit of %s", words.Count(values, "value"))
	}
	v, decoder := new(T), json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return nil, fault.Invalid.Errorf("the request's body: %.300s; /openapi.yaml describes it", err)
	}
	return v, nil
}

// pathParam returns what a route's *path matched.
func pathParam(c *gin.Context) string { return strings.TrimPrefix(c.Param("path"), "/") }

func allowWrite(c *gin.Context, limit time.Duration) {
	_ = http.NewResponseController(c.Writer).SetWriteDeadline(time.Now().Add(limit))
}

// A body is a request's, which may take any time so long as it keeps coming.
type body struct {
	io.ReadCloser
	control *http.ResponseController
}

func newBody(c *gin.Context) body {
	b := body{c.Request.Body, http.NewResponseController(c.Writer)}
	_ = b.control.SetReadDeadline(time.Now().Add(stallLimit))
	return b
}

func (b body) Read(p []byte) (int, error) {
	_ = b.control.SetReadDeadline(time.Now().Add(stallLimit))
	n, err := b.ReadCloser.Read(p)
	if errors.Is(err, io.EOF) {
		// The server now watches the connection, and would take a deadline for its loss.
		_ = b.control.SetReadDeadline(time.Time{})
	} else if err != nil {
		err = fault.Unavailable.Errorf("the request's body was cut short: %w", err)
	}
	return n, err
}
