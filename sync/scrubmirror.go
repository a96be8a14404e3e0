package sync

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

func (c *scrub) examineMirror(ctx context.Context, t target) error {
	index, err := c.Catalog.Index(ctx, t.collection)
	if err != nil {
		return err
	}
	if err := c.examineIndex(ctx, t, index); err != nil {
		return err
	}
	type file struct{ release, path string }
	due := map[file]bool{}
	if c.share > 0 && c.share < everything {
		replicas, err := c.Catalog.LongestUnread(ctx, t.id, c.share)
		if err != nil {
			return err
		}
		for _, r := range replicas {
			due[file{r.Release, r.Path}] = true
		}
	}
	e := &examiner{target: t, meter: &c.meter}
	damaged := map[digest.Digest]bool{}
	mustRead := func(r catalog.Replica, held Copy) bool {
		return !r.Withdrawn && (c.share == everything || changed(r, held) || due[file{r.Release, r.Path}])
	}
	survey, err := c.takeSurvey(ctx, t, len(index.Withdrawals))
	if err != nil {
		return err
	}
	for _, entry := range slices.Backward(index.Releases) {
		if err := c.examineRelease(ctx, e, survey, entry.Name, damaged, mustRead); err != nil {
			return err
		}
	}
	if !t.About(t.collection).Local {
		return nil
	}
	if len(damaged) == 0 {
		c.surveys.Store(t.id, survey)
	}
	// A damaged file may be linked into releases whose turn to be read is months away.
	for d := range damaged {
		replicas, err := c.Catalog.Sources(ctx, t.id, d)
		if err != nil {
			return err
		}
		for r := range slices.Chunk(where(replicas, sound), 1) {
			if _, err := c.examineCopies(ctx, e, r, damaged, func(catalog.Replica, Copy) bool { return true }); err != nil {
				return err
			}
		}
	}
	return nil
}

// examineRelease examines a release's copies, unless the survey vouches for them. On a local mirror it adds them to the survey.
func (c *scrub) examineRelease(ctx context.Context, e *examiner, s *survey, name string, damaged map[digest.Digest]bool, mustRead func(catalog.Replica, Copy) bool) error {
	if vouched, err := s.vouchFor(ctx, e.target, name); err != nil || vouched > 0 {
		c.note(vouched)
		return err
	}
	all, err := c.Catalog.Replicas(ctx, e.id, name)
	if err != nil {
		return err
	}
	replicas := where(all, func(r catalog.Replica) bool { return sound(r) || r.State == catalog.Erased })
	c.note(len(replicas))
	if !e.About(e.collection).Local || len(replicas) < len(all) {
		_, err := c.examineCopies(ctx, e, replicas, damaged, mustRead)
		return err
	}
	folders, err := surveyFolders(ctx, e.target, name, replicas)
	if err != nil {
		return err
	}
	observations, err := c.examineCopies(ctx, e, replicas, damaged, mustRead)
	if err == nil {
		s.add(name, folders, observations)
	}
	return err
}

func (c *scrub) examineIndex(ctx context.Context, t target, index *signing.Index) error {
	sequence, err := c.Catalog.Shown(ctx, t.id)
	if err != nil || sequence != index.Sequence {
		return err
	}
	shown, err := t.readIndex(ctx)
	if err == nil && !shown.is(index) {
		problem := wrongBytes
		if shown.body == nil || shown.signature == nil {
			problem = missing
		}
		c.note(0, api.Damage{Where: t.Name, Holder: api.Holder{Collection: t.collection, Path: release.IndexFile}, Problem: problem})
	}
	return err
}

// examineCopies records what has changed about some replicas of one release, and adds to the digests that were found damaged.
func (c *scrub) examineCopies(ctx context.Context, e *examiner, replicas []catalog.Replica, damaged map[digest.Digest]bool, mustRead func(catalog.Replica, Copy) bool) ([]observation, error) {
	observations, err := e.examine(ctx, replicas, mustRead)
	if err != nil {
		return nil, err
	}
	var news []catalog.Replica
	for i, o := range observations {
		if o.Withdrawn && o.problem == missing {
			continue
		}
		if o.Withdrawn {
			o = observation{Replica: reset(o.Replica, catalog.Damaged), problem: "is withdrawn, but has come back"}
		}
		if o.State == catalog.Damaged {
			damaged[o.Ref.Digest] = true
		}
		if o.problem != "" {
			c.note(0, api.Damage{Where: e.Name, Holder: api.Holder{Collection: e.collection, Release: o.Release, Path: o.Path}, Problem: o.problem})
		}
		if o.withheld != nil {
			c.noteUnread(e.Name, o.withheld)
		}
		if before := replicas[i]; o.State != before.State || o.Verified != before.Verified || o.Read != before.Read {
			news = append(news, o.Replica)
		}
	}
	return observations, c.Catalog.SetReplicas(ctx, e.id, news...)
}

// repairMirror makes a pass, after any that is under way, and notes what it has repaired.
func (c *scrub) repairMirror(ctx context.Context, t target) error {
	_, failure := c.attempt(ctx, t)
	for errors.Is(failure, catalog.ErrLeased) && jobs.Pause(ctx, 100*time.Millisecond) == nil {
		_, failure = c.attempt(ctx, t)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	var replicas []catalog.Replica
	for i := range c.report.Damage {
		d := &c.report.Damage[i]
		if d.Where != t.Name || d.Collection != t.collection {
			continue
		}
		d.Repaired = failure == nil
		if d.Repaired || d.Release == "" {
			continue
		}
		if len(replicas) == 0 || replicas[0].Release != d.Release {
			replicas, _ = c.Catalog.Replicas(ctx, t.id, d.Release) // with none, nothing counts as repaired
		}
		d.Repaired = slices.ContainsFunc(replicas, func(r catalog.Replica) bool {
			return r.Path == d.Path && (r.State.Sound() || r.State == catalog.Erased)
		})
	}
	return failure
}
