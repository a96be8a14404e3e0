// Package deposit gets a release a DOI from an InvenioRDM, such as Zenodo.
//
// A release must never get two records. The daemon notes its record before that
// is published, which settles interrupted and simultaneous runs. The record also
// carries the release's digest, by which it is found if the daemon was restored from an old backup.
package deposit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/storage/invenio"
)

// A Plan is what a deposit would make public.
type Plan struct {
	Metadata invenio.Metadata
	Files    map[string][]byte
	Record   *invenio.Record // what an earlier run left of the release's record, or nil
	Previous *invenio.Record // the record of which it would be a new version, or nil

	daemon     *client.Client
	service    *invenio.Service
	collection string
	release    string
	noted      string // the id of the record that the daemon has for the release
}

// Prepare changes nothing. It tells the service nothing of a release that is not public.
func Prepare(ctx context.Context, daemon *client.Client, service *invenio.Service, r *client.Release) (*Plan, error) {
	p := &Plan{daemon: daemon, service: service, collection: r.Manifest.Collection, release: r.Name}
	today, err := daemon.Collection(ctx, p.collection)
	if err != nil {
		return nil, err
	}
	if today.Private {
		return nil, fault.Conflict.Errorf("%s is private, and a deposit is public for ever; first run `acervo collection make-public %[1]s`", p.collection)
	}
	published, files, err := readSigned(ctx, daemon, r)
	if err != nil {
		return nil, err
	}
	published.Today = today
	p.Files = files
	if p.Metadata, err = describe(published, service.URL); err != nil {
		return nil, err
	}

	deposits, err := daemon.Deposits(ctx, p.collection)
	if err != nil {
		return nil, err
	}
	deposits = slices.DeleteFunc(deposits, func(d api.Deposit) bool { return d.Service != service.URL })
	if err := p.findOwn(ctx, deposits); err != nil || p.Record != nil {
		return p, err
	}
	if err := p.findPrevious(ctx, deposits); err != nil || p.Previous != nil {
		return p, err
	}
	var dois []string
	for _, entry := range slices.Backward(published.Index.Releases) {
		if entry.DOI != "" && len(dois) < maxSearchedDOIs {
			dois = append(dois, entry.DOI)
		}
	}
	return p, p.searchPrevious(ctx, dois)
}

// maxSearchedDOIs keeps a search within one page of results.
const maxSearchedDOIs = 20

// Finished reports whether the record is published already, so that nothing more would be made public.
func (p *Plan) Finished() bool { return p.Record != nil && p.Record.Published }

// isOwn reports whether a record carries the release's digest.
func (p *Plan) isOwn(r *invenio.Record) bool {
	return slices.Contains(r.Metadata.Identifiers, p.Metadata.Identifiers[0])
}

// fetch returns nil for a record that was deleted.
func (p *Plan) fetch(ctx context.Context, id string) (*invenio.Record, error) {
	r, err := p.service.Record(ctx, id)
	if errors.Is(err, fault.NotFound) {
		return nil, nil
	}
	return r, err
}

func (p *Plan) findOwn(ctx context.Context, deposits []api.Deposit) (err error) {
	if i := slices.IndexFunc(deposits, func(d api.Deposit) bool { return d.Release == p.release }); i >= 0 {
		p.noted = deposits[i].Record
		if p.Record, err = p.fetch(ctx, p.noted); err != nil || p.Record != nil {
			return err
		}
	}
	hits, err := p.service.Search(ctx, invenio.ByIdentifier, p.Metadata.Identifiers[0].Identifier)
	if err != nil {
		return err
	}
	for _, hit := range hits {
		r, err := p.fetch(ctx, hit.ID) // what a search says may be old
		if err != nil {
			return err
		}
		// The draft of a next version starts with this one's metadata, so a published record goes first.
		if r != nil && p.isOwn(r) && !p.Finished() {
			p.Record = r
		}
	}
	return nil
}

func (p *Plan) findPrevious(ctx context.Context, deposits []api.Deposit) error {
	for _, d := range deposits {
		r, err := p.fetch(ctx, d.Record)
		switch {
		case err != nil:
			return err
		case r == nil:
			continue
		case !r.Published:
			return fault.Conflict.Errorf("the deposit of %s is unfinished; run `acervo doi %[1]s` first, or delete its draft at %s", d.Release, r.Links.Page)
		}
		p.Previous = r
		return nil
	}
	return nil
}

// searchPrevious finds a record that was made by hand, or that an old backup does not know.
func (p *Plan) searchPrevious(ctx context.Context, dois []string) error {
	if len(dois) == 0 {
		return nil
	}
	hits, err := p.service.Search(ctx, invenio.ByDOI, dois...)
	for _, doi := range dois {
		if i := slices.IndexFunc(hits, func(r *invenio.Record) bool { return r.Published && strings.EqualFold(r.DOI(), doi) }); i >= 0 {
			p.Previous = hits[i]
			break
		}
	}
	return err
}

// Publish makes the record public for good, and returns its DOI. After a failure, prepare another plan.
func (p *Plan) Publish(ctx context.Context) (doi string, err error) {
	r := p.Record
	if r == nil {
		if r, err = p.open(ctx); err != nil {
			return "", err
		}
	}
	noted, err := p.daemon.NoteDeposit(ctx, p.collection, p.release, api.NewDeposit{Service: p.service.URL, Record: r.ID, Replaces: p.noted})
	if err != nil {
		return "", err
	}
	if noted.Record != r.ID {
		if p.Record == nil && p.Previous == nil {
			_ = p.service.Discard(ctx, r.ID) // a draft that stays behind is not public
		}
		return "", fault.Busy.Errorf("another run is depositing %s as the record %s", p.release, noted.Record)
	}
	if !r.Published {
		if r, err = p.service.Publish(ctx, r, p.Metadata, p.Files); err != nil {
			return "", err
		}
	}
	if !p.isOwn(r) || r.DOI() == "" {
		return "", fault.Conflict.Errorf("%s is published, but lacks a DOI or the digest of %s; if it is that release's record, run `acervo doi %[2]s DOI`", r.Links.Page, p.release)
	}
	return r.DOI(), nil
}

func (p *Plan) open(ctx context.Context) (*invenio.Record, error) {
	if p.Previous != nil {
		return p.service.NewVersion(ctx, p.Previous.ID)
	}
	return p.service.Create(ctx, p.Metadata)
}

// IsTrial reports whether a DOI has the prefix that Zenodo's sandbox gives, which never resolves.
func IsTrial(doi string) bool { return strings.HasPrefix(doi, "10.5072/") }
