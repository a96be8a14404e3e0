package client

import (
	"context"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/release"
)

// A plan takes a folder to a release in three steps, of rising cost: newPlan
// looks at names, judge at inspected files, and send moves bytes.
type plan struct {
	*draft.Draft
	client   *Client
	link     *uplink
	folder   *check.Folder
	names    []release.Finding
	releases map[string]*Release // those that the draft asked for, by any name
}

// newPlan refuses a folder at once if its files' names show that it cannot be published.
func (c *Client) newPlan(ctx context.Context, folder *check.Folder, request draft.Request) (*plan, error) {
	p := &plan{client: c, link: newUplink(c), folder: folder, releases: map[string]*Release{}}
	// A release needs no file of its own if it only drops some of another's, or was given no folder.
	onlyInherits := request.From != "" && (len(request.Drop) > 0 || len(folder.Paths) == 0)
	if len(folder.Artifacts()) > 0 || !onlyInherits {
		p.names = check.Names(folder.Folder)
	}
	if err := draft.Refuse(check.Waive(p.names, request.Waivers).Findings); err != nil {
		return nil, err
	}
	if err := p.redraft(ctx, request); err != nil {
		return nil, err
	}
	if p.Existing != nil {
		return p, nil
	}
	return p, p.Coverage()
}

// redraft makes the draft from the folder's artifacts, which have digests once they are inspected.
func (p *plan) redraft(ctx context.Context, request draft.Request) error {
	request.Files = []draft.File{}
	for _, a := range p.folder.Artifacts() {
		request.Files = append(request.Files, draft.File{Path: a.Path, Ref: a.Ref, Origin: a.Origin})
	}
	d, err := draft.New(p.folder.Collection(), request, func(name string) (*release.Manifest, error) {
		if p.releases[name] == nil {
			found, err := p.client.Release(ctx, p.folder.Collection().Name, name)
			if err != nil {
				return nil, err
			}
			if found.Candidate { // the daemon says what becomes of a draft of that name
				return nil, fault.NotFound.Errorf("%s is a candidate, and not yet a release; `acervo approve %[1]s` publishes it", name)
			}
			p.releases[name], p.releases[found.Name] = found, found
		}
		return p.releases[name].Manifest, nil
	})
	if err != nil {
		return err
	}
	p.Draft = d
	return nil
}

// judge checks the release as the daemon will. The draft then has the waivers
// that were needed, each with one file's path.
func (p *plan) judge(ctx context.Context) (check.Ruling, error) {
	var parent check.Source
	if p.Parent() != nil {
		parent = p.releases[p.Parent().Release]
	}
	ruling, err := p.Judge(ctx, parts{p}, parent, p.names...)
	if err != nil {
		return check.Ruling{}, err
	}
	p.Waivers = ruling.Waivers
	return ruling, nil
}

// parts reads a draft's artifacts from where each comes: the folder, or the
// release that it is made from.
type parts struct{ *plan }

func (p parts) locate(a release.Artifact) (check.Source, release.Artifact, error) {
	if local, ok := release.Find(p.folder.Artifacts(), a.Path); ok {
		return p.folder, local, nil
	}
	from := p.releases[p.From]
	if inherited, ok := release.Find(from.Artifacts(), p.PathInFrom(a)); ok {
		return from, inherited, nil
	}
	if w, ok := from.Withdrawals.Find(a.Digest); ok {
		return nil, a, draft.Withdrawn(a.Path, w)
	}
	return nil, a, fault.Gone.Errorf("%s cannot be read from %s; put the file in the folder", a.Path, p.From)
}

func (p parts) Formats() check.Formats { return p.folder.Formats() }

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

// Inspections implements check.Batcher, for the artifacts that come from the daemon.
func (p parts) Inspections(ctx context.Context, artifacts []release.Artifact) ([]check.Inspection, error) {
	var inherited []release.Artifact
	var positions []int
	for i, a := range artifacts {
		source, a, err := p.locate(a)
		if err != nil {
			return nil, err
		}
		if source != p.folder {
			inherited, positions = append(inherited, a), append(positions, i)
		}
	}
	if len(inherited) == 0 {
		return nil, nil
	}
	cached, err := p.releases[p.From].cachedInspections(ctx, inherited)
	if err != nil {
		return nil, err
	}
	inspections := make([]check.Inspection, len(artifacts))
	for i, position := range positions {
		inspections[position] = cached[i]
	}
	return inspections, nil
}
