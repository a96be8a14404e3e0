package registry

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/research/compare"
	"github.com/ingeotec/acervo/registry/web"
)

// maxLocated bounds the different tokens of a text on the site, where each may cost a part of the study to read.
const maxLocated = 3000

var errTextTooLong = fault.TooLarge.Errorf("the text is too long for this page; paste a few pages of it")

const (
	// maxPosted bounds a form's body, in which a letter may take nine bytes.
	maxPosted = 1 << 20
	// maxLinked is the longest query that is put in an address. Proxies refuse those over 8 kB.
	maxLinked = 2000
)

// postedText reads a form's text before its page waits for a turn. A short text
// is sent on to an address of its own, which can be shared and come Back to.
func (d *daemon) postedText(page handler) handler {
	return func(c *gin.Context) error {
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxPosted)
		if c.Request.ParseForm() != nil {
			return d.page(func(*gin.Context) (web.Page, error) { return nil, errTextTooLong })(c)
		}
		if query := c.Request.Form.Encode(); len(query) <= maxLinked {
			c.Redirect(http.StatusSeeOther, c.Request.URL.EscapedPath()+"?"+query)
			return nil
		}
		return page(c)
	}
}

// comparePage gathers any of the pages that compare a release's regions. A
// result that is pending or cannot be had is explained on its page.
func (d *daemon) comparePage(c *gin.Context) (web.Page, error) {
	r, x, err := d.release(c)
	if err != nil {
		return nil, err
	}
	dim, err := dimOf(c)
	if err != nil {
		return nil, err
	}
	ctx, stored := c.Request.Context(), d.studies.Of(r, x)
	asked := web.Comparing{Published: d.published(c, r, x), Choices: compare.ChoicesIn(stored.Source, dim), Query: c.Request.FormValue("q")}
	if region, ok := r.Definition.Region(c.Query("region")); ok {
		asked.Region = region.Code
	} else if c.Param("what") == "words" || c.Param("what") == "cloud" {
		return nil, fault.NotFound.Errorf("%s has no region %.40q", r.Collection, c.Query("region"))
	}

	switch c.Param("what") {
	case "":
		return affinitiesPage(ctx, asked, stored)
	case "words":
		page := web.ParticularWords{Comparing: asked}
		page.Result, page.Err = stored.ParticularWords(ctx, asked.Region)
		return page, page.Unexpected()
	case "cloud":
		page := web.Cloud{Comparing: asked}
		page.Err = stored.Ready(ctx, compare.Study{Method: compare.Clouds, Dim: dim, Region: asked.Region})
		return page, page.Unexpected()
	case "word":
		page := web.Word{Comparing: asked}
		if asked.Query != "" {
			page.Result, page.Err = stored.WordOf(ctx, asked.Query, dim)
		}
		return page, page.Unexpected()
	case "locate":
		page := web.Location{Comparing: asked, Posted: c.Request.Method == post}
		if asked.Query != "" {
			page.Result, page.Err = locate(ctx, stored, asked.Query)
		}
		return page, page.Unexpected()
	}
	return nil, fault.NotFound.Errorf("there is no such comparison")
}

func affinitiesPage(ctx context.Context, asked web.Comparing, stored compare.Stored) (web.Page, error) {
	lexical, semantic := web.Affinity{Method: "lexical"}, web.Affinity{Method: "semantic"}
	lexical.Matrix, lexical.Err = stored.LexicalMatrix(ctx)
	page := web.Affinities{Comparing: asked, Matrices: []web.Affinity{lexical}}
	if len(asked.Dims) > 0 {
		semantic.Matrix, semantic.Err = stored.SemanticMatrix(ctx, asked.Dim)
		page.Matrices = append(page.Matrices, semantic)
	}
	return page, cmp.Or(lexical.Unexpected(), semantic.Unexpected())
}

func locate(ctx context.Context, stored compare.Stored, query string) (*compare.Location, error) {
	text, err := compare.ReadText(strings.NewReader(strings.ToValidUTF8(query, " ")))
	if err != nil {
		return nil, err
	}
	if len(text) > maxLocated {
		return nil, errTextTooLong
	}
	return stored.Locate(ctx, text)
}
