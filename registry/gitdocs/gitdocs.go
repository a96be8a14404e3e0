// Package gitdocs keeps pages in git repositories at their collections' latest releases.
package gitdocs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/render/gitdoc"
	"github.com/ingeotec/acervo/internal/storage/gitrepo"
)

// A job says only which page to look at, and reaches its repository only when
// there is something new to say. So jobs may be lost or repeated, and a chore queues them
// to find what changes with no new index, such as a mirror becoming whole.
const (
	docsQueue    = "docs"
	docsInterval = 15 * time.Second
	docsRetry    = time.Minute
	docsTimeout  = 30 * time.Minute
)

// A Target is a page to keep up to date: an entry under docs in the daemon's settings.
type Target struct {
	// Collection is the collection that the page describes. The default is `regional-spanish`.
	Collection string `yaml:"collection"`
	// Repo is the URL or folder of the git repository, and is required.
	Repo string `yaml:"repo"`
	// Branch is the branch to commit to. The default is the checkout's branch, or the remote's default one.
	Branch string `yaml:"branch"`
	// File is the page's path in the repository. The default is `README.md` or `index.md`, at the top or in `docs`.
	File string `yaml:"file"`
}

func (p Target) key() string {
	return strings.Join([]string{p.Collection, p.Repo, p.Branch, p.File}, " ")
}

// Complete checks the entries under docs, and fills in their defaults. Relative paths start at dir.
func Complete(targets []Target, dir string) (err error) {
	for i := range targets {
		p := &targets[i]
		p.Collection = cmp.Or(p.Collection, collection.Default)
		switch {
		case p.Repo == "":
			return errors.New("docs: each entry needs a repo")
		case gitrepo.Redact(p.Repo) != p.Repo:
			return fmt.Errorf("docs: take the credentials out of %s, and put the token in %s", gitrepo.Redact(p.Repo), gitrepo.TokenVariable)
		case !strings.Contains(p.Repo, ":") && !filepath.IsAbs(p.Repo):
			if p.Repo, err = filepath.Abs(filepath.Join(dir, p.Repo)); err != nil {
				return err
			}
		}
	}
	return nil
}

// A Service is a jobs.Service.
type Service struct {
	Targets []Target
	Catalog *catalog.Catalog
	// Gather collects what a page may say of a release.
	Gather func(context.Context, *catalog.Release, *signing.Index) (*gitdoc.Subject, error)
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
	service *Service
}

func (docsWorker) Timeout(*river.Job[docsArgs]) time.Duration { return docsTimeout }

func (w docsWorker) Work(ctx context.Context, job *river.Job[docsArgs]) error {
	i := slices.IndexFunc(w.service.Targets, func(p Target) bool { return p.key() == job.Args.GitDoc })
	if i < 0 {
		return nil // it has left the settings
	}
	err := w.service.Catalog.WithGitDoc(ctx, job.Args.GitDoc, func(ctx context.Context) error { return w.service.refresh(ctx, w.service.Targets[i]) })
	if errors.Is(err, catalog.ErrLeased) {
		return nil // another job is at it; the next round finds whatever it missed
	}
	return err
}

// Register implements jobs.Service.
func (s *Service) Register(config *river.Config) {
	s.started = time.Now()
	if len(s.Targets) == 0 {
		return
	}
	river.AddWorker(config.Workers, docsWorker{service: s})
	config.Queues[docsQueue] = river.QueueConfig{MaxWorkers: len(s.Targets)}
}

// Chores implements jobs.Service.
func (s *Service) Chores() (chores []jobs.Chore) {
	for _, p := range s.Targets {
		enqueue := func(ctx context.Context) error {
			return s.Catalog.Enqueue(ctx, river.InsertManyParams{Args: docsArgs{p.key()}})
		}
		chores = append(chores, jobs.Chore{Every: docsInterval, Do: enqueue, Warning: "cannot queue the update of a page"})
	}
	return chores
}

// AfterChange implements jobs.Service.
func (s *Service) AfterChange(collection string) (queued []river.InsertManyParams) {
	for _, p := range s.Targets {
		if p.Collection == collection {
			queued = append(queued, river.InsertManyParams{Args: docsArgs{p.key()}})
		}
	}
	return queued
}

// shown returns the name of the release that a page shows, or "" if there is none.
func (s *Service) shown(ctx context.Context, p Target) (string, *signing.Index, error) {
	x, err := s.Catalog.Index(ctx, p.Collection)
	if errors.Is(err, fault.NotFound) {
		return "", nil, nil
	}
	if err != nil {
		return "", nil, err
	}
	if x.Private {
		return "", nil, nil
	}
	if latest, ok := x.Aliases[release.Latest]; ok {
		return latest, x, nil
	}
	// Yanking the only release leaves no latest. The page keeps that release, to say that it is yanked.
	last, err := s.Catalog.GitDocAttempt(ctx, p.key())
	return last.Release, x, err
}

func (s *Service) refresh(ctx context.Context, p Target) error {
	name, x, err := s.shown(ctx, p)
	if err != nil || name == "" {
		return err
	}
	r, err := s.Catalog.ReleaseIn(ctx, x, name)
	if err != nil {
		return err
	}
	gathered, err := s.Gather(ctx, r, x)
	if err != nil {
		return err
	}
	said, err := json.Marshal(gathered)
	if err != nil {
		return err
	}
	attempt := catalog.GitDocAttempt{Release: name, Sequence: x.Sequence, Fingerprint: digest.Of(said)}
	last, err := s.Catalog.GitDocAttempt(ctx, p.key())
	if err != nil {
		return err
	}
	if !s.isDue(last, attempt) {
		return nil
	}

	outcome, err := s.write(ctx, p, gathered)
	attempt.Time = time.Now()
	attempt.Outcome = strings.Join(append([]string{outcome.String()}, outcome.Warnings...), "; ")
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil // the daemon is stopping, and looks again when it starts
	}
	if err != nil {
		attempt.Failed = true
		attempt.Outcome = strings.ToValidUTF8(words.Line(err.Error()), "?")
		s.Log.Warn("page is stale", "repo", p.Repo, "error", err)
	} else if outcome.Commit != "" {
		s.Log.Info("page updated", "repo", p.Repo, "outcome", attempt.Outcome)
	}
	if gathered.Pending {
		attempt.Outcome += "; its figures are still being computed"
		attempt.Fingerprint = digest.Digest{} // so that the next job writes again
	}
	return s.Catalog.PutGitDocAttempt(context.WithoutCancel(ctx), p.key(), attempt)
}

// isDue reports whether the repository is worth reaching: there is something new
// to say, the daemon has restarted, or a failure is old enough to be tried again.
func (s *Service) isDue(last, next catalog.GitDocAttempt) bool {
	if last.Fingerprint != next.Fingerprint || !last.Time.After(s.started) {
		return true
	}
	return last.Failed && time.Since(last.Time) >= docsRetry
}

func (s *Service) write(ctx context.Context, p Target, r *gitdoc.Subject) (gitdoc.Outcome, error) {
	repo, err := gitrepo.Open(gitrepo.Options{Location: p.Repo, Branch: p.Branch, Cache: s.Cache})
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
func (s *Service) Status(ctx context.Context) ([]api.GitDoc, error) {
	states := make([]api.GitDoc, len(s.Targets))
	for i, p := range s.Targets {
		name, x, err := s.shown(ctx, p)
		if err != nil {
			return nil, err
		}
		last, err := s.Catalog.GitDocAttempt(ctx, p.key())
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
