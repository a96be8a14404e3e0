package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// erasuresPerRecord is how many the catalog is told of at once, since each time it counts the whole release again.
const erasuresPerRecord = 2000

// erase takes the withdrawn files off the mirror. One that the mirror refuses to erase holds up no other.
// Where the mirror has given a release's name to one of the others, the files there are not that release's.
func (p *pass) erase(ctx context.Context, others []release.Entry) error {
	names, err := p.Catalog.Unerased(ctx, p.id)
	if err != nil {
		return err
	}
	var failure error
	for _, name := range names {
		replicas, err := p.Catalog.Replicas(ctx, p.id, name)
		if err != nil {
			return err
		}
		nameTaken := slices.ContainsFunc(others, func(e release.Entry) bool { return strings.EqualFold(e.Name, name) })
		unerased := where(replicas, func(r catalog.Replica) bool { return r.Withdrawn && r.State != catalog.Erased })
		for some := range slices.Chunk(unerased, erasuresPerRecord) {
			erased, refusal := p.eraseReplicas(ctx, name, some, nameTaken)
			if err := p.Catalog.SetReplicas(ctx, p.id, erased...); err != nil {
				return err
			}
			failure = cmp.Or(failure, refusal)
			if errors.Is(refusal, fault.Unavailable) {
				return failure
			}
		}
	}
	return failure
}

// eraseReplicas returns those that are erased now, and the first refusal. An outage ends it, and is what it returns.
func (p *pass) eraseReplicas(ctx context.Context, name string, replicas []catalog.Replica, nameTaken bool) (erased []catalog.Replica, refusal error) {
	for _, r := range replicas {
		var remains string
		var err error
		if !nameTaken {
			remains, err = p.eraseFile(ctx, name, File{Path: r.Path, Ref: r.Ref})
		}
		if errors.Is(err, fault.Unavailable) {
			return erased, err
		}
		if err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		r = reset(r, catalog.Erased)
		r.Remains = cmp.Or(remains, r.Remains)
		erased = append(erased, r)
	}
	return erased, refusal
}

func (p *pass) eraseFile(ctx context.Context, name string, f File) (remains string, err error) {
	remains, err = p.Erase(ctx, p.at(name), f)
	if err != nil {
		return "", fmt.Errorf("erasing %s/%s: %w", name, f.Path, err)
	}
	return remains, nil
}

// eraseAhead is erase for a mirror whose index could not be taken in. Nothing may be
// written there, but withdrawn bytes must still go, also from releases that only it has.
func (p *pass) eraseAhead(ctx context.Context, theirs *signing.Index) error {
	ours, err := p.Catalog.Index(ctx, p.collection)
	if errors.Is(err, fault.NotFound) {
		return nil
	}
	if err != nil || len(ours.Withdrawals) == 0 {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(theirs.Releases), func(entry release.Entry) bool {
		return slices.ContainsFunc(ours.Releases, func(e release.Entry) bool { return e.Sums == entry.Sums })
	})
	var failures []error
	for _, entry := range others {
		failures = append(failures, p.eraseFromOther(ctx, ours.Index, theirs.Index, entry))
	}
	return errors.Join(append(failures, p.erase(ctx, others))...)
}

// eraseFromOther erases what our index withdraws from a release that only theirs lists.
func (p *pass) eraseFromOther(ctx context.Context, ours, theirs *release.Index, entry release.Entry) error {
	if err := release.ValidateName("release", entry.Name); err != nil {
		return err
	}
	r, err := origin.VerifyEntry(theirs, entry, func(path string) ([]byte, error) {
		return origin.ReadAll(p.Open(ctx, p.at(entry.Name), path))
	})
	if err != nil {
		return fmt.Errorf("looking for withdrawn files in %s: %w", entry.Name, err)
	}
	var failures []error
	for _, a := range r.Artifacts {
		if _, withdrawn := ours.Withdrawn(a.Digest); withdrawn {
			_, err := p.eraseFile(ctx, entry.Name, File{Path: a.Path, Ref: a.Ref})
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
