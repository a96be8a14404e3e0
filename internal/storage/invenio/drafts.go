package invenio

import (
	"context"
	"crypto/md5"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

func recordPath(id string) string { return "/records/" + url.PathEscape(id) }
func draftPath(id string) string  { return recordPath(id) + "/draft" }

func (s *Service) record(ctx context.Context, method, path string, body any) (*Record, error) {
	var r Record
	if err := s.call(ctx, method, path, body, &r); err != nil {
		return nil, err
	}
	if r.ID == "" {
		return nil, fault.Unavailable.Errorf("%s did not answer as an InvenioRDM does: its record has no id", s.URL)
	}
	return &r, nil
}

// Record returns a draft or a published record, or a fault.NotFound if it was deleted.
func (s *Service) Record(ctx context.Context, id string) (*Record, error) {
	// In this order, a draft that is published between the two requests is still found.
	r, err := s.record(ctx, http.MethodGet, draftPath(id), nil)
	if errors.Is(err, fault.NotFound) {
		return s.record(ctx, http.MethodGet, recordPath(id), nil)
	}
	return r, err
}

// The fields by which Search finds records.
const (
	ByDOI        = "pids.doi.identifier"
	ByIdentifier = "metadata.identifiers.identifier"
)

// Search lists the account's drafts and records in which a field has one of the values.
// It lags behind changes, and may also give near matches.
func (s *Service) Search(ctx context.Context, field string, values ...string) ([]*Record, error) {
	var terms []string
	for _, value := range values {
		terms = append(terms, field+":"+strconv.Quote(value))
	}
	query := url.Values{"q": {strings.Join(terms, " OR ")}, "allversions": {"true"}, "size": {"25"}}
	var found struct {
		Hits struct {
			Hits []*Record `json:"hits"`
		} `json:"hits"`
	}
	err := s.call(ctx, http.MethodGet, "/user/records?"+query.Encode(), nil, &found)
	return found.Hits.Hits, err
}

// publicDraft is the body that makes or replaces a draft.
type publicDraft struct {
	Access   map[string]string          `json:"access"`
	Files    map[string]bool            `json:"files"`
	Metadata Metadata                   `json:"metadata"`
	PIDs     map[string]json.RawMessage `json:"pids,omitempty"`
}

func draftOf(m Metadata, pids map[string]json.RawMessage) publicDraft {
	return publicDraft{map[string]string{"record": "public", "files": "public"}, map[string]bool{"enabled": true}, m, pids}
}

// Create makes the draft of a record's first version.
func (s *Service) Create(ctx context.Context, m Metadata) (*Record, error) {
	return s.record(ctx, http.MethodPost, "/records", draftOf(m, nil))
}

// NewVersion returns the draft of a published record's next version. There is only one at a time.
func (s *Service) NewVersion(ctx context.Context, id string) (*Record, error) {
	return s.record(ctx, http.MethodPost, recordPath(id)+"/versions", nil)
}

// Discard deletes a draft.
func (s *Service) Discard(ctx context.Context, id string) error {
	return s.call(ctx, http.MethodDelete, draftPath(id), nil, nil)
}

// Publish gives a draft this metadata, these files and a DOI, and publishes it for good.
// After a failure it may be repeated, if the record is still a draft.
func (s *Service) Publish(ctx context.Context, draft *Record, m Metadata, files map[string][]byte) (*Record, error) {
	if err := s.putFiles(ctx, draft, files); err != nil {
		return nil, err
	}
	// The service saves the fields that are valid, and lists the others in a reply that says 200.
	var saved struct {
		Record
		Errors fieldErrors `json:"errors"`
	}
	if err := s.call(ctx, http.MethodPut, draftPath(draft.ID), draftOf(m, draft.PIDs), &saved); err != nil {
		return nil, err
	}
	if len(saved.Errors) > 0 {
		return nil, fault.Rejected.Errorf("%s does not take the record: %s", s.URL, saved.Errors)
	}
	// A service that gives no DOIs fails here, while nothing is public yet.
	if saved.DOI() == "" {
		if _, err := s.record(ctx, http.MethodPost, draftPath(draft.ID)+"/pids/doi", nil); err != nil {
			return nil, fmt.Errorf("reserving a DOI: %w", err)
		}
	}
	return s.record(ctx, http.MethodPost, draftPath(draft.ID)+"/actions/publish", nil)
}

// A file is an entry in a draft's list. It has a checksum once its upload is committed.
type file struct {
	Key      string `json:"key"`
	Checksum string `json:"checksum,omitempty"`
}

func checksum(data []byte) string { return fmt.Sprintf("md5:%x", md5.Sum(data)) }

// putFiles sends what a draft lacks. It leaves a draft alone that has other files, which someone else put there.
func (s *Service) putFiles(ctx context.Context, draft *Record, files map[string][]byte) error {
	folder := draftPath(draft.ID) + "/files"
	var listing struct {
		Entries []file `json:"entries"`
	}
	if err := s.call(ctx, http.MethodGet, folder, nil, &listing); err != nil {
		return err
	}
	held := map[string]string{}
	for _, entry := range listing.Entries {
		if _, ours := files[entry.Key]; !ours {
			return fault.Conflict.Errorf("the draft %s has another file, %.100q; publish or delete that draft there", draft.Links.Page, entry.Key)
		}
		held[entry.Key] = entry.Checksum
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sum, listed := held[name]
		if sum == checksum(files[name]) {
			continue
		}
		if listed {
			if err := s.call(ctx, http.MethodDelete, folder+"/"+url.PathEscape(name), nil, nil); err != nil {
				return err
			}
		}
		if err := s.upload(ctx, folder, name, files[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (s *Service) upload(ctx context.Context, folder, name string, data []byte) error {
	if err := s.call(ctx, http.MethodPost, folder, []file{{Key: name}}, nil); err != nil {
		return err
	}
	path := folder + "/" + url.PathEscape(name)
	if err := s.call(ctx, http.MethodPut, path+"/content", data, nil); err != nil {
		return err
	}
	var committed file
	if err := s.call(ctx, http.MethodPost, path+"/commit", nil, &committed); err != nil {
		return err
	}
	if committed.Checksum != checksum(data) {
		return fault.Mismatch.Errorf("it arrived with the checksum %.80q, and was sent with %s", committed.Checksum, checksum(data))
	}
	return nil
}
