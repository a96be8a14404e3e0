package sync

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
)

// AwaitErasure waits until each mirror has erased some withdrawn bytes, or has failed
// to, and says what is left of them in each place.
func (s *Syncer) AwaitErasure(ctx context.Context, d digest.Digest, progress *Progress) ([]api.Erasure, error) {
	withdrawn, err := s.Catalog.Withdrawn(ctx, d)
	if err != nil {
		return nil, err
	}
	if !withdrawn {
		return nil, fault.NotFound.Errorf("no withdrawal has the digest %s", d)
	}
	targets, err := s.start(ctx, "")
	if err != nil {
		return nil, err
	}
	err = s.await(ctx, targets, progress, func(t target) (bool, error) {
		erasures, err := s.Catalog.Erasures(ctx, d)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(erasures, func(e catalog.Erasure) bool { return e.Mirror == t.id && e.Left != nil }) {
			return false, nil
		}
		// The bytes are erased. Wait for the new index too, unless uploads come before it.
		unfinished, err := s.Catalog.Unfinished(ctx, t.id)
		return len(unfinished) > 0, err
	})
	if err != nil {
		return nil, err
	}
	erasures, err := s.Catalog.Erasures(ctx, d)
	if err != nil {
		return nil, err
	}

	report := []api.Erasure{s.eraseFromStore(ctx, d)}
	for _, e := range erasures {
		remains := append([]string{}, e.Remains...)
		configured := slices.ContainsFunc(targets, func(t target) bool { return t.id == e.Mirror })
		switch files := strings.Join(e.Left, ", "); {
		case !configured && !e.Sent:
			continue
		case !configured:
			remains = append(remains, files+": the mirror is no longer in the settings; put it back, or delete by hand")
		case e.Left != nil:
			standing, err := s.Catalog.Standing(ctx, e.Mirror)
			if err != nil {
				return nil, err
			}
			remains = append(remains, fmt.Sprintf("%s: %s; the daemon goes on trying", files, standing.Error))
		}
		report = append(report, api.Erasure{Where: e.Name, Location: e.Location, Erased: e.Left == nil, Remains: remains})
	}
	return report, nil
}

// eraseFromStore does again what the withdrawal did, to learn what the store had to leave.
func (s *Syncer) eraseFromStore(ctx context.Context, d digest.Digest) api.Erasure {
	remains, err := s.Store.Erase(ctx, d)
	if err != nil {
		return api.Erasure{Where: api.Store, Remains: []string{err.Error()}}
	}
	erasure := api.Erasure{Where: api.Store, Erased: true, Remains: []string{}}
	if remains != "" {
		erasure.Remains = []string{remains}
	}
	return erasure
}
