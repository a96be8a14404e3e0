package api

// A DOI is what a release is cited by. An empty one takes the release's away.
type DOI struct {
	DOI string `json:"doi"`
}

// A Deposit is the record that was opened for a release at a service that gives DOIs.
type Deposit struct {
	Release string `json:"release"`
	Service string `json:"service"`
	Record  string `json:"record"`
}

// A NewDeposit asks for a record to be noted as a release's. One that is noted
// already stays, unless it is the one that this Replaces.
type NewDeposit struct {
	Service  string `json:"service"`
	Record   string `json:"record"`
	Replaces string `json:"replaces,omitempty"`
}
