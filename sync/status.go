package sync

import (
	"cmp"
	"context"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A brief status lists the newest releases, and then those that some mirror does not hold whole.
const briefNewest, briefMost = 10, 30

// Status says how a collection, or given "" each, stands on each mirror, and what the store has lost.
func (s *Syncer) Status(ctx context.Context, only string, listing api.Listing) (status api.Status, _ error) {
	targets, err := s.targets(ctx, only)
	if err != nil {
		return status, err
	}
	if status.Mirrors, err = s.describe(ctx, targets, listing); err != nil {
		return status, err
	}
	if len(targets) == 0 {
		name := cmp.Or(only, collection.Default)
		mirrors, err := s.mirrorsOf(ctx, name)
		if err != nil {
			return status, err
		}
		for _, m := range mirrors {
			status.Mirrors = append(status.Mirrors, target{Named: m, collection: name}.empty())
		}
	}
	damaged, err := s.Catalog.DamagedFiles(ctx, only)
	status.Damaged = []api.Holder{}
	for _, holder := range damaged {
		status.Damaged = append(status.Damaged, api.Holder(holder))
	}
	slices.SortFunc(status.Damaged, compareHolders)
	return status, err
}

func compareHolders(a, b api.Holder) int {
	return cmp.Or(cmp.Compare(a.Collection, b.Collection), cmp.Compare(a.Release, b.Release), cmp.Compare(a.Path, b.Path))
}

// empty describes a target before its collection's first release.
func (t target) empty() api.Mirror {
	about := t.About(t.collection)
	return api.Mirror{Name: t.Name, Collection: t.collection, Location: about.Location, Public: about.Public, Current: true, Releases: []api.Tally{}}
}

// describe lists the same releases for all the mirrors of a collection.
func (s *Syncer) describe(ctx context.Context, targets []target, listing api.Listing) ([]api.Mirror, error) {
	mirrors := make([]api.Mirror, len(targets))
	for i, t := range targets {
		standing, err := s.Catalog.Standing(ctx, t.id)
		if err != nil {
			return nil, err
		}
		total, err := s.Catalog.Total(ctx, t.id)
		if err != nil {
			return nil, err
		}
		total.Pending = standing.Pending
		m := t.empty()
		m.Total, m.LastVerified = api.Counts(total), total.LastVerified
		if standing.Behind {
			m.Current = false
			m.BytesLeft = standing.BytesLeft
			m.Error = standing.Error
			m.Retry = standing.Retry
		}
		mirrors[i] = m
	}
	for start := 0; start < len(targets) && listing != api.ListNone; {
		end := start + 1
		for end < len(targets) && targets[end].collection == targets[start].collection {
			end++
		}
		if err := s.listReleases(ctx, targets[start:end], mirrors[start:], listing); err != nil {
			return nil, err
		}
		start = end
	}
	return mirrors, nil
}

// listReleases adds the tallies to the descriptions of one collection's mirrors.
func (s *Syncer) listReleases(ctx context.Context, targets []target, mirrors []api.Mirror, listing api.Listing) error {
	index, err := s.Catalog.Index(ctx, targets[0].collection)
	if err != nil {
		return err
	}
	unfinished := map[string]bool{}
	for i, t := range targets {
		if listing == api.ListBrief && !mirrors[i].Current {
			names, err := s.Catalog.Unfinished(ctx, t.id)
			if err != nil {
				return err
			}
			for _, name := range names {
				unfinished[name] = true
			}
		}
	}
	var names []string
	for _, entry := range slices.Backward(index.Releases) {
		room := briefNewest
		if unfinished[entry.Name] {
			room = briefMost
		}
		if listing != api.ListBrief || len(names) < room {
			names = append(names, entry.Name)
		}
	}
	for i, t := range targets {
		mirrors[i].Unlisted = len(index.Releases) - len(names)
		if mirrors[i].Releases, err = s.tallies(ctx, t.id, names...); err != nil {
			return err
		}
	}
	return nil
}

// tallies counts a mirror's replicas for each of some releases, newest first.
func (s *Syncer) tallies(ctx context.Context, id catalog.MirrorID, releases ...string) ([]api.Tally, error) {
	rows, err := s.Catalog.Tallies(ctx, id, releases...)
	tallies := make([]api.Tally, len(rows))
	for i, row := range rows {
		tallies[i] = api.Tally{Release: row.Release, State: api.State(row.State), BytesLeft: row.BytesLeft, Counts: api.Counts(row.Counts)}
	}
	return tallies, err
}

// ReleaseMirrors says how a release stands on each mirror. It links only to
// public mirrors, and there only to sound copies in a release that readers can see.
func (s *Syncer) ReleaseMirrors(ctx context.Context, r *catalog.Release) ([]api.ReleaseMirror, error) {
	if r.Candidate {
		return []api.ReleaseMirror{}, nil
	}
	named, err := s.mirrorsOf(ctx, r.Collection)
	if err != nil {
		return nil, err
	}
	mirrors := make([]api.ReleaseMirror, len(named))
	for i, m := range named {
		t, err := s.target(ctx, m, r.Collection)
		if err != nil {
			return nil, err
		}
		tallies, err := s.tallies(ctx, t.id, r.Release)
		if err != nil {
			return nil, err
		}
		mirrors[i] = api.ReleaseMirror{Name: m.Name, Public: m.About(r.Collection).Public, Tally: tallies[0], Links: map[string]string{}}
		if !mirrors[i].Public {
			continue
		}
		mirrors[i].URL = m.Link(t.at(""), "")
		replicas, err := s.Catalog.Replicas(ctx, t.id, r.Release)
		if err != nil {
			return nil, err
		}
		replicas = where(replicas, sound)
		if slices.ContainsFunc(replicas, isManifest) {
			for _, replica := range replicas {
				mirrors[i].Links[replica.Path] = m.Link(t.at(r.Release), replica.Path)
			}
		}
	}
	return mirrors, nil
}
