package transport

import (
	"net/url"
	"strings"
)

// EscapePath escapes a file's path for a URL. It escapes + as well, which S3 would read as a space.
func EscapePath(path string) string {
	return strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), "+", "%2B")
}

// Below returns the address of a file under base.
func Below(base *url.URL, path string) string {
	link := *base
	link.Path = strings.TrimRight(base.Path, "/") + "/" + path
	link.RawPath = EscapePath(link.Path)
	return link.String()
}

// IsPlainWeb reports whether a URL is an http or https one, with a host and with no user or password.
func IsPlainWeb(u *url.URL) bool {
	web := u.Scheme == "http" || u.Scheme == "https"
	return web && u.Host != "" && u.User == nil
}
