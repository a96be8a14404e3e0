package gitdoc

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/loopback"
	"github.com/ingeotec/acervo/internal/render"
)

// address matches a URL in Markdown or HTML, without the punctuation that may follow it.
var address = regexp.MustCompile(`https?://(\[[0-9a-fA-F:]+\])?[^\s<>"'` + "`" + `)\]}|]*[^\s<>"'` + "`" + `)\]}|.,;:!?*]`)

// A Move is a link in the authors' own text that now leads to the release's copy of its file.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// moveLinks returns the page with its links to files' old addresses moved. An
// address in code may be an example, so it stays, with a warning.
func (d *document) moveLinks(r *Subject) (page []byte, moves []Move, warnings []string) {
	moved := r.movedFiles()
	copied := 0
	for _, at := range address.FindAllIndex(d.source, -1) {
		start, end := at[0], at[1]
		link := string(d.source[start:end])
		from, to := moved.find(link)
		switch {
		case to == "" || to == link:
		case slices.ContainsFunc(d.places, func(p place) bool { return p.holds(start) }):
		case slices.ContainsFunc(d.code, func(code span) bool { return code.holds(start) }):
			warnings = append(warnings, fmt.Sprintf("%s:%d: this code still names %s; that file is now at %s", d.name, d.line(start), from, to))
		default:
			page = append(page, d.source[copied:start]...)
			page = append(page, to...)
			copied = end
			moves = append(moves, Move{From: from, To: to})
		}
	}
	return append(page, d.source[copied:]...), moves, warnings
}

// movedFiles gives the present links of a release's files.
type movedFiles struct {
	collection       string
	byOrigin, byPath map[string]string
}

func (r *Subject) movedFiles() movedFiles {
	m := movedFiles{collection: r.Collection, byOrigin: map[string]string{}, byPath: map[string]string{}}
	for _, a := range r.Offered() {
		m.byPath[a.Path] = render.SafeURL(r.link(a))
		if origin := fileAddress(a.Origin); origin != nil {
			m.byOrigin[origin.String()] = m.byPath[a.Path]
		}
	}
	return m
}

// find returns a link's address and where that has moved to, or "" if it has
// not. A loopback link to the daemon is one that an earlier local commit left.
func (m movedFiles) find(link string) (from, to string) {
	file := fileAddress(link)
	if file == nil {
		return "", ""
	}
	from = file.String()
	if to, imported := m.byOrigin[from]; imported {
		return from, to
	}
	inCollection, ours := strings.CutPrefix(file.Path, "/files/"+m.collection+"/")
	if !ours || !loopback.URL(from) {
		return from, ""
	}
	_, path, _ := strings.Cut(inCollection, "/") // after the release's name
	return from, m.byPath[path]
}

// fileAddress parses a link, less the login, query and fragment that an origin leaves out.
func fileAddress(link string) *url.URL {
	u, err := url.Parse(link)
	if err != nil || u.Host == "" {
		return nil
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
}
