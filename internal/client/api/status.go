package api

import (
	"time"

	"github.com/ingeotec/acervo/internal/release/verdict"
)

// Status is how the daemon's background work stands.
type Status struct {
	Mirrors []Mirror `json:"mirrors"`
	Damaged []Holder `json:"damaged"` // files whose bytes the daemon's own store has lost
	GitDocs []GitDoc `json:"pages"`

	Reproductions []verdict.Reproduction `json:"reproductions"`
}

// A State is how a replica stands, or the worst among a release's.
type State string

// The states. Only a withdrawn file is erased.
const (
	Pending  State = "pending"
	Stored   State = "stored"   // the mirror lists it rightly
	Verified State = "verified" // by the service's checksum, or by reading it back
	Damaged  State = "damaged"
	Erased   State = "erased"
)

// A Mirror is how one collection stands on one mirror.
type Mirror struct {
	Name         string     `json:"name"`
	Collection   string     `json:"collection"`
	Location     string     `json:"location"`
	Public       bool       `json:"public"`
	Current      bool       `json:"current"` // nothing is left to send or erase
	BytesLeft    int64      `json:"bytes_left"`
	LastVerified *time.Time `json:"last_verified,omitempty"`
	Error        string     `json:"error,omitempty"`
	Retry        *time.Time `json:"retry,omitempty"`
	Total        Counts     `json:"total"`              // of all the releases, listed or not
	Releases     []Tally    `json:"releases"`           // newest first
	Unlisted     int        `json:"unlisted,omitempty"` // releases that a brief listing leaves out
}

// A Listing says which releases a Mirror is to list. The default is all.
type Listing string

// The shorter listings.
const (
	ListBrief Listing = "brief" // the newest, and some that a mirror does not hold whole
	ListNone  Listing = "none"
)

// Counts adds up some replicas, acervo's own four files among them.
type Counts struct {
	Pending       int        `json:"pending"`
	Stored        int        `json:"stored"`
	Verified      int        `json:"verified"`
	Damaged       int        `json:"damaged"`
	FirstVerified *time.Time `json:"oldest_verified,omitempty"`
	LastVerified  *time.Time `json:"last_verified,omitempty"`
}

// A Tally counts a release's replicas on a mirror.
type Tally struct {
	Release   string `json:"release"`
	State     State  `json:"state"`
	BytesLeft int64  `json:"bytes_left"`
	Counts
}

// A ReleaseMirror is what anyone may know of a release on a mirror.
type ReleaseMirror struct {
	Name   string `json:"name"`
	Public bool   `json:"public"`
	Tally
	URL   string            `json:"url,omitempty"` // of a public mirror, as `pull --from` takes it
	Links map[string]string `json:"links"`         // by path, for the files that a public mirror holds
}

// A Sync asks for the mirrors to be brought up to date now.
type Sync struct {
	Collection string  `json:"collection,omitempty"` // or else all
	Wait       bool    `json:"wait,omitempty"`
	Releases   Listing `json:"releases,omitempty"`
}

// A Scrub asks for every copy to be checked, and repaired.
type Scrub struct {
	Collection string `json:"collection,omitempty"` // or else all
	Deep       bool   `json:"deep,omitempty"`
}

// Scrubbed is what a scrub found.
type Scrubbed struct {
	OK        bool     `json:"ok"` // everything was checked, and is sound now
	Checked   int64    `json:"checked"`
	Read      int64    `json:"read"`
	BytesRead int64    `json:"bytes_read"`
	Damage    []Damage `json:"damage"`
	Unread    []Unread `json:"unread,omitempty"`
	Errors    []string `json:"errors"`
}

// Unread counts the copies that a mirror lists as it should but would not serve, as from an archive.
type Unread struct {
	Where  string `json:"where"`
	Copies int64  `json:"copies"`
	Reason string `json:"reason"` // for the first of them
}

// A Damage is a copy that was not as it should be.
type Damage struct {
	Where string `json:"where"` // a mirror's name, or Store
	Holder
	Problem  string `json:"problem"`
	Repaired bool   `json:"repaired"`
}

// Store stands for the daemon's own store among the names of mirrors.
const Store = "store"

// An Erasure says what became of withdrawn bytes in one place.
type Erasure struct {
	Where    string   `json:"where"` // a mirror's name, or Store
	Location string   `json:"location,omitempty"`
	Erased   bool     `json:"erased"`
	Remains  []string `json:"remains"` // what is left, and why
}

// An Update is a line of the reply to a long request. The last has the result or the problem.
type Update[T any] struct {
	Progress []Progress `json:"progress,omitempty"`
	Result   *T         `json:"result,omitempty"`
	Problem  *Problem   `json:"problem,omitempty"`
}

// Progress counts the bytes of one piece of work.
type Progress struct {
	Label string `json:"label"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
}
