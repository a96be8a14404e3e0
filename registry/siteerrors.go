package registry

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/registry/web"
)

// checkAddress refuses bytes that no name has, and that Postgres takes for an error of its own.
func checkAddress(u *url.URL) error {
	isText := func(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }
	if !isText(u.Path) {
		return fault.NotFound.Errorf("there is nothing at this address, which is not UTF-8 text")
	}
	for name, values := range u.Query() {
		if !isText(strings.Join(values, " ")) {
			return fault.Invalid.Errorf("the query's %.40q is not UTF-8 text", name)
		}
	}
	return nil
}

// wantsPage reports whether a person followed a link, such as one to a file, and is owed a page rather than JSON.
func wantsPage(r *http.Request) bool {
	return r.Method == get && strings.Contains(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(r.URL.Path, api.Prefix)
}

// An address is what the URL of a page or a download names, whether or not it exists.
type address struct {
	collection string
	releases   []string // a diff names two
	path       string
}

func addressOf(c *gin.Context) (a address) {
	segments := append(strings.SplitN(c.Request.URL.Path, "/", 5), "", "", "", "")
	switch segments[1] {
	case "files":
		a = address{segments[2], []string{segments[3]}, segments[4]}
	case "releases":
		a = address{collection: segments[2], releases: []string{segments[3]}}
		if path, ok := strings.CutPrefix(segments[4], "files/"); ok {
			a.path = path
		}
	case "diff", "feed":
		a = address{collection: segments[2], releases: []string{c.Query("from"), c.Query("to")}}
	case "keys":
		a = address{collection: c.Query("collection"), releases: []string{c.Query("release")}}
	}
	a.releases = slices.DeleteFunc(a.releases, func(name string) bool { return name == "" })
	return a
}

// sendErrorPage tells a visitor of an error, whose own words are for maintainers.
func (d *daemon) sendErrorPage(c *gin.Context, err error) {
	class, _ := explain(c, err)
	page := web.Error{Status: class.Status}
	// The catalog may be what failed, and the page stands without what it could not tell.
	respelled, _ := d.retrace(c, &page)
	if class == fault.NotFound && respelled != "" {
		c.Header("Cache-Control", cacheNever)
		c.Redirect(http.StatusFound, respelled)
		return
	}
	if rendered, err := d.render(c, page); err == nil {
		sendPage(c, class.Status, rendered)
	}
}

// retrace follows the request's address as far as it is right, and notes on the
// page what it finds. If a name is wrong only in its letter case, it returns
// the address with that name put right.
func (d *daemon) retrace(c *gin.Context, page *web.Error) (respelled string, _ error) {
	ctx, asked := c.Request.Context(), addressOf(c)
	collections, err := d.catalog.Indexed(ctx)
	if err != nil || asked.collection == "" {
		return "", err
	}
	if !slices.Contains(collections, asked.collection) {
		page.NoCollection = printable(asked.collection)
		return respell(c.Request.URL, asked.collection, collections), nil
	}
	page.Collection = asked.collection

	x, err := d.catalog.Index(ctx, asked.collection)
	if err != nil || len(asked.releases) == 0 {
		return "", err
	}
	for _, name := range asked.releases {
		if _, err := x.Resolve(name); err != nil {
			page.NoRelease = printable(name)
			return respell(c.Request.URL, name, releaseNames(x)), nil
		}
	}
	r, err := d.catalog.ReleaseIn(ctx, x, asked.releases[0])
	if err != nil {
		return "", err
	}
	p := d.published(c, r, x)
	page.Release = &p

	if asked.path == "" || slices.Contains(r.OwnFiles(), asked.path) {
		return "", nil
	}
	return "", d.retraceFile(c, page, x, asked.path)
}

// retraceFile notes why the page's release does not give a file, and what to use instead.
func (d *daemon) retraceFile(c *gin.Context, page *web.Error, x *signing.Index, path string) error {
	p := page.Release
	lost, err := d.lostFiles(c.Request.Context(), *p)
	if err != nil {
		return err
	}
	file, listed := p.Artifact(path)
	if listed {
		withdrawal := p.Withdrawal(file)
		if withdrawal == nil {
			return nil
		}
		page.Withdrawn = &web.Lost{From: p.Release, WithdrawnFile: render.WithdrawnFile{Artifact: file, Withdrawal: *withdrawal}}
	} else if i := slices.IndexFunc(lost, func(l web.Lost) bool { return l.Path == path }); i >= 0 {
		page.Withdrawn, file = &lost[i], lost[i].Artifact
	} else {
		page.NoFile, file.Path = printable(path), path
	}
	page.Instead, err = d.replacement(c, x, p.Release, file)
	return err
}

func releaseNames(x *signing.Index) (names []string) {
	for _, entry := range x.Releases {
		names = append(names, entry.Name)
	}
	for alias := range x.Aliases {
		names = append(names, alias)
	}
	return names
}

// respell returns the URL with a name in the letter case that one of the known names has, or "" if none is like it.
func respell(u *url.URL, name string, known []string) string {
	i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, name) })
	if i < 0 {
		return ""
	}
	segments, query := strings.Split(u.Path, "/"), u.Query()
	names := slices.Concat([][]string{segments[2:]}, slices.Collect(maps.Values(query)))
	for _, values := range names {
		if j := slices.Index(values, name); j >= 0 {
			values[j] = known[i]
			break
		}
	}
	return (&url.URL{Path: strings.Join(segments, "/"), RawQuery: query.Encode()}).String()
}

func printable(name string) string { return cmp.Or(words.Line(strings.ToValidUTF8(name, "?")), "?") }
