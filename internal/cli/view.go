package cli

import (
	"context"
	"net/url"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/research/compare"
)

// A view is what a SOURCE argument names: a folder, or a release on the daemon.
// Whatever a command does differently for the two is one of its methods.
type view interface {
	check.Source
	// releaseName is "" for a folder.
	releaseName() string
	// inspect gives every artifact its digest and facts.
	inspect(ctx context.Context) error
	// list includes the artifacts that are withdrawn, which Artifacts leaves out.
	list() listing
	// link returns where a reader finds an artifact, or "" if nowhere.
	link(a release.Artifact) string
	// vectors returns what compares the regions' models: this process, or the daemon.
	vectors() vectorComparer
	// verdicts returns where the verdicts of `reproduce` are kept, or nil if nowhere.
	verdicts() verdictKeeper
}

type verdictKeeper interface {
	Verdicts(context.Context) ([]verdict.Recorded, error)
	Record(context.Context, verdict.Record) error
}

type folderView struct {
	*check.Folder
	app *app
}

func (folderView) releaseName() string { return "" }

func (v folderView) inspect(ctx context.Context) error { return v.app.inspectAll(ctx, v.Folder) }

func (v folderView) list() listing {
	return listing{Artifacts: append([]release.Artifact{}, v.Artifacts()...)}
}

func (folderView) link(a release.Artifact) string {
	return (&url.URL{Path: filepath.ToSlash(a.Source)}).String()
}

func (v folderView) vectors() vectorComparer {
	return compare.Folder{Source: v.Folder, Progress: v.app.stderr}
}

func (folderView) verdicts() verdictKeeper { return nil }

type releaseView struct {
	*client.Release
	app *app
}

func (v releaseView) releaseName() string { return v.Name }

func (releaseView) inspect(context.Context) error { return nil } // the manifest has them

func (v releaseView) list() listing {
	list := listing{Release: v.Name, Artifacts: v.Manifest.Artifacts}
	for _, artifact := range list.Artifacts {
		if v.Withdrawn(artifact) {
			list.Withdrawn = append(list.Withdrawn, artifact.Path)
		}
	}
	return list
}

func (v releaseView) link(a release.Artifact) string { return v.Link(a) }

func (v releaseView) vectors() vectorComparer {
	return client.Comparisons{Release: v.Release, Waiting: v.app.sayComparing}
}

func (v releaseView) verdicts() verdictKeeper { return v.Release }
