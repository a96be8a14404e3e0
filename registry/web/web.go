// Package web turns what the daemon knows into pages. Its templates and assets
// are embedded, need no build step, and load nothing from other hosts. Every
// page works without JavaScript.
package web

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"sync"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/render"
)

//go:embed templates assets spanish
var files embed.FS

// Policy is every page's content security policy.
const Policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A Page is the data of one template.
type Page interface {
	// Template names the file in templates, which defines "title" and "main", and may define "head".
	Template() string
}

// aboutRelease is a Page that belongs to one release. The frame shows that
// release's standing, and keeps its links to it.
type aboutRelease interface {
	Standing() render.Standing
}

// A Frame is what stands around every page.
type Frame struct {
	Language   render.Language
	Switch     string // the query of this page in the other language
	Collection string // the one in hand, if any is
	Several    bool   // the site has more than one collection
	Address    string // of this page, to come back to after signing in
	Reader     string // the name of the token that is signed in, if one is
	Page       Page
}

// Standing returns that of the page's release. It has no Name if the page has none.
func (f Frame) Standing() render.Standing {
	if page, ok := f.Page.(aboutRelease); ok {
		return page.Standing()
	}
	return render.Standing{}
}

// PostedText returns a text that is not in the page's address, and that a change of language must therefore post again.
func (f Frame) PostedText() string {
	if page, ok := f.Page.(Location); ok && page.Posted {
		return page.Query
	}
	return ""
}

// OffersSignIn reports whether the frame should lead to the sign-in.
func (f Frame) OffersSignIn() bool {
	_, there := f.Page.(SignIn)
	return f.Reader == "" && !there
}

// NotFound reports whether the page says that something does not exist, as it would of what is not public.
func (f Frame) NotFound() bool {
	page, ok := f.Page.(Error)
	return ok && page.Status == http.StatusNotFound
}

// FeedURL returns the address of the collection's feed, in the page's language.
func (f Frame) FeedURL() string {
	if f.Language.Code == "en" {
		return "/feed/" + f.Collection
	}
	return "/feed/" + f.Collection + "?lang=" + f.Language.Code
}

// Render returns a page as HTML.
func Render(frame Frame) ([]byte, error) {
	t, err := parsed(frame.Language, frame.Page.Template())
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = t.ExecuteTemplate(&html, "layout", frame)
	return html.Bytes(), err
}

var templates sync.Map // of *template.Template, by language and name

// parsed parses on first use, so that commands do not pay for it when they start.
func parsed(language render.Language, name string) (*template.Template, error) {
	key := [2]string{language.Code, name}
	if t, ok := templates.Load(key); ok {
		return t.(*template.Template), nil
	}
	t, err := template.New(name).Funcs(functions(language)).
		ParseFS(files, "templates/layout.html", "templates/*parts.html", "templates/"+name)
	if err == nil {
		templates.Store(key, t)
	}
	return t, err
}

// Asset returns a stylesheet, script or icon.
func Asset(name string) ([]byte, error) { return fs.ReadFile(files, "assets/"+name) }

// assetURL changes with the asset, which can therefore be cached for ever.
func assetURL(name string) (string, error) {
	data, err := Asset(name)
	return "/assets/" + name + "?v=" + digest.Of(data).Short(), err
}

func functions(l render.Language) template.FuncMap {
	return template.FuncMap{
		"t":           l.Say,
		"number":      l.Number,
		"size":        l.Size,
		"date":        l.Date,
		"region":      l.Region,
		"measure":     l.Measure,
		"lang":        func() string { return l.Code },
		"asset":       assetURL,
		"percent":     percent,
		"releaseURL":  releaseURL,
		"artifactURL": artifactURL,
		"diffURL":     diffURL,
		"keysURL":     keysURL,
		"fileLink":    fileLink,
	}
}
