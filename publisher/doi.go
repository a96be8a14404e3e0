package publisher

import (
	"context"
	"strings"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// SetDOI records a published release's DOI in the index, or with "" takes it out.
func (p *Publisher) SetDOI(ctx context.Context, collection, name, doi string) (err error) {
	if doi != "" {
		if doi, err = release.ParseDOI(doi); err != nil {
			return err
		}
	}
	return p.amend(ctx, collection, func(tx *catalog.Catalog, x *signing.Index) error {
		r, err := tx.ReleaseIn(ctx, x, name)
		if err != nil {
			return err
		}
		for _, other := range x.Releases {
			if doi != "" && other.Name != r.Release && strings.EqualFold(other.DOI, doi) {
				return fault.Conflict.Errorf("%s is the DOI of %s, and each release needs its own; `acervo doi %[2]s --undo` frees it", doi, other.Name)
			}
		}
		if err := tx.SetDOI(ctx, r, doi); err != nil {
			return err
		}
		return tx.Audit(ctx, "doi", collection+"/"+r.Release, doi)
	})
}

// maxDepositField bounds a service's address and a record's id.
const maxDepositField = 200

// NoteDeposit gives a public release one record at a service, and returns it. Of two that are offered, the first stays.
func (p *Publisher) NoteDeposit(ctx context.Context, collection, name string, offered api.NewDeposit) (noted catalog.Deposit, err error) {
	for _, field := range []string{offered.Service, offered.Record} {
		if field == "" || len(field) > maxDepositField {
			return noted, fault.Invalid.Errorf("a deposit needs a service and a record, each of up to %d characters", maxDepositField)
		}
	}
	err = p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		r, x, err := tx.Resolve(ctx, collection, name)
		if err != nil {
			return err
		}
		if x.Private {
			return fault.Conflict.Errorf("%s is private, and a deposit is public for ever", collection)
		}
		deposits, err := tx.Deposits(ctx, collection)
		if err != nil {
			return err
		}
		for _, d := range deposits {
			switch {
			case d.Service != offered.Service:
			case d.Release == r.Release && d.Record != offered.Replaces:
				noted = d
				return nil
			case d.Release != r.Release && d.Record == offered.Record:
				return fault.Conflict.Errorf("the record %s is being filled for %s; run this again once `acervo doi %[2]s` has finished", d.Record, d.Release)
			}
		}
		noted = catalog.Deposit{Release: r.Release, Service: offered.Service, Record: offered.Record}
		if err := tx.SetDeposit(ctx, r, noted.Service, noted.Record); err != nil {
			return err
		}
		return tx.Audit(ctx, "deposit", collection+"/"+r.Release, noted.Record+" at "+noted.Service)
	})
	return noted, err
}

func doisOf(x *release.Index) map[string]string {
	dois := map[string]string{}
	for _, entry := range x.Releases {
		if entry.DOI != "" {
			dois[entry.Name] = entry.DOI
		}
	}
	return dois
}

func (in *intake) takeDOI(ctx context.Context, name string) error {
	entry, both := in.shared[name]
	if !both {
		return nil
	}
	r, err := in.tx.Release(ctx, in.theirs.Collection, name)
	if err != nil {
		return err
	}
	return in.tx.SetDOI(ctx, r, entry.DOI)
}
