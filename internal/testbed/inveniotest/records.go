package inveniotest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Record is one version, published or not.
type Record struct {
	ID, Parent, DOI string
	Published       bool
	Metadata        json.RawMessage
	Files           map[string]*File

	deleted bool
}

func (s *Server) routes() map[string]handler {
	const draft = "/api/records/{id}/draft"
	return map[string]handler{
		"GET /api/user/records":                 s.search,
		"POST /api/records":                     s.create,
		"GET /api/records/{id}":                 s.ofRecord(s.read),
		"POST /api/records/{id}/versions":       s.ofRecord(s.newVersion),
		"GET " + draft:                          s.ofDraft(s.read),
		"PUT " + draft:                          s.ofDraft(s.update),
		"DELETE " + draft:                       s.ofDraft(discard),
		"POST " + draft + "/pids/doi":           s.ofDraft(s.reserve),
		"POST " + draft + "/actions/publish":    s.ofDraft(s.publish),
		"GET " + draft + "/files":               s.ofDraft(listFiles),
		"POST " + draft + "/files":              s.ofDraft(startFiles),
		"PUT " + draft + "/files/{key}/content": s.ofDraft(ofFile(s.receive)),
		"POST " + draft + "/files/{key}/commit": s.ofDraft(ofFile(commit)),
		"DELETE " + draft + "/files/{key}":      s.ofDraft(removeFile),
	}
}

type recordHandler func(*http.Request, *Record) (int, any)

func (s *Server) ofRecord(handle recordHandler) handler {
	return s.resolving(true, "The persistent identifier is not registered.", handle)
}

func (s *Server) ofDraft(handle recordHandler) handler {
	return s.resolving(false, "Not found.", handle)
}

func (s *Server) resolving(published bool, otherwise string, handle recordHandler) handler {
	return func(r *http.Request) (int, any) {
		i := slices.IndexFunc(s.records, func(record *Record) bool { return record.ID == r.PathValue("id") && !record.deleted })
		if i < 0 {
			return refuse(http.StatusNotFound, "The persistent identifier does not exist.")
		}
		if s.records[i].Published != published {
			return refuse(http.StatusNotFound, otherwise)
		}
		return handle(r, s.records[i])
	}
}

func (s *Server) view(r *Record) object {
	pids, page := object{}, "/uploads/"
	if r.DOI != "" {
		pids["doi"] = object{"identifier": r.DOI, "provider": "datacite", "client": "datacite"}
	}
	if r.Published {
		page = "/records/"
	}
	return object{
		"id": r.ID, "parent": object{"id": r.Parent}, "is_published": r.Published, "pids": pids, "metadata": r.Metadata,
		"links": object{"self_html": s.URL + page + r.ID},
	}
}

func (s *Server) read(_ *http.Request, r *Record) (int, any) { return http.StatusOK, s.view(r) }

// search understands FIELD:"VALUE" terms joined by OR.
func (s *Server) search(request *http.Request) (int, any) {
	hits := []object{}
	for term := range strings.SplitSeq(request.URL.Query().Get("q"), " OR ") {
		field, quoted, _ := strings.Cut(term, ":")
		value, err := strconv.Unquote(quoted)
		if err != nil {
			return refuse(http.StatusBadRequest, "Invalid query string syntax.")
		}
		for _, r := range s.records {
			byDOI := field == "pids.doi.identifier" && r.DOI == value
			byIdentifier := field == "metadata.identifiers.identifier" && bytes.Contains(r.Metadata, []byte(quoted))
			if (byDOI || byIdentifier) && !r.deleted && !s.SearchLags {
				hits = append(hits, s.view(r))
			}
		}
	}
	return http.StatusOK, object{"hits": object{"hits": hits, "total": len(hits)}}
}

func (s *Server) add(parent string) *Record {
	r := &Record{ID: fmt.Sprintf("abcde-%05d", len(s.records)+1), Parent: parent, Files: map[string]*File{}}
	s.records = append(s.records, r)
	return r
}

func (s *Server) create(request *http.Request) (int, any) {
	status, reply := s.update(request, s.add(fmt.Sprintf("vwxyz-%05d", len(s.records)+1)))
	if status == http.StatusOK {
		status = http.StatusCreated
	}
	return status, reply
}

// newVersion gives the draft that is open, or a new one with the record's metadata and no files.
func (s *Server) newVersion(_ *http.Request, r *Record) (int, any) {
	for _, other := range s.records {
		if other.Parent == r.Parent && !other.Published && !other.deleted {
			return http.StatusCreated, s.view(other)
		}
	}
	var inherited object
	_ = json.Unmarshal(r.Metadata, &inherited)
	delete(inherited, "publication_date")
	delete(inherited, "version")
	draft := s.add(r.Parent)
	draft.Metadata, _ = json.Marshal(inherited)
	return http.StatusCreated, s.view(draft)
}

// update saves a draft even if it is not valid, and lists its errors.
func (s *Server) update(request *http.Request, r *Record) (int, any) {
	var body struct {
		Metadata json.RawMessage
		PIDs     struct{ DOI struct{ Identifier string } }
	}
	if json.NewDecoder(request.Body).Decode(&body) != nil {
		return refuse(http.StatusBadRequest, "Unable to decode JSON data in request body.")
	}
	r.Metadata, r.DOI = body.Metadata, body.PIDs.DOI.Identifier
	reply := s.view(r)
	if errors := validate(r.Metadata); len(errors) > 0 {
		reply["errors"] = errors
	}
	return http.StatusOK, reply
}

func validate(metadata []byte) (errors []object) {
	var m struct {
		Title, Publisher string
		Date             string              `json:"publication_date"`
		Type             struct{ ID string } `json:"resource_type"`
		Creators         []struct {
			Who struct {
				Type, Name string
				Family     string `json:"family_name"`
			} `json:"person_or_org"`
		}
	}
	_ = json.Unmarshal(metadata, &m)
	require := func(holds bool, field, message string) {
		if !holds {
			errors = append(errors, fieldError("metadata."+field, message))
		}
	}
	_, err := time.Parse(time.DateOnly, m.Date)
	require(err == nil, "publication_date", "Please provide a valid date or interval.")
	require(len(m.Title) >= 3, "title", "Shorter than minimum length 3.")
	require(m.Type.ID != "", "resource_type", "Missing data for required field.")
	require(m.Publisher != "", "publisher", "Missing publisher field required for DOI registration.")
	require(len(m.Creators) > 0, "creators", "Missing data for required field.")
	for i, creator := range m.Creators {
		who, field := creator.Who, fmt.Sprintf("creators.%d.person_or_org.", i)
		require(who.Type == "personal" || who.Type == "organizational", field+"type", "Invalid value.")
		require(who.Type != "personal" || who.Family != "", field+"family_name", "Family name must be filled.")
		require(who.Type != "organizational" || who.Name != "", field+"name", "Name cannot be blank.")
	}
	return errors
}

func discard(_ *http.Request, r *Record) (int, any) {
	r.deleted = true
	return http.StatusNoContent, nil
}

func (s *Server) reserve(_ *http.Request, r *Record) (int, any) {
	switch {
	case s.Prefix == "":
		return refuse(http.StatusBadRequest, "No configuration defined for PIDs doi")
	case r.DOI != "":
		return invalid(fieldError("pids.doi", "A PID already exists for type doi"))
	}
	r.DOI = s.Prefix + "/" + r.ID
	return http.StatusCreated, s.view(r)
}

func (s *Server) publish(_ *http.Request, r *Record) (int, any) {
	errors := validate(r.Metadata)
	if len(r.Files) == 0 {
		errors = append(errors, fieldError("files.enabled", "Missing uploaded files."))
	}
	for _, file := range r.Files {
		if !file.committed {
			errors = append(errors, fieldError("files", "One or more files have not completed their transfer, please wait."))
		}
	}
	if len(errors) > 0 {
		return invalid(errors...)
	}
	r.Published = true
	return http.StatusAccepted, s.view(r)
}
