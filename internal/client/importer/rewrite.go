package importer

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A Rewrite maps the links under one place to another place, or to a folder.
type Rewrite struct {
	old string // a host, and perhaps a path
	to  url.URL
}

// ParseRewrite reads OLD=NEW. OLD is a host or the start of a URL, whose scheme
// does not matter; NEW is a URL or a folder.
func ParseRewrite(text string) (Rewrite, error) {
	old, target, _ := strings.Cut(text, "=")
	if _, rest, ok := strings.Cut(old, "://"); ok {
		old = rest
	}
	from, err := url.Parse("//" + old)
	if err != nil || old == "" || target == "" {
		return Rewrite{}, fault.Invalid.Errorf("--rewrite %s: want OLD=NEW, as in old.example.org/models=https://new.example.org", public(text))
	}
	to, err := url.Parse(target)
	if err != nil || !isWeb(to) {
		folder := strings.TrimPrefix(target, "file://")
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(folder, "~/") {
			folder = filepath.Join(home, folder[2:]) // shells leave it after an equals sign
		}
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return Rewrite{}, fault.Invalid.Errorf("--rewrite: %s is neither a folder nor a URL that starts with http:// or https://", public(target))
		}
		if to, err = fileURL(folder); err != nil {
			return Rewrite{}, err
		}
	}
	return Rewrite{placeOf(from), *to}, nil
}

func placeOf(u *url.URL) string {
	return strings.ToLower(u.Host) + strings.TrimSuffix(path.Clean("/"+u.Path), "/")
}

// apply maps a link by the longest rewrite that matches, or returns nil.
func apply(rewrites []Rewrite, link *url.URL) (best Rewrite, moved *url.URL) {
	for _, r := range rewrites {
		if rest, ok := strings.CutPrefix(placeOf(link), r.old+"/"); ok && len(r.old) > len(best.old) {
			best, moved = r, new(r.to)
			moved.Path, moved.RawQuery = path.Join("/", r.to.Path, rest), link.RawQuery
		}
	}
	return best, moved
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// fileURL has a Windows drive as its host.
func fileURL(name string) (*url.URL, error) {
	name, err := filepath.Abs(name)
	drive := filepath.VolumeName(name)
	return &url.URL{Scheme: "file", Host: drive, Path: filepath.ToSlash(name[len(drive):])}, err
}

var userInfo = regexp.MustCompile(`://[^/]*@`)

// public takes the user and password out of a URL.
func public(link string) string { return userInfo.ReplaceAllString(link, "://") }

// provenance is a link as a release may record it for ever. Private and signed links hold their secret in the query.
func provenance(link string) string {
	link, _, _ = strings.Cut(public(link), "?")
	return link
}
