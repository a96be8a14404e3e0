package invenio

import "encoding/json"

// A Record is one version of a deposit. It is a draft until it is published.
type Record struct {
	ID        string   `json:"id"`
	Published bool     `json:"is_published"`
	Metadata  Metadata `json:"metadata"`
	// PIDs are its persistent identifiers by scheme. An update sends them back as they came.
	PIDs  map[string]json.RawMessage `json:"pids"`
	Links struct {
		Page string `json:"self_html"`
	} `json:"links"`
}

// DOI returns the record's DOI, or "" if none is reserved yet.
func (r *Record) DOI() string {
	var pid Identifier
	_ = json.Unmarshal(r.PIDs["doi"], &pid)
	return pid.Identifier
}

// Metadata describes a record.
type Metadata struct {
	Type        Term         `json:"resource_type"`
	Title       string       `json:"title"`
	Version     string       `json:"version,omitempty"`
	Date        string       `json:"publication_date"`
	Publisher   string       `json:"publisher"` // needed for a DOI
	Creators    []Creator    `json:"creators"`
	Description string       `json:"description,omitempty"` // HTML
	Rights      []Term       `json:"rights,omitempty"`
	Identifiers []Identifier `json:"identifiers,omitempty"`
	Related     []Related    `json:"related_identifiers,omitempty"`
}

// A Term is an entry of one of the service's vocabularies.
type Term struct {
	ID string `json:"id"`
}

// An Identifier names something under a scheme, such as doi, orcid, url or urn.
type Identifier struct {
	Scheme     string `json:"scheme"`
	Identifier string `json:"identifier"`
}

// A Related is another work, and how the record stands to it.
type Related struct {
	Identifier
	Relation Term `json:"relation_type"`
}

// A Creator is an author of a record.
type Creator struct {
	Who          Who           `json:"person_or_org"`
	Affiliations []Affiliation `json:"affiliations,omitempty"`
}

// Who is of the type personal, with a family name, or organizational, with a name.
type Who struct {
	Type        string       `json:"type"`
	Family      string       `json:"family_name,omitempty"`
	Given       string       `json:"given_name,omitempty"`
	Name        string       `json:"name,omitempty"`
	Identifiers []Identifier `json:"identifiers,omitempty"`
}

// An Affiliation is where a creator works.
type Affiliation struct {
	Name string `json:"name"`
}
