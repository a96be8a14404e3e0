package cli

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/render"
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
	// link returns where a reader finds a cell's files, or "" if nowhere.
	link(filling release.Filling) string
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

func (v folderView) link(filling release.Filling) string {
	first := filling.Files[0]
	name := filepath.ToSlash(first.Source)
	if len(filling.Files) > 1 {
		name = strings.TrimSuffix(name, v.Collection().PlaceOf(first.Cell, first.Path))
	}
	return (&url.URL{Path: cmp.Or(name, "./")}).String()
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

func (v releaseView) link(filling release.Filling) string {
	switch {
	case slices.ContainsFunc(filling.Files, v.Withdrawn):
		return ""
	case len(filling.Files) == 1:
		return v.Link(filling.Files[0])
	default:
		base := strings.TrimSuffix(v.URL, "/files/"+v.Manifest.Collection+"/"+v.Name)
		return render.ArtifactPage(render.ReleasePage(base, v.Manifest.Collection, v.Name), filling.Path)
	}
}

func (v releaseView) vectors() vectorComparer {
	return client.Comparisons{Release: v.Release, Waiting: v.app.sayComparing}
}

func (v releaseView) verdicts() verdictKeeper { return v.Release }
