package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client/api"
)

// AwaitErasure waits until each mirror has erased some withdrawn bytes, or has failed
// to, and says what is left of them in each place.
func (s *Syncer) AwaitErasure(ctx context.Context, digests []digest.Digest, progress *Progress) ([]api.Erasure, error) {
	withdrawals, err := s.Catalog.WithdrawalsOf(ctx, digests)
	if err != nil {
		return nil, err
	}
	for _, d := range digests {
		if _, ok := withdrawals.Find(d); !ok {
			return nil, fault.NotFound.Errorf("no withdrawal has the digest %s", d)
		}
	}
	targets, err := s.start(ctx, "")
	if err != nil {
		return nil, err
	}
	err = s.await(ctx, targets, progress, func(t target) (bool, error) {
		erasures, err := s.Catalog.Erasures(ctx, digests)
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
	erasures, err := s.Catalog.Erasures(ctx, digests)
	if err != nil {
		return nil, err
	}

	report := []api.Erasure{s.eraseFromStore(ctx, digests)}
	for _, e := range erasures {
		remains := append([]string{}, e.Remains...)
		configured := slices.ContainsFunc(targets, func(t target) bool { return t.id == e.Mirror })
		switch files := words.Some(e.Left); {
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
func (s *Syncer) eraseFromStore(ctx context.Context, digests []digest.Digest) api.Erasure {
	erasure := api.Erasure{Where: api.Store, Erased: true, Remains: []string{}}
	for _, d := range digests {
		remains, err := s.Store.Erase(ctx, d)
		if err != nil {
			erasure.Erased, remains = false, err.Error()
		}
		if remains != "" {
			erasure.Remains = append(erasure.Remains, remains)
		}
		if errors.Is(err, fault.Unavailable) || ctx.Err() != nil {
			break
		}
	}
	return erasure
}
