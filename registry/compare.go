package registry

import (
	"bytes"
	"errors"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/research/compare"
)

func (d *daemon) getComparison(c *gin.Context) error {
	format := c.DefaultQuery("format", "json")
	contentType, ok := map[string]string{"json": "application/json", "csv": "text/csv; charset=utf-8", "svg": "image/svg+xml"}[format]
	if !ok {
		return fault.Invalid.Errorf("format is %.20q; want json, csv or svg", format)
	}
	r, x, err := d.release(c)
	if err != nil {
		return err
	}
	dim, err := dimOf(c)
	if err != nil {
		return err
	}
	zipped := c.Param("what") == "cloud" && strings.Contains(c.GetHeader("Accept-Encoding"), "gzip")
	view := compare.View{
		Collection: r.Definition,
		Release:    r.Release,
		Language:   c.Query("lang"),
		Picture:    c.Query("picture"),
		From:       c.Query("region"),
		Narrow:     c.Query("layout") == "narrow",
	}
	var fileName string
	body, err := inTurn(c, d.anonymous.costly, func() ([]byte, error) {
		stored := d.studies.Of(r, x)
		if zipped && format == "json" {
			fileName = view.FileName(&compare.Cloud{Region: c.Query("region"), Dim: compare.ChoicesIn(stored.Source, dim).Dim}, format)
			return stored.GzippedCloudOf(c.Request.Context(), c.Query("region"), dim)
		}
		result, err := comparisonOf(c, stored, dim)
		if err != nil {
			return nil, err
		}
		fileName = view.FileName(result, format)
		var body bytes.Buffer
		if err := view.Write(c.Request.Context(), &body, result, format); err != nil {
			return nil, err
		}
		if zipped {
			return gzipped(body.Bytes()), nil
		}
		return body.Bytes(), nil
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
	if zipped {
		c.Header("Content-Encoding", "gzip")
	}
	c.Header("Vary", "Accept-Encoding")
	c.Header("Content-Type", contentType)
	c.Header("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": fileName}))
	c.Header("Content-Security-Policy", "sandbox; default-src 'none'")
	c.Header("Access-Control-Allow-Origin", "*")
	c.Header("Cache-Control", cacheNever)
	c.Header("Etag", `"`+digest.Of(body).String()+`"`)
	allowWrite(c, strideLimit)
	http.ServeContent(c.Writer, c.Request, "", time.Time{}, bytes.NewReader(body))
	return nil
}

// comparisonOf returns the result that a request names.
func comparisonOf(c *gin.Context, stored compare.Stored, dim int) (compare.Result, error) {
	ctx := c.Request.Context()
	switch c.Param("what") {
	case "lexical":
		return stored.LexicalMatrix(ctx)
	case "semantic":
		return stored.SemanticMatrix(ctx, dim)
	case "words":
		return stored.ParticularWords(ctx, c.Query("region"))
	case "word":
		if strings.TrimSpace(c.Query("q")) == "" {
			return nil, fault.Invalid.Errorf("there is no word to look up; give it as q")
		}
		if c.Query("format") == "svg" { // a picture shows no neighbours, and must not wait for them
			return stored.RatesOf(ctx, c.Query("q"))
		}
		return stored.WordOf(ctx, c.Query("q"), dim)
	case "spellings":
		return compare.SpellingsOf(c.Query("q")), nil
	case "cloud":
		return stored.CloudOf(ctx, c.Query("region"), dim)
	default:
		return nil, fault.NotFound.Errorf("there is no such comparison; choose lexical, semantic, words, word, cloud or spellings")
	}
}

func dimOf(c *gin.Context) (int, error) {
	dim, err := strconv.Atoi(c.DefaultQuery("dim", "0"))
	if err != nil {
		return 0, fault.Invalid.Errorf("dim is %.20q; want a number", c.Query("dim"))
	}
	return dim, nil
}
