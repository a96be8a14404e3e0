// Package web turns what the daemon knows into pages. Its templates and assets
// are embedded, need no build step, and load nothing from other hosts. Every
// page works without JavaScript.
package web

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"sync"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release/collection"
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

// A Frame is what stands around every page.
type Frame struct {
	Language    string
	Switch      string   // the query of this page in the other language
	Collection  string   // the one that the page is about
	Collections []string // all that have a release
	Page        Page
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
func parsed(language, name string) (*template.Template, error) {
	key := [2]string{language, name}
	if t, ok := templates.Load(key); ok {
		return t.(*template.Template), nil
	}
	t, err := template.New(name).Funcs(functions(speakerOf(language))).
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

func functions(s speaker) template.FuncMap {
	return template.FuncMap{
		"t":      s.translate,
		"number": s.number,
		"size":   s.size,
		"date":   s.date,
		"region": func(c *collection.Collection, code string) string {
			region, _ := c.Region(code)
			return region.Label(s.language)
		},
		"lang":        func() string { return s.language },
		"asset":       assetURL,
		"percent":     percent,
		"releaseURL":  releaseURL,
		"artifactURL": artifactURL,
		"diffURL":     diffURL,
	}
}
