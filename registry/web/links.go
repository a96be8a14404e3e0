package web

import (
	"fmt"
	"net/url"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/render"
)

func releaseURL(collection, release string) string {
	return render.ReleasePage("", collection, release)
}

func artifactURL(collection, release, path string) string {
	return releaseURL(collection, release) + "/files/" + api.EscapePath(path)
}

func diffURL(collection, from, to string) string {
	return "/diff/" + collection + "?" + url.Values{"from": {from}, "to": {to}}.Encode()
}

// percent gives a bar's length as an SVG attribute.
func percent(part, whole int64) string {
	return fmt.Sprintf("%.2f%%", 100*float64(part)/float64(max(whole, 1)))
}
