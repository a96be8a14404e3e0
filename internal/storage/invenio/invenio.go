// Package invenio speaks the records API of InvenioRDM, on which Zenodo runs.
// It repeats no request, since one whose reply was lost may have been carried out.
package invenio

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/loopback"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/base/words"
)

// A Service is one InvenioRDM, as the holder of a token sees it.
type Service struct {
	URL   string // of its site, with no slash at the end
	token string
	http  *http.Client
}

// New makes no request. The address is that of the site, or of its API.
func New(address, token string) (*Service, error) {
	site := strings.TrimSuffix(strings.TrimRight(address, "/"), "/api")
	u, err := url.Parse(site)
	if err != nil || !transport.IsPlainWeb(u) || (u.Scheme != "https" && !loopback.URL(site)) {
		return nil, fault.Invalid.Errorf("the service's address must be a plain https URL, such as https://sandbox.zenodo.org")
	}
	return &Service{URL: site, token: token, http: transport.Client(transport.Guarded(5 * time.Minute))}, nil
}

// maxReply leaves room for a page of search results with long descriptions.
const maxReply = 32 << 20

// call sends a body, which is a file's bytes or else goes as JSON, and decodes the reply into result unless that is nil.
func (s *Service) call(ctx context.Context, method, path string, body, result any) (err error) {
	data, isFile := body.([]byte)
	contentType := "application/json"
	if isFile {
		contentType = "application/octet-stream"
	} else if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, s.URL+"/api"+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", contentType)
	// Asked for plain JSON, Zenodo gives records in its older layout. Files come in no other.
	request.Header.Set("Accept", "application/vnd.inveniordm.v1+json")
	if strings.Contains(path, "/draft/files") {
		request.Header.Set("Accept", "application/json")
	}

	response, err := s.http.Do(request)
	if err != nil {
		return fault.Unavailable.Errorf("no answer from %s: %w", s.URL, errors.Unwrap(err))
	}
	defer response.Body.Close()
	reply := json.NewDecoder(io.LimitReader(response.Body, maxReply))
	if response.StatusCode >= http.StatusMultipleChoices {
		var p problem
		_ = reply.Decode(&p) // a proxy answers in HTML
		return s.refusal(response, p)
	}
	if result == nil {
		return nil
	}
	if err := reply.Decode(result); err != nil {
		return fault.Unavailable.Errorf("%s did not answer as an InvenioRDM does: %w", s.URL, err)
	}
	return nil
}

// A problem is the body of an error.
type problem struct {
	Message string      `json:"message"`
	Errors  fieldErrors `json:"errors"`
}

type fieldErrors []struct {
	Field    string   `json:"field"`
	Messages []string `json:"messages"`
}

func (errs fieldErrors) String() string {
	var parts []string
	for _, e := range errs {
		parts = append(parts, e.Field+": "+strings.Join(e.Messages, " "))
	}
	return words.Line(strings.Join(parts, " "))
}

func (s *Service) refusal(response *http.Response, p problem) error {
	said := strings.TrimSpace(fmt.Sprintf("%s answered %s %.300s %s", s.URL, response.Status, words.Line(p.Message), p.Errors))
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fault.Forbidden.Errorf("%s; the token must be of this service and of the record's owner, with the scopes deposit:write and deposit:actions", said)
	case status == http.StatusNotFound, status == http.StatusGone:
		return fault.NotFound.Errorf("%s", said)
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return fault.Unavailable.Errorf("%s; try again in a minute", said)
	default:
		return fault.Rejected.Errorf("%s", said)
	}
}
