package sync

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// errOverruled ends an upload, so that a yank or a withdrawal can go first.
var errOverruled = errors.New("the index has changed")

// untilOverruled returns a context that ends when the catalog has a yank or withdrawal that index lacks.
// stop ends it too, and says why it ended.
func (p *pass) untilOverruled(ctx context.Context, index *signing.Index) (_ context.Context, stop func() error) {
	ctx, cancel := context.WithCancelCause(ctx)
	go jobs.Repeat(ctx, time.Second, func() {
		// Cancelling a query would cost the pool a connection.
		current, err := p.Catalog.RecentIndex(context.WithoutCancel(ctx), p.collection)
		if err == nil && current.Overrules(index.Index) {
			cancel(errOverruled)
		}
	})
	return ctx, func() error {
		cancel(nil)
		return context.Cause(ctx)
	}
}

// showOverruled replaces an index that still offers what has been yanked or
// withdrawn, if there are uploads ahead. It returns what the mirror then shows.
func (p *pass) showOverruled(ctx context.Context, shown shownIndex, index *signing.Index) (shownIndex, error) {
	theirs := shown.verified()
	if theirs == nil || !index.Overrules(theirs.Index) {
		return shown, nil
	}
	unfinished, err := p.Catalog.Unfinished(ctx, p.id)
	if err != nil || len(unfinished) == 0 {
		return shown, err
	}
	hidden := slices.DeleteFunc(unfinished, func(name string) bool {
		return slices.ContainsFunc(theirs.Releases, func(e release.Entry) bool { return e.Name == name })
	})
	return p.showPart(ctx, shown, index, hidden)
}

// showPart gives the mirror an index without the hidden releases, and returns what it then shows.
func (p *pass) showPart(ctx context.Context, shown shownIndex, index *signing.Index, hidden []string) (shownIndex, error) {
	part := index
	if len(hidden) > 0 {
		// A release that is newer than index may not have been sent either.
		holds := map[string]bool{}
		for _, entry := range index.Releases {
			holds[entry.Name] = !slices.Contains(hidden, entry.Name)
		}
		// A release that the mirror lists already stays listed, however damaged.
		theirs := shown.verified()
		if theirs != nil {
			for _, entry := range theirs.Releases {
				holds[entry.Name] = true
			}
		}
		var err error
		part, err = p.History.SignPart(ctx, p.collection, func(name string) bool { return holds[name] }, theirs)
		if err != nil || part == nil {
			return shown, err
		}
	}
	if err := p.show(ctx, shown, part); err != nil {
		return shown, err
	}
	return shownIndex{target: p.examiner.target, body: part.Body, signature: part.Signature}, nil
}
