// Package importer takes over a page that people have kept by hand: it
// downloads the files that the page links into a folder that is ready to
// publish, and turns its corpus table into corpus.json.
package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render/gitdoc"
)

const (
	maxPageSize = 16 << 20
	// workDir holds unfinished downloads. It is hidden, so no scan of the folder meets them.
	workDir = ".acervo-import"
)

// An Import is one run over a page.
type Import struct {
	Collection *collection.Collection
	Formats    check.Formats
	Page       string // a file or a URL
	To         string
	Rewrites   []Rewrite
	DryRun     bool // look at the start of each file, and write nothing
	Display    *progress.Display
}

// A Report says what became of each link that fills a cell.
type Report struct {
	OK      bool              `json:"ok"`
	Files   []*File           `json:"files"`   // by path
	Missing []collection.Cell `json:"missing"` // required cells with no link, or a failed one
	Ignored int               `json:"ignored"` // links that fill no cell
	Corpus  int               `json:"corpus"`  // regions for which the page declares figures
	Notes   []string          `json:"notes"`
}

// A File is what a link leads to.
type File struct {
	Path string `json:"path"`
	collection.Cell
	URL     string `json:"url"` // as the page gives it
	State   State  `json:"state"`
	Size    int64  `json:"size,omitempty"`
	Problem string `json:"problem,omitempty"`

	from *url.URL // after rewriting
}

// A State is what became of a link.
type State string

// The states.
const (
	Downloaded State = "downloaded"
	Kept       State = "kept"  // it was in the folder, and is never overwritten
	Alive      State = "alive" // in a dry run
	Failed     State = "failed"
)

// Run does the import. A link that fails is in the report; the error is for
// what stops all of them, such as a full disk. Running it again resumes it.
func (im *Import) Run(ctx context.Context) (*Report, error) {
	text, base, err := im.readPage(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", public(im.Page), err)
	}
	contents, err := gitdoc.Read(text)
	if err != nil {
		return nil, fault.Invalid.Errorf("%s: %w", public(im.Page), err)
	}
	report := im.plan(contents.Links, base)
	if len(report.Files) == 0 {
		return nil, fault.Rejected.Errorf("%s: none of its %d links fills a cell of %s; check the page and --collection",
			public(im.Page), len(contents.Links), im.Collection.Name)
	}
	if !im.DryRun {
		unlock, err := im.lock()
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	if err := im.declare(contents.Tables, base, report); err != nil {
		return nil, err
	}
	if err := im.fetchAll(ctx, report.Files); err != nil {
		return nil, err
	}

	var filled []release.Artifact
	for _, f := range report.Files {
		if f.State != Failed {
			filled = append(filled, release.Artifact{Cell: f.Cell})
		}
	}
	report.OK, report.Missing = len(filled) == len(report.Files), release.Missing(im.Collection, filled)
	return report, nil
}

// readPage returns the page's text, and what its relative links start from.
func (im *Import) readPage(ctx context.Context) ([]byte, *url.URL, error) {
	var body io.ReadCloser
	base, err := url.Parse(im.Page)
	if err == nil && isWeb(base) {
		var reply *http.Response
		if reply, err = hostOf(base).get(ctx, base, http.Header{}); err != nil {
			return nil, nil, fault.Unavailable.Errorf("%w", err)
		}
		defer reply.Body.Close()
		page, err := contentOf(reply, base.Path)
		if err != nil {
			return nil, nil, fault.Unavailable.Errorf("%w", err)
		}
		body, base = io.NopCloser(page), reply.Request.URL
	} else {
		if body, err = os.Open(im.Page); err != nil {
			return nil, nil, fault.Invalid.Errorf("%w", errors.Unwrap(err))
		}
		if base, err = fileURL(im.Page); err != nil {
			return nil, nil, errors.Join(err, body.Close())
		}
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(table.Text(body), maxPageSize+1))
	if len(text) > maxPageSize {
		err = fault.TooLarge.Errorf("it is over %d MiB, the limit for a page", maxPageSize>>20)
	}
	return text, base, err
}

// plan matches links to cells by their file names.
func (im *Import) plan(links []string, base *url.URL) *Report {
	report := &Report{Notes: []string{}}
	taken, used := map[collection.Cell]*File{}, map[Rewrite]bool{}
	for _, link := range links {
		given, err := url.Parse(link)
		if err != nil {
			if _, _, ok := im.Collection.Match(path.Base(link)); ok {
				report.notef("%.200q is not a well-formed URL, and was passed over", link)
			}
			report.Ignored++
			continue
		}
		given.Fragment = ""
		target := base.ResolveReference(given)
		cell, releasePath, ok := im.Collection.Match(path.Base(target.Path))
		if !ok {
			report.Ignored++
			continue
		}
		f := &File{Path: releasePath, Cell: cell, URL: public(target.String())}
		if target.Scheme == "file" {
			f.URL = given.String() // where the page lies on this machine is nobody's business
		}
		if first := taken[cell]; first != nil {
			if first.URL != f.URL {
				report.notef("%s was passed over, since %s fills the same cell", f.URL, first.URL)
			}
			continue
		}
		// Only a page that is itself a file may lead to one.
		if rewrite, moved := apply(im.Rewrites, target); moved != nil {
			f.from, used[rewrite] = moved, true
		} else if isWeb(target) || !given.IsAbs() && given.Host == "" {
			f.from = target
		} else {
			f.State, f.Problem = Failed, "only HTTP and HTTPS are fetched; map it with --rewrite"
		}
		taken[cell], report.Files = f, append(report.Files, f)
	}
	for _, rewrite := range im.Rewrites {
		if !used[rewrite] {
			report.notef("--rewrite %s matches no link that fills a cell", rewrite.old)
		}
	}
	slices.SortFunc(report.Files, func(a, b *File) int { return cmp.Compare(a.Path, b.Path) })
	return report
}

func (r *Report) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (im *Import) lock() (unlock func(), err error) {
	work := filepath.Join(im.To, workDir)
	if err := durable.MkdirAll(work); err != nil {
		return nil, fault.Invalid.Errorf("%w", err)
	}
	lock := flock.New(im.To, flock.SetFlag(os.O_RDONLY))
	// Windows cannot lock a folder, which is no reason to stop.
	if locked, err := lock.TryLock(); !locked && err == nil {
		return nil, fault.Busy.Errorf("another import is writing to %s; wait for it", im.To)
	}
	return func() {
		_ = os.Remove(work) // unless it holds something to resume
		_ = lock.Unlock()
	}, nil
}

// fetchAll gives each host its own workers, so that a slow one holds up no other.
func (im *Import) fetchAll(ctx context.Context, files []*File) error {
	queues, hosts := map[string]chan *File{}, map[string]*host{}
	for _, f := range files {
		if f.State == Failed {
			continue
		}
		if queues[f.from.Host] == nil {
			queues[f.from.Host], hosts[f.from.Host] = make(chan *File, len(files)), hostOf(f.from)
		}
		queues[f.from.Host] <- f
	}
	group, ctx := errgroup.WithContext(ctx)
	for name, queue := range queues {
		close(queue)
		for range connectionsPerHost {
			group.Go(func() error {
				for f := range queue {
					if err := im.fetch(ctx, hosts[name], f); err != nil {
						return err
					}
				}
				return nil
			})
		}
	}
	return group.Wait()
}

// declare writes the page's corpus figures, unless the folder or the page has a file of them.
func (im *Import) declare(tables [][][]string, base *url.URL, report *Report) error {
	i := slices.IndexFunc(im.Collection.Kinds, func(k collection.Kind) bool { return k.Format == corpusstats.Name })
	if i < 0 {
		return nil
	}
	kind := im.Collection.Kinds[i]
	if slices.ContainsFunc(report.Files, func(f *File) bool { return f.Kind == kind.Name }) {
		return nil
	}
	stats := declared(im.Collection, tables, report)
	if report.Corpus = len(stats.Regions); report.Corpus == 0 || im.DryRun {
		return nil
	}
	if stats.Origin = provenance(im.Page); !isWeb(base) {
		stats.Origin = filepath.Base(im.Page)
	}
	var data bytes.Buffer
	if err := stats.Write(&data); err != nil {
		return err
	}
	name := filepath.Join(im.To, kind.Forms()[0].Path)
	old, err := os.ReadFile(name)
	if err != nil {
		return durable.WriteFile(name, data.Bytes(), 0o666)
	}
	if !bytes.Equal(old, data.Bytes()) {
		report.notef("%s differs from the page's table, and was kept; delete it to have the page's figures", name)
	}
	return nil
}
