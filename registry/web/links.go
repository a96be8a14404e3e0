package web

import (
	"fmt"
	"net/url"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

func releaseURL(collection, release string) string {
	return render.ReleasePage("", collection, release)
}

func artifactURL(collection, release, path string) string {
	return render.ArtifactPage(releaseURL(collection, release), path)
}

func diffURL(collection, from, to string) string {
	return "/diff/" + collection + "?" + url.Values{"from": {from}, "to": {to}}.Encode()
}

// keysURL leads to the lines that verify a release. Either name may be empty.
func keysURL(collection, release string) string {
	switch {
	case collection == "":
		return "/keys"
	case release == "":
		return "/keys?collection=" + collection
	default:
		return "/keys?collection=" + collection + "&release=" + release
	}
}

// A FileLink is what any list shows of a file.
type FileLink struct {
	release.Artifact
	URL       string
	Withdrawn bool
	Files     int // if it stands for a cell of many
}

func fileLink(p render.Published, a release.Artifact) FileLink {
	return FileLink{Artifact: a, URL: artifactURL(p.Collection, p.Release, a.Path), Withdrawn: p.Withdrawal(a) != nil}
}

// cellLinks lists the release's cells that pass a test.
func cellLinks(p render.Published, wanted func(release.Filling) bool) (links []FileLink) {
	for _, filling := range p.Fillings() {
		if !wanted(filling) {
			continue
		}
		link := fileLink(p, filling.Artifact)
		link.Withdrawn = !p.Intact(filling)
		if filling.Many() {
			link.Files = len(filling.Files)
		}
		links = append(links, link)
	}
	return links
}

// A Replacement is the file of the latest release to use in the place of another.
type Replacement struct {
	Release, Path, URL string
}

// ReplacementIn finds the replacement of a file in the latest release. It is nil if there is none.
func ReplacementIn(latest render.Published, file release.Artifact) *Replacement {
	a, ok := latest.Counterpart(file)
	if !ok {
		return nil
	}
	return &Replacement{latest.Release, a.Path, artifactURL(latest.Collection, latest.Release, a.Path)}
}

// percent gives a bar's length as an SVG attribute.
func percent(part, whole int64) string {
	return fmt.Sprintf("%.2f%%", 100*float64(part)/float64(max(whole, 1)))
}
