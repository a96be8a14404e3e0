package sync

import (
	"cmp"
	"context"
	"math"
	"slices"
	stdsync "sync"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/client/api"
)

// A scrub first examines every copy, taking no lease, so that hours of reading
// hold up no new release. Then it repairs the store, and the mirrors from the store.
type scrub struct {
	*Syncer
	collection string // or "" for all
	share      int64  // bytes to read in each place, beside the copies that have changed
	quick      bool   // someone waits for it, and it may rely on a survey
	meter      meter
	blobs      map[digest.Digest]string // the store's problems
	mu         stdsync.Mutex
	report     api.Scrubbed
}

const everything = math.MaxInt64

// Scrub checks every copy and repairs those that it can. A deep one reads every byte.
func (s *Syncer) Scrub(ctx context.Context, request api.Scrub, progress *Progress) (api.Scrubbed, error) {
	c := &scrub{Syncer: s, collection: request.Collection, quick: !request.Deep}
	if request.Deep {
		c.share = everything
	}
	progress.watch(func() []api.Progress { return []api.Progress{{Label: "read back", Done: c.meter.bytes.Load()}} })
	return c.run(ctx)
}

func (s *Syncer) scheduledScrub(ctx context.Context, _ scrubArgs) error {
	return s.Catalog.WithScheduledScrub(ctx, s.Schedule.Every, func(ctx context.Context) error {
		report, err := (&scrub{Syncer: s, share: s.Schedule.Share}).run(ctx)
		if err == nil {
			s.Log.Info("scrubbed", "ok", report.OK, "checked", report.Checked, "bytes_read", report.BytesRead, "unread", report.Unread, "errors", report.Errors)
		}
		return err
	})
}

func (c *scrub) run(ctx context.Context) (api.Scrubbed, error) {
	c.blobs = map[digest.Digest]string{}
	c.report = api.Scrubbed{Damage: []api.Damage{}, Errors: []string{}}
	targets, err := c.targets(ctx, c.collection)
	if err != nil {
		return c.report, err
	}
	_ = c.fetchExpected(ctx) // what it does not find is reported as damage
	var store errgroup.Group
	store.Go(func() error { return c.examineStore(ctx) })
	targets = c.each(ctx, targets, func(ctx context.Context, t target) error {
		err := c.examineMirror(ctx, t)
		if err != nil && ctx.Err() == nil {
			_ = c.Catalog.SetFailure(ctx, t.id, err, 1, retryPause(err, 0)) // for status; the report has it anyway
		}
		return err
	})
	c.fail(api.Store, store.Wait())

	if err := c.repairStore(ctx); err != nil {
		return c.report, err
	}
	c.each(ctx, targets, c.repairMirror)
	// Repairing a mirror may have found the store damaged, and then another mirror's copy.
	for _, t := range targets {
		standing, err := c.Catalog.Standing(ctx, t.id)
		newlyBehind := standing.Behind && standing.Error == ""
		if err != nil || newlyBehind {
			c.fail(t.Name, c.repairMirror(ctx, t))
		}
	}
	if ctx.Err() != nil {
		return c.report, ctx.Err()
	}

	slices.SortFunc(c.report.Damage, func(a, b api.Damage) int {
		return cmp.Or(cmp.Compare(a.Where, b.Where), compareHolders(a.Holder, b.Holder))
	})
	for _, d := range c.report.Damage {
		c.Log.Warn("damage", "where", d.Where, "file", Place{d.Collection, d.Release}.Key(d.Path), "problem", d.Problem, "repaired", d.Repaired)
	}
	c.report.OK = len(c.report.Errors) == 0
	c.report.Read = c.meter.files.Load()
	c.report.BytesRead = c.meter.bytes.Load()
	return c.report, nil
}

// each works on the targets side by side, and returns those on which it succeeded.
func (c *scrub) each(ctx context.Context, targets []target, work func(context.Context, target) error) (done []target) {
	failures := make([]error, len(targets))
	var wg stdsync.WaitGroup
	for i, t := range targets {
		wg.Go(func() { failures[i] = work(ctx, t) })
	}
	wg.Wait()
	for i, t := range targets {
		c.fail(t.Name, failures[i])
		if failures[i] == nil {
			done = append(done, t)
		}
	}
	return done
}

// fail adds an error to the report, unless it is nil.
func (c *scrub) fail(where string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.report.Errors = append(c.report.Errors, where+": "+err.Error())
	}
}

func (c *scrub) note(checked int, damage ...api.Damage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report.Checked += int64(checked)
	c.report.Damage = append(c.report.Damage, damage...)
}

// noteUnread counts a copy that a mirror would not serve, and keeps the first reason.
func (c *scrub) noteUnread(where string, reason error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range c.report.Unread {
		if c.report.Unread[i].Where == where {
			c.report.Unread[i].Copies++
			return
		}
	}
	c.report.Unread = append(c.report.Unread, api.Unread{Where: where, Copies: 1, Reason: reason.Error()})
}
