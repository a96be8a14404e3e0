package api

import "time"

// A Page is how a page in git stands.
type Page struct {
	Collection string    `json:"collection"`
	Repo       string    `json:"repo"`
	Branch     string    `json:"branch,omitempty"`
	File       string    `json:"file,omitempty"`
	State      PageState `json:"state"`
	// Of the last attempt.
	Release string    `json:"release,omitempty"`
	Outcome string    `json:"outcome,omitempty"` // what was done, or the error
	Time    time.Time `json:"time,omitzero"`
}

// A PageState says whether a page shows its collection as it is now.
type PageState string

// The states of a page.
const (
	PageWaiting PageState = "waiting" // for the first release
	PagePending PageState = "pending"
	PageWritten PageState = "written"
	PageFailed  PageState = "failed"
)
