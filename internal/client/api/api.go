// Package api holds the JSON that the daemon and its clients exchange.
// registry/openapi.yaml describes the routes.
package api

import (
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/release"
)

// Prefix starts the path of every route of the API.
const Prefix = "/api/v1"

// A Problem is an error as RFC 9457 has it. Its type ends with the name of a fault.Class.
type Problem struct {
	Type     string            `json:"type"`
	Title    string            `json:"title"`
	Status   int               `json:"status"`
	Detail   string            `json:"detail"`
	Findings []release.Finding `json:"findings,omitempty"`
}

// ProblemType starts the type of every Problem.
const ProblemType = "urn:acervo:problem:"

// A CollectionEntry is a collection in a list.
type CollectionEntry struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Cells   int    `json:"cells"`
	BuiltIn bool   `json:"built_in"`
	Private bool   `json:"private,omitempty"`
}

// A ReleaseEntry is a release in a list.
type ReleaseEntry struct {
	release.Entry
	Aliases []string `json:"aliases"`
}

// A Release is a manifest with what has happened to the release since.
type Release struct {
	ReleaseEntry
	URL         string              `json:"url"` // the public base of its files
	Withdrawals release.Withdrawals `json:"withdrawals"`
	Manifest    *release.Manifest   `json:"manifest,omitempty"`
}

// A Draft says what the daemon still needs before it can publish.
type Draft struct {
	ID     string   `json:"id,omitempty"` // none if the same release exists, or in a dry run
	Exists bool     `json:"exists"`
	Needed []Upload `json:"needed"`
	// Warnings say what a mirror may have no room for.
	Warnings []string `json:"warnings,omitempty"`
}

// Bytes returns how much is still to be sent.
func (d Draft) Bytes() (total int64) {
	for _, upload := range d.Needed {
		total += upload.Size - upload.Offset
	}
	return total
}

// An Upload is a file to send, from an offset on.
type Upload struct {
	Path string `json:"path"`
	digest.Ref
	Offset int64 `json:"offset"`
}

// A Target names the release that an alias is to point at. Only latest needs consent.
type Target struct {
	Release string `json:"release"`
	draft.Consent
}

// A Reason explains a yank or a withdrawal.
type Reason struct {
	Reason string `json:"reason"`
}

// Blobs names the bytes of many files.
type Blobs struct {
	Digests []digest.Digest `json:"sha256"`
}

// A Withdrawal asks to withdraw the bytes of many files in one change.
type Withdrawal struct {
	Blobs
	Reason string `json:"reason"`
}

// A Holder is a file of a release, as found by its bytes.
type Holder struct {
	Collection string `json:"collection"`
	Release    string `json:"release"`
	Path       string `json:"path"`
}

// A Sweep asks gc to give up the drafts that have lain untouched for so long.
type Sweep struct {
	IdleSeconds int64 `json:"idle_seconds"`
}

// Swept is what gc removed.
type Swept struct {
	Drafts int64 `json:"drafts"`
	Blobs  int64 `json:"blobs"`
	Bytes  int64 `json:"bytes"`
	// These are left in the store, since the catalog has never heard of them.
	UnknownBlobs int64 `json:"unknown_blobs"`
	UnknownBytes int64 `json:"unknown_bytes"`
}

// A NewKey asks for the signing key to be replaced: by this one, or by a fresh one.
type NewKey struct {
	Secret string `json:"secret,omitempty"`
}

// A Scope is what a token may do.
type Scope string

// The scopes. Each includes those before it.
const (
	Anyone  Scope = ""
	Read    Scope = "read"    // see candidates and private collections
	Propose Scope = "propose" // add candidates, and make nothing public
	Publish Scope = "publish"
	Admin   Scope = "admin"
)

// Scopes lists those that a token may have, the least first.
var Scopes = []Scope{Read, Propose, Publish, Admin}

// Allows reports whether a token of this scope may do what needs another.
func (s Scope) Allows(needed Scope) bool {
	return slices.Index(Scopes, s) >= slices.Index(Scopes, needed)
}

// A Token is a credential. Its secret is shown once, when it is made.
type Token struct {
	ID    int64  `json:"id,omitempty"`
	Name  string `json:"name"`
	Scope Scope  `json:"scope"`
	// Collections are those that it is limited to. With none, it covers all.
	Collections []string   `json:"collections,omitempty"`
	Created     time.Time  `json:"created,omitzero"`
	Expires     *time.Time `json:"expires,omitempty"`
	Revoked     *time.Time `json:"revoked,omitempty"`
	// Suspended is when the catalog was found to be an old backup, which may lack the token's revocation.
	Suspended *time.Time `json:"suspended,omitempty"`
	Secret    string     `json:"token,omitempty"`
}

// Covers reports whether the token counts for a collection.
func (t Token) Covers(collection string) bool {
	return len(t.Collections) == 0 || slices.Contains(t.Collections, collection)
}

// State returns "active", "expired", "suspended" or "revoked".
func (t Token) State() string {
	switch {
	case t.Revoked != nil:
		return "revoked"
	case t.Expires != nil && !t.Expires.After(time.Now()):
		return "expired"
	case t.Suspended != nil:
		return "suspended"
	default:
		return "active"
	}
}

// An Event is a line of the audit log.
type Event struct {
	ID      int64     `json:"id"`
	Time    time.Time `json:"time"`
	Actor   string    `json:"actor"`
	Action  string    `json:"action"`
	Subject string    `json:"subject"`
	Detail  string    `json:"detail"`
}

// An Inspection is what the daemon found in an artifact. The key tells a
// client whether its own checks would have found the same.
type Inspection struct {
	Key string `json:"key"`
	check.Inspection
}

// FilePath returns the URL path at which the daemon serves COLLECTION/RELEASE/PATH, or a part of that.
func FilePath(parts ...string) string { return "/files/" + EscapePath(strings.Join(parts, "/")) }

// EscapePath escapes a path for a URL, and keeps its slashes.
func EscapePath(path string) string { return transport.EscapePath(path) }
