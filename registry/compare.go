package registry

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/klauspost/compress/gzip"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/research/compare"
)

// clouds lets one cloud at a time be decoded and written, as each takes tens of megabytes.
var clouds = make(chan struct{}, 1)

func (d *daemon) getComparison(c *gin.Context) error {
	ctx, format := c.Request.Context(), c.DefaultQuery("format", "json")
	contentType, ok := map[string]string{"json": "application/json", "csv": "text/csv; charset=utf-8", "svg": "image/svg+xml"}[format]
	if !ok {
		return fault.Invalid.Errorf("format is %.20q; want json, csv or svg", format)
	}
	r, x, err := d.release(c)
	if err != nil {
		return err
	}
	var body bytes.Buffer
	zipped := c.Param("what") == "cloud" && strings.Contains(c.GetHeader("Accept-Encoding"), "gzip")
	view := compare.View{Collection: r.Definition, Language: c.Query("lang"), Picture: c.Query("picture")}
	err = withComparison(c, d.studies.Of(r, x), func(result compare.Result) error {
		if !zipped {
			return view.Write(ctx, &body, result, format)
		}
		w := gzip.NewWriter(&body)
		return cmp.Or(view.Write(ctx, w, result, format), w.Close())
	})
	if errors.Is(err, compare.ErrPending) {
		c.Header("Retry-After", "5")
		c.Header("Cache-Control", "no-store")
		c.JSON(http.StatusAccepted, gin.H{"detail": err.Error()})
		return nil
	}
	if err != nil {
		return err
	}
	if c.Header("Vary", "Accept-Encoding"); zipped {
		c.Header("Content-Encoding", "gzip")
	}
	c.Header("Content-Type", contentType)
	c.Header("Content-Security-Policy", "sandbox; default-src 'none'")
	c.Header("Access-Control-Allow-Origin", "*")
	c.Header("Cache-Control", cacheNever)
	c.Header("Etag", `"`+digest.Of(body.Bytes()).String()+`"`)
	allowWrite(c, strideLimit)
	http.ServeContent(c.Writer, c.Request, "", time.Time{}, bytes.NewReader(body.Bytes()))
	return nil
}

// withComparison passes use the result that a request names.
func withComparison(c *gin.Context, stored compare.Stored, use func(compare.Result) error) error {
	ctx := c.Request.Context()
	dim, err := dimOf(c)
	if err != nil {
		return err
	}
	var result compare.Result
	switch c.Param("what") {
	case "lexical":
		result, err = stored.LexicalMatrix(ctx)
	case "semantic":
		result, err = stored.SemanticMatrix(ctx, dim)
	case "words":
		result, err = stored.ParticularWords(ctx, c.Query("region"))
	case "word":
		result, err = stored.WordOf(ctx, c.Query("q"), dim)
	case "cloud":
		select {
		case clouds <- struct{}{}:
			defer func() { <-clouds }()
		case <-ctx.Done():
			return ctx.Err()
		}
		result, err = stored.CloudOf(ctx, c.Query("region"), dim)
	default:
		err = fault.NotFound.Errorf("there is no such comparison; choose lexical, semantic, words, word or cloud")
	}
	if err != nil {
		return err
	}
	return use(result)
}

func dimOf(c *gin.Context) (int, error) {
	dim, err := strconv.Atoi(c.DefaultQuery("dim", "0"))
	if err != nil {
		return 0, fault.Invalid.Errorf("dim is %.20q; want a number", c.Query("dim"))
	}
	return dim, nil
}
