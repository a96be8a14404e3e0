package publisher

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/render/gitdoc"
	"github.com/ingeotec/acervo/internal/storage/gitrepo"
)

// A job says only which page to look at, and reaches its repository only when
// there is something new to say. So jobs may be lost or repeated, and a periodic one
// finds what changes with no new index, such as a mirror becoming whole.
const (
	docsQueue    = "docs"
	docsInterval = 15 * time.Second
	docsRetry    = time.Minute
	docsTimeout  = 30 * time.Minute
)

// A GitDoc is an entry under docs in the daemon's settings.
type GitDoc struct {
	Collection string `yaml:"collection"`
	Repo       string `yaml:"repo"`
	Branch     string `yaml:"branch"`
	File       string `yaml:"file"`
}

func (p GitDoc) key() string {
	return strings.Join([]string{p.Collection, p.Repo, p.Branch, p.File}, " ")
}

// Docs is the service that keeps pages in git at their collections' latest releases.
type Docs struct {
	GitDocs []GitDoc
	Catalog *catalog.Catalog
	// Gather collects what a page may say of a release.
	Gather func(context.Context, *catalog.Release, *signing.Index) (*gitdoc.Release, error)
	Cache  string // a folder for what is fetched
	Log    *slog.Logger

	started time.Time
}

type docsArgs struct {
	GitDoc string `json:"page"`
}

func (docsArgs) Kind() string { return "docs" }
func (docsArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: docsQueue, MaxAttempts: 1}
}

type docsWorker struct {
	river.WorkerDefaults[docsArgs]
	docs *Docs
}

func (docsWorker) Timeout(*river.Job[docsArgs]) time.Duration { return docsTimeout }

func (w docsWorker) Work(ctx context.Context, job *river.Job[docsArgs]) error {
	i := slices.IndexFunc(w.docs.GitDocs, func(p GitDoc) bool { return p.key() == job.Args.GitDoc })
	if i < 0 {
		return nil // it has left the settings
	}
	err := w.docs.Catalog.WithGitDoc(ctx, job.Args.GitDoc, func(ctx context.Context) error { return w.docs.refresh(ctx, w.docs.GitDocs[i]) })
	if errors.Is(err, catalog.ErrLeased) {
		return nil // another job is at it; the next periodic one finds whatever it missed
	}
	return err
}

// Register implements jobs.Service.
func (d *Docs) Register(config *river.Config) {
	d.started = time.Now()
	if len(d.GitDocs) == 0 {
		return
	}
	river.AddWorker(config.Workers, docsWorker{docs: d})
	config.Queues[docsQueue] = river.QueueConfig{MaxWorkers: len(d.GitDocs)}
	for _, p := range d.GitDocs {
		config.PeriodicJobs = append(config.PeriodicJobs, river.NewPeriodicJob(river.PeriodicInterval(docsInterval),
			func() (river.JobArgs, *river.InsertOpts) { return docsArgs{p.key()}, nil }, &river.PeriodicJobOpts{RunOnStart: true}))
	}
}

// AfterChange implements jobs.Service.
func (d *Docs) AfterChange(collection string) (jobs []river.InsertManyParams) {
	for _, p := range d.GitDocs {
		if p.Collection == collection {
			jobs = append(jobs, river.InsertManyParams{Args: docsArgs{p.key()}})
		}
	}
	return jobs
}

// shown returns the name of the release that a page shows, or "" if there is none.
func (d *Docs) shown(ctx context.Context, p GitDoc) (string, *signing.Index, error) {
	x, err := d.Catalog.Index(ctx, p.Collection)
	if errors.Is(err, fault.NotFound) {
		return "", nil, nil
	}
	if err != nil {
		return "", nil, err
	}
	if latest, ok := x.Aliases[release.Latest]; ok {
		return latest, x, nil
	}
	// Yanking the only release leaves no latest. The page keeps that release, to say that it is yanked.
	last, err := d.Catalog.GitDocAttempt(ctx, p.key())
	return last.Release, x, err
}

func (d *Docs) refresh(ctx context.Context, p GitDoc) error {
	name, x, err := d.shown(ctx, p)
	if err != nil || name == "" {
		return err
	}
	r, err := d.Catalog.ReleaseIn(ctx, x, name)
	if err != nil {
		return err
	}
	gathered, err := d.Gather(ctx, r, x)
	if err != nil {
		return err
	}
	said, err := json.Marshal(gathered)
	if err != nil {
		return err
	}
	attempt := catalog.GitDocAttempt{Release: name, Sequence: x.Sequence, Fingerprint: digest.Of(said)}
	last, err := d.Catalog.GitDocAttempt(ctx, p.key())
	if err != nil {
		return err
	}
	if !d.isDue(last, attempt) {
		return nil
	}

	outcome, err := d.write(ctx, p, gathered)
	attempt.Time = time.Now()
	attempt.Outcome = strings.Join(append([]string{outcome.String()}, outcome.Warnings...), "; ")
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil // the daemon is stopping, and looks again when it starts
	}
	if err != nil {
		attempt.Failed = true
		attempt.Outcome = strings.ToValidUTF8(words.Line(err.Error()), "?")
		d.Log.Warn("page is stale", "repo", p.Repo, "error", err)
	} else if outcome.Commit != "" {
		d.Log.Info("page updated", "repo", p.Repo, "outcome", attempt.Outcome)
	}
	if gathered.Pending {
		attempt.Outcome += "; its figures are still being computed"
		attempt.Fingerprint = digest.Digest{} // so that the next job writes again
	}
	return d.Catalog.PutGitDocAttempt(context.WithoutCancel(ctx), p.key(), attempt)
}

// isDue reports whether the repository is worth reaching: there is something new
// to say, the daemon has restarted, or a failure is old enough to be tried again.
func (d *Docs) isDue(last, next catalog.GitDocAttempt) bool {
	if last.Fingerprint != next.Fingerprint || !last.Time.After(d.started) {
		return true
	}
	return last.Failed && time.Since(last.Time) >= docsRetry
}

func (d *Docs) write(ctx context.Context, p GitDoc, r *gitdoc.Release) (gitdoc.Outcome, error) {
	repo, err := gitrepo.Open(gitrepo.Options{Location: p.Repo, Branch: p.Branch, Cache: d.Cache})
	if err != nil {
		return gitdoc.Outcome{}, err
	}
	update := &gitdoc.Update{Release: r, Repo: repo, File: p.File}
	if repo.IsCheckout() {
		return update.Commit(ctx)
	}
	return update.Push(ctx)
}

// Status says how each page stands.
func (d *Docs) Status(ctx context.Context) ([]api.GitDoc, error) {
	states := make([]api.GitDoc, len(d.GitDocs))
	for i, p := range d.GitDocs {
		name, x, err := d.shown(ctx, p)
		if err != nil {
			return nil, err
		}
		last, err := d.Catalog.GitDocAttempt(ctx, p.key())
		if err != nil {
			return nil, err
		}
		state := api.GitDocWritten
		switch {
		case name == "":
			state = api.GitDocWaiting
		case last.Sequence != x.Sequence:
			state = api.GitDocPending
		case last.Failed:
			state = api.GitDocFailed
		}
		states[i] = api.GitDoc{
			Collection: p.Collection, Repo: p.Repo, Branch: p.Branch, File: p.File,
			State: state, Release: last.Release, Outcome: last.Outcome, Time: last.Time,
		}
	}
	return states, nil
}
