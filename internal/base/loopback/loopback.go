// Package loopback knows the addresses that reach only the machine that uses them.
package loopback

import (
	"net/netip"
	"net/url"
	"strings"
)

// Host reports whether a host name or address means this machine. It looks nothing up.
func Host(host string) bool {
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost")
}

// URL reports whether a URL's host is this machine.
func URL(link string) bool {
	u, err := url.Parse(link)
	return err == nil && Host(u.Hostname())
}
