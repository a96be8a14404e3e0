package client

import (
	"context"
	"path"
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
)

// A Publication takes a folder to a release in three steps, of rising cost:
// Plan looks at names, Judge at inspected files, and Send moves bytes.
type Publication struct {
	*draft.Draft
	client   *Client
	folder   *check.Folder
	names    []release.Finding
	releases map[string]*Release // those that the draft asked for, by any name
}

// Plan starts a publication of a folder's files, and refuses it at once if
// their names show that it cannot succeed.
func (c *Client) Plan(ctx context.Context, folder *check.Folder, request draft.Request) (*Publication, error) {
	p := &Publication{client: c, folder: folder, releases: map[string]*Release{}}
	// A release that only drops files from another needs none of its own.
	if len(folder.Artifacts()) > 0 || request.From == "" || len(request.Drop) == 0 {
		p.names = check.Names(folder.Folder)
	}
	if err := (draft.Verdict{Findings: p.names, Waivers: request.Waivers}).Err(); err != nil {
		return nil, err
	}
	if err := p.redraft(ctx, request); err != nil {
		return nil, err
	}
	if p.Existing == nil {
		return p, p.Coverage()
	}
	return p, nil
}

func (p *Publication) redraft(ctx context.Context, request draft.Request) (err error) {
	request.Files = []draft.File{}
	for _, a := range p.folder.Artifacts() {
		request.Files = append(request.Files, draft.File{Path: a.Path, Ref: a.Ref, Origin: a.Origin})
	}
	p.Draft, err = draft.New(p.folder.Collection(), request, func(name string) (*release.Manifest, error) {
		if p.releases[name] == nil {
			found, err := p.client.Release(ctx, p.folder.Collection().Name, name)
			if err != nil {
				return nil, err
			}
			p.releases[name], p.releases[found.Name] = found, found
		}
		return p.releases[name].Manifest, nil
	})
	return err
}

// Judge checks the release as the daemon will, once the folder is inspected.
// It also asks the daemon what would have to be sent.
func (p *Publication) Judge(ctx context.Context) (v draft.Verdict, needed api.Draft, err error) {
	if err := p.redraft(ctx, p.Request); err != nil {
		return v, needed, err
	}
	if needed, err = p.client.draft(ctx, p.Collection.Name, p.Request, true); err != nil || needed.Exists {
		return v, needed, err
	}
	if v, err = p.Draft.Judge(ctx, parts{p}); err != nil {
		return v, needed, err
	}
	v.Findings = append(v.Findings, p.names...)
	// A waiver of nothing would stand in the manifest as if there had been an error.
	p.Waivers = slices.DeleteFunc(slices.Clone(p.Waivers), func(w release.Waiver) bool {
		return !slices.ContainsFunc(release.Errors(v.Findings), w.Covers)
	})
	return v, needed, nil
}

// parts reads a draft's artifacts from where each comes: the folder, or the
// release that it is made from.
type parts struct{ *Publication }

func (p parts) locate(a release.Artifact) (check.Source, release.Artifact, error) {
	if local, ok := release.Find(p.folder.Artifacts(), a.Path); ok {
		return p.folder, local, nil
	}
	from := p.releases[p.From]
	for _, inherited := range from.Artifacts() {
		if path.Base(inherited.Path) == path.Base(a.Path) || inherited.Cell == a.Cell {
			return from, inherited, nil
		}
	}
	return nil, a, fault.Gone.Errorf("%s cannot be read from %s; put the file in the folder", a.Path, p.From)
}

func (p parts) Open(ctx context.Context, a release.Artifact) (release.File, error) {
	source, a, err := p.locate(a)
	if err != nil {
		return nil, err
	}
	return source.Open(ctx, a)
}

func (p parts) Inspection(ctx context.Context, a release.Artifact) (check.Inspection, error) {
	source, a, err := p.locate(a)
	if err != nil {
		return check.Inspection{}, err
	}
	return source.Inspection(ctx, a)
}
