package api

import "time"

// A GitDoc is how a page in git stands.
type GitDoc struct {
	Collection string      `json:"collection"`
	Repo       string      `json:"repo"`
	Branch     string      `json:"branch,omitempty"`
	File       string      `json:"file,omitempty"`
	State      GitDocState `json:"state"`
	// Of the last attempt.
	Release string    `json:"release,omitempty"`
	Outcome string    `json:"outcome,omitempty"` // what was done, or the error
	Time    time.Time `json:"time,omitzero"`
}

// A GitDocState says whether a page shows its collection as it is now.
type GitDocState string

// The states of a page.
const (
	GitDocWaiting GitDocState = "waiting" // for the first release
	GitDocPending GitDocState = "pending"
	GitDocWritten GitDocState = "written"
	GitDocFailed  GitDocState = "failed"
)
