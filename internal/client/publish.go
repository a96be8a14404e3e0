package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"runtime/debug"
	"slices"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/base/stamp"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Publication asks for a folder to become a release.
type Publication struct {
	draft.Request
	Dir        string // or "", to keep the files of From and add none
	Collection string
	// DefinitionFile, if set, defines the collection. The daemon must have the
	// same definition, or none of that name, and then it is registered.
	DefinitionFile string
	DryRun         bool

	Progress io.Writer // for progress bars
	Say      func(format string, args ...any)
}

// An Outcome is how a publication ended.
type Outcome string

// The outcomes.
const (
	Added     Outcome = "published"
	Proposed  Outcome = "proposed" // as a candidate
	Unchanged Outcome = "unchanged"
	Mended    Outcome = "mended" // the release existed, and the daemon had lost some of its bytes
	Tried     Outcome = "dry-run"
	Refused   Outcome = "refused"
)

// Published is what a publication did.
type Published struct {
	Release     string             `json:"release"`
	Outcome     Outcome            `json:"outcome"`
	Sent        int64              `json:"sent"`        // bytes; in a dry run, those that would be
	Transferred int64              `json:"transferred"` // the bytes that they took on the way, packed
	Artifacts   []release.Artifact `json:"artifacts"`
	Findings    []release.Finding  `json:"findings"`
	Missing     []collection.Cell  `json:"missing"`
	Ignored     []string           `json:"ignored"`
}

// Publish checks a folder and makes it a release, sending only the bytes that
// the daemon lacks. It may be repeated, and goes on from where it stopped.
// Beside an error, the result holds what was learned before it.
func (c *Client) Publish(ctx context.Context, publication Publication) (*Published, error) {
	r := &publishing{Publication: publication, client: c, result: Published{
		Release: publication.Release, Outcome: Refused,
		Artifacts: []release.Artifact{}, Findings: []release.Finding{}, Missing: []collection.Cell{},
	}}
	err := r.run(ctx)
	if refusal, ok := errors.AsType[*draft.Refusal](err); ok {
		// The daemon may have found what the command did not.
		noted := func(f release.Finding) bool { return slices.Contains(r.result.Findings, f) }
		others := slices.DeleteFunc(slices.Clone(refusal.Findings), noted)
		r.show(others)
		r.result.Findings = append(r.result.Findings, others...)
	}
	return &r.result, err
}

// publishing is a Publication under way.
type publishing struct {
	Publication
	client *Client
	result Published
}

func (r *publishing) run(ctx context.Context) error {
	folder, err := r.scan(ctx)
	if err != nil {
		return err
	}
	p, err := patiently(ctx, func() (*plan, error) { return r.client.newPlan(ctx, folder, r.Request) })
	if err != nil {
		return err
	}
	askedEarly, err := r.check(ctx, p)
	if err != nil {
		return err
	}
	if r.DryRun {
		return r.try(ctx, p)
	}

	display := progress.New(r.Progress)
	defer display.Close()
	first, err := p.send(ctx, display)
	if err != nil {
		return err
	}
	r.showWarnings(*first)
	r.result.Sent = askedEarly.totalWith(*first)
	r.result.Transferred = p.link.transferred.Load()
	switch {
	case !first.Exists && r.Candidate:
		r.result.Outcome = Proposed
	case !first.Exists:
		r.result.Outcome = Added
	case first.ID != "": // a draft for a release that exists brings back lost bytes
		r.result.Outcome = Mended
	default:
		r.result.Outcome = Unchanged
		r.result.Sent = 0 // if someone else made the release meanwhile, the early uploads were dropped
	}
	return nil
}

// check reads and judges the folder. Meanwhile, large files that pass start on
// their way, and it returns what the daemon asked for.
func (r *publishing) check(ctx context.Context, p *plan) (askedBytes, error) {
	display := progress.New(r.Progress)
	defer display.Close()
	early := newEarlyUploads(p, display)
	if !r.DryRun && p.Existing == nil {
		early.start(ctx)
	}
	err := inspect(ctx, p.folder, display)
	if err == nil {
		err = r.judge(ctx, p)
	}
	if err != nil {
		early.stop()
		return early.wait(), err
	}
	early.sendRest(ctx, p)
	return early.wait(), nil
}

// scan matches the folder's files to the cells of the daemon's definition.
func (r *publishing) scan(ctx context.Context) (*check.Folder, error) {
	definition, err := patiently(ctx, func() (*collection.Collection, error) { return r.definition(ctx) })
	if err != nil {
		return nil, err
	}
	var dirs []string
	if r.Dir != "" {
		dirs = append(dirs, r.Dir)
	}
	folder, err := release.Scan(definition, dirs...)
	if err != nil {
		return nil, err
	}
	r.result.Ignored = folder.Ignored
	if len(folder.Ignored) > 0 {
		r.Say("left out, as they fill no cell: %s", words.Some(folder.Ignored))
	}
	source := check.NewFolder(folder, r.client.Formats)
	source.Cache = stamp.NewCache[check.Inspection]("inspections")
	return source, nil
}

func (r *publishing) definition(ctx context.Context) (*collection.Collection, error) {
	theirs, err := r.client.Collection(ctx, r.Collection)
	unknown := errors.Is(err, fault.NotFound)
	if r.DefinitionFile == "" {
		return theirs, err
	}
	if err != nil && !unknown {
		return nil, err
	}
	ours, err := collection.Read(r.DefinitionFile, r.client.Formats.Names()...)
	if err != nil {
		return nil, err
	}
	if unknown && !r.DryRun {
		r.Say("adding the collection %s", ours.Name)
		return ours, r.client.AddCollection(ctx, ours)
	}
	oursJSON, _ := json.Marshal(ours)
	theirsJSON, _ := json.Marshal(theirs)
	if !bytes.Equal(oursJSON, theirsJSON) {
		return nil, fault.Invalid.Errorf("the daemon does not have this definition of %s; register it with `acervo collection add %s`", ours.Name, r.DefinitionFile)
	}
	return ours, nil
}

// judge returns an error if the inspected folder may not be published. A
// release that exists was judged when it was made, and is not judged again.
func (r *publishing) judge(ctx context.Context, p *plan) error {
	ruling, err := patiently(ctx, func() (check.Ruling, error) {
		if err := p.redraft(ctx, p.Request); err != nil || p.Existing != nil {
			return check.Ruling{}, err
		}
		return p.judge(ctx)
	})
	if err != nil {
		return err
	}
	if p.Existing != nil {
		if err := p.PartOfExisting(); err != nil {
			return err
		}
		r.result.Artifacts = p.Existing.Artifacts
		r.result.Missing = release.Missing(p.Collection, p.Existing.Artifacts)
		return nil
	}
	r.result.Artifacts = p.Artifacts
	r.result.Missing = release.Missing(p.Collection, p.Artifacts)
	r.result.Findings = append(r.result.Findings, ruling.Findings...)
	news := p.News(ruling.Findings)
	r.show(news)
	if repeated := len(ruling.Findings) - len(news); repeated > 0 {
		r.Say("not shown: %s that %s already has on the same files", words.Count(repeated, "warning"), p.Parent().Release)
	}
	for _, w := range ruling.Unused(r.Waivers) {
		r.Say("--waive %s:%s matches no error, and is not recorded", w.Rule, w.Path)
	}
	return draft.Refuse(ruling.Findings)
}

// try asks the daemon what would have to be sent.
func (r *publishing) try(ctx context.Context, p *plan) error {
	needs, err := patiently(ctx, func() (api.Draft, error) { return r.client.draft(ctx, r.Collection, p.Request, true) })
	if err != nil {
		return err
	}
	r.showWarnings(needs)
	r.result.Sent = needs.Bytes()
	r.result.Outcome = Tried
	if needs.Exists && len(needs.Needed) == 0 {
		r.result.Outcome = Unchanged
	}
	return nil
}

func (r *publishing) showWarnings(d api.Draft) {
	for _, warning := range d.Warnings {
		r.Say("warning: %s", warning)
	}
}

func (r *publishing) show(findings []release.Finding) {
	for _, f := range findings {
		r.Say("%s", f)
	}
}

// patiently repeats a step while the daemon, or its database, is away for a moment.
func patiently[T any](ctx context.Context, step func() (T, error)) (result T, err error) {
	err = fault.Retry(ctx, func() (err error) {
		result, err = step()
		return err
	}, backoff.WithMaxElapsedTime(patience), fault.ShortPauses())
	return result, err
}

// Inspect reads a folder's files behind a progress bar on w.
func Inspect(ctx context.Context, folder *check.Folder, w io.Writer) error {
	display := progress.New(w)
	defer display.Close()
	return inspect(ctx, folder, display)
}

func inspect(ctx context.Context, folder *check.Folder, display *progress.Display) error {
	allowMemoryFor(len(folder.Artifacts()))
	bar := display.Bar("checking", release.TotalSize(folder.Artifacts()))
	defer bar.Done()
	return folder.InspectAll(ctx, bar)
}

// allowMemoryFor raises the command's soft limit, if it has one, by what is kept
// of each file. Without that, the collector would run all the time in a folder of very many.
func allowMemoryFor(files int) {
	const perFile = 1 << 10
	if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64 {
		debug.SetMemoryLimit(limit + int64(files)*perFile)
	}
}
