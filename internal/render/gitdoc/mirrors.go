package gitdoc

import (
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

// AddMirror takes in the links, by path, of the files that a public mirror
// holds. A file's link is that of the first mirror to have it. The table gives
// no dates, so that a scrub which finds all well makes no commit.
func (r *Subject) AddMirror(name string, links map[string]string) {
	manifest := links[release.ManifestFile]
	if !r.Reaches(manifest) {
		return
	}
	if r.Links == nil {
		r.Links = map[string]string{}
		r.Mirrors.Columns = []render.Column{{Heading: "mirror"}, {Heading: "holds"}, {Heading: "start from"}}
	}
	for path, link := range links {
		if r.Links[path] == "" {
			r.Links[path] = link
		}
	}
	held, offered := 0, r.Offered()
	for _, a := range offered {
		if links[a.Path] != "" {
			held++
		}
	}
	holds := "every file of " + r.Release
	if held < len(offered) {
		holds = "all but " + words.Count(len(offered)-held, "file") + " of " + r.Release
	}
	r.Mirrors.Rows = append(r.Mirrors.Rows, []render.Entry{render.Text(name), render.Text(holds), {
		{Text: release.ReadmeFile, URL: links[release.ReadmeFile]}, {Text: release.ManifestFile, URL: manifest},
	}})
}
