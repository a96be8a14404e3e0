package registry

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/hashicorp/golang-lru/v2/expirable"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/singleflight"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/turns"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/registry/web"
)

// pageLife is how long a page may lag behind mirrors, verdicts and other daemons.
const pageLife = time.Second

// pageCache keeps busy pages rendered and compressed.
type pageCache struct {
	pages     *expirable.LRU[string, renderedPage]
	rendering singleflight.Group
}

type renderedPage struct{ plain, gzipped []byte }

func newPageCache() *pageCache {
	return &pageCache{pages: expirable.NewLRU[string, renderedPage](64, nil, pageLife)}
}

// get returns a page from the cache, or renders it once for all who are asking.
// Rendering stops when its visitor leaves, and one of the others starts again.
func (p *pageCache) get(request *http.Request, key string, render func() (renderedPage, error)) (renderedPage, error) {
	if request.Method == http.MethodPost {
		return render()
	}
	ctx := request.Context()
	for ctx.Err() == nil {
		if rendered, ok := p.pages.Get(key); ok {
			return rendered, nil
		}
		result, err, _ := p.rendering.Do(key, func() (any, error) {
			rendered, err := render()
			if ctx.Err() != nil {
				return rendered, errVisitorLeft
			}
			if err == nil {
				p.pages.Add(key, rendered)
			}
			return rendered, err
		})
		if !errors.Is(err, errVisitorLeft) {
			return result.(renderedPage), err
		}
	}
	return renderedPage{}, ctx.Err()
}

var errVisitorLeft = errors.New("the visitor left")

// page makes the handler of a web page. An error becomes a page too.
func (d *daemon) page(gather func(*gin.Context) (web.Page, error)) handler {
	return d.pageIn(d.anonymous.pages, gather)
}

// costlyPage is page, for one that takes long to gather.
func (d *daemon) costlyPage(gather func(*gin.Context) (web.Page, error)) handler {
	return d.pageIn(d.anonymous.costly, gather)
}

func (d *daemon) pageIn(queue *turns.Queue, gather func(*gin.Context) (web.Page, error)) handler {
	return func(c *gin.Context) error {
		reader, err := d.catalog.Reader(c.Request.Context())
		if err != nil {
			return err
		}
		var tokenID int64 // pages differ with what their reader may see
		if reader != nil {
			tokenID = reader.ID
		}
		key := fmt.Sprint(d.catalog.LastChange(), " ", tokenID, " ", languageOf(c).Code, " ", d.publicURL(c), c.Request.RequestURI)
		rendered, err := d.pages.get(c.Request, key, func() (renderedPage, error) {
			return inTurn(c, queue, func() (renderedPage, error) {
				page, err := gather(c)
				if err != nil {
					return renderedPage{}, err
				}
				return d.render(c, page)
			})
		})
		if err == nil {
			sendPage(c, http.StatusOK, rendered)
			return nil
		}
		if c.Request.Context().Err() == nil {
			d.sendErrorPage(c, err)
		}
		return err
	}
}

// languageOf takes ?lang=, or else the cookie that remembers it, or else the browser's wish.
func languageOf(c *gin.Context) render.Language {
	chosen, _ := c.Cookie("lang")
	return web.Language(c.Query("lang"), chosen, c.GetHeader("Accept-Language"))
}

func rememberLanguage(c *gin.Context) {
	if c.Query("lang") == "" {
		return
	}
	const aYear = 365 * 24 * 3600
	http.SetCookie(c.Writer, &http.Cookie{
		Name: "lang", Value: languageOf(c).Code, Path: "/", MaxAge: aYear, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

func (d *daemon) render(c *gin.Context, page web.Page) (renderedPage, error) {
	collections, _ := d.catalog.Indexed(c.Request.Context()) // an error's page must do without
	language := languageOf(c)
	query := c.Request.URL.Query()
	query.Set("lang", map[string]string{"en": "es", "es": "en"}[language.Code])
	frame := web.Frame{
		Language:   language,
		Switch:     "?" + query.Encode(),
		Collection: inHand(collections, addressOf(c).collection),
		Several:    len(collections) > 1,
		Address:    c.Request.URL.RequestURI(),
		Page:       page,
	}
	if reader, _ := d.catalog.Reader(c.Request.Context()); reader != nil {
		frame.Reader = reader.Name
	}
	html, err := web.Render(frame)
	if err != nil {
		return renderedPage{}, err
	}
	return renderedPage{html, gzipped(html)}, nil
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // a Buffer takes every write
	_ = w.Close()
	return packed.Bytes()
}

// inHand returns the collection that a page is about: the one that it names, or the only one, or else "".
func inHand(collections []string, named string) string {
	switch {
	case slices.Contains(collections, named):
		return named
	case len(collections) == 1:
		return collections[0]
	default:
		return ""
	}
}

func sendPage(c *gin.Context, status int, page renderedPage) {
	rememberLanguage(c)
	header, body := c.Writer.Header(), page.plain
	header.Set("Content-Security-Policy", web.Policy)
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", cacheNever)
	header.Set("Vary", "Accept-Encoding, Accept-Language, Cookie")
	if strings.Contains(c.GetHeader("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		body = page.gzipped
	}
	header.Set("Content-Length", strconv.Itoa(len(body)))
	allowWrite(c, stallLimit)
	c.Data(status, "text/html; charset=utf-8", body)
}

func asset(c *gin.Context) error {
	data, err := web.Asset(c.Param("name"))
	if err != nil {
		return fault.NotFound.Errorf("there is no such asset")
	}
	c.Header("Cache-Control", cacheForever)
	c.Data(http.StatusOK, mime.TypeByExtension(path.Ext(c.Param("name"))), data)
	return nil
}
