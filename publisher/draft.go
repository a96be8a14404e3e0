package publisher

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/batch"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// Mirrors are the places that a release goes on to.
type Mirrors interface {
	// Admit refuses a release that one of them cannot take, or warns of one that it may not.
	Admit(c *collection.Collection, artifacts []release.Artifact) (warnings []string, _ error)
}

// Draft starts a release, and says which of its files must be sent. If the
// release exists, those are the files that the store has lost. A dry run opens no draft.
func (p *Publisher) Draft(ctx context.Context, collection string, r draft.Request, mirrors Mirrors, dryRun bool) (api.Draft, error) {
	d, err := plan(ctx, p.Catalog, collection, r)
	if err != nil {
		return api.Draft{}, err
	}
	if d.Existing != nil {
		return p.startMending(ctx, d, dryRun)
	}
	same, err := sameCandidate(ctx, p.Catalog, d)
	if err != nil {
		return api.Draft{}, err
	}
	if same != nil {
		reply, err := p.try(ctx, d.Artifacts)
		if err == nil && len(reply.Needed) > 0 && !dryRun { // the store has lost some of it
			reply, err = p.open(ctx, collection, d.Request, d.Artifacts)
		}
		reply.Exists = true
		return reply, err
	}
	warnings, err := mirrors.Admit(d.Collection, d.Artifacts)
	if err != nil {
		return api.Draft{}, err
	}
	var reply api.Draft
	if dryRun {
		reply, err = p.try(ctx, d.Artifacts)
	} else {
		reply, err = p.open(ctx, collection, d.Request, d.Artifacts)
	}
	reply.Warnings = warnings
	return reply, err
}

// try says what a draft of these artifacts would need.
func (p *Publisher) try(ctx context.Context, artifacts []release.Artifact) (api.Draft, error) {
	if _, err := p.losses(ctx, artifacts); err != nil {
		return api.Draft{}, err
	}
	return p.needs(ctx, "", artifacts)
}

// open records a draft of these artifacts.
func (p *Publisher) open(ctx context.Context, collection string, r draft.Request, artifacts []release.Artifact) (api.Draft, error) {
	id, err := p.addDraft(ctx, collection, r)
	if err != nil {
		return api.Draft{}, err
	}
	if err := p.Catalog.Reserve(ctx, id, digestsOf(artifacts)); err != nil {
		return api.Draft{}, err
	}
	lost, err := p.losses(ctx, artifacts)
	if err != nil {
		return api.Draft{}, err
	}
	if len(lost) > 0 {
		if err := p.rewriteOwnFiles(ctx, id, collection); err != nil {
			return api.Draft{}, err
		}
	}
	return p.needs(ctx, id, artifacts)
}

// A storedDraft is a draft as the catalog has it. It is shared, and must not be changed.
type storedDraft struct {
	Collection string
	draft.Request
}

// file finds one of the draft's files by its path.
func (d *storedDraft) file(path string) (draft.File, bool) {
	i, ok := slices.BinarySearchFunc(d.Files, path, func(f draft.File, path string) int { return strings.Compare(f.Path, path) })
	if !ok {
		return draft.File{}, false
	}
	return d.Files[i], true
}

func (p *Publisher) addDraft(ctx context.Context, collection string, r draft.Request) (id string, _ error) {
	request, err := json.Marshal(r)
	if err != nil {
		return "", err
	}
	id, err = p.Catalog.AddDraft(ctx, catalog.Draft{Collection: collection, Release: r.Release, Request: request})
	if err != nil {
		return "", err
	}
	p.rememberDraft(id, collection, r) // or each of the first uploads would decode it
	return id, nil
}

func (p *Publisher) rememberDraft(id, collection string, r draft.Request) *storedDraft {
	r.Files = slices.Clone(r.Files)
	slices.SortFunc(r.Files, func(a, b draft.File) int { return strings.Compare(a.Path, b.Path) })
	d := &storedDraft{collection, r}
	p.drafts.Add(id, d)
	return d
}

// DraftRequest returns a draft's collection, and what it was opened for. The request must not be changed.
func (p *Publisher) DraftRequest(ctx context.Context, id string) (collection string, _ *draft.Request, _ error) {
	d, err := p.findDraft(ctx, p.Catalog, id)
	if err != nil {
		return "", nil, err
	}
	return d.Collection, &d.Request, nil
}

// findDraft also tells gc that the draft is in use.
func (p *Publisher) findDraft(ctx context.Context, c *catalog.Catalog, id string) (*storedDraft, error) {
	if err := c.TouchDraft(ctx, id); err != nil {
		return nil, err
	}
	if d, ok := p.drafts.Get(id); ok {
		return d, nil
	}
	row, err := c.Draft(ctx, id)
	if err != nil {
		return nil, err
	}
	var request draft.Request
	if err := json.Unmarshal(row.Request, &request); err != nil {
		return nil, err
	}
	return p.rememberDraft(id, row.Collection, request), nil
}

func (p *Publisher) needs(ctx context.Context, id string, artifacts []release.Artifact) (api.Draft, error) {
	reply := api.Draft{ID: id, Needed: []api.Upload{}}
	absent, err := unstored(ctx, p.Catalog, artifacts)
	if err != nil {
		return reply, err
	}
	for _, a := range absent {
		upload := api.Upload{Path: a.Path, Ref: a.Ref}
		// To send a small file again costs less than to ask how much of it came.
		if a.Size > batch.Small {
			received, err := p.resumeAt(ctx, a.Digest)
			if err != nil {
				return reply, err
			}
			upload.Offset = min(received, a.Size)
		}
		reply.Needed = append(reply.Needed, upload)
	}
	return reply, nil
}

// resumeAt returns the offset from which the caller is to send some bytes.
func (p *Publisher) resumeAt(ctx context.Context, d digest.Digest) (int64, error) {
	offset, err := p.Store.Received(ctx, d)
	if err != nil || offset == 0 {
		return 0, err
	}
	if may, err := p.Catalog.MayResume(ctx, d); !may {
		return 0, err
	}
	return offset, nil
}

// unstored lists the artifacts whose bytes are not stored, each digest once.
func unstored(ctx context.Context, c *catalog.Catalog, artifacts []release.Artifact) (absent []release.Artifact, err error) {
	stored, err := c.Stored(ctx, digestsOf(artifacts))
	if err != nil {
		return nil, err
	}
	for _, a := range artifacts {
		if !stored[a.Ref] {
			absent = append(absent, a)
			stored[a.Ref] = true
		}
	}
	return absent, nil
}

// plan sets a request against the catalog as it is. A release that has the
// name already must have all the request's files, and is the draft's Existing.
func plan(ctx context.Context, c *catalog.Catalog, collection string, r draft.Request) (*draft.Draft, error) {
	definition, err := c.Collection(ctx, collection)
	if err != nil {
		return nil, err
	}
	x, err := c.Index(ctx, collection)
	if errors.Is(err, fault.NotFound) {
		x, err = &signing.Index{Index: &release.Index{Collection: collection}}, nil
	}
	if err != nil {
		return nil, err
	}
	d, err := draft.New(definition, r, func(name string) (*release.Manifest, error) {
		found, err := c.ReleaseIn(ctx, x, name)
		if err != nil {
			return nil, err
		}
		return found.Manifest, nil
	})
	if err != nil {
		return nil, err
	}
	if d.Existing != nil {
		return d, d.PartOfExisting()
	}
	if err := nameIsFree(x, r.Release); err != nil {
		return nil, err
	}
	if err := d.Unmoved(); err != nil {
		return nil, err
	}
	if err := d.Coverage(); err != nil {
		return nil, err
	}
	// Bytes that the caller has only named are refused when they arrive, or the refusal would tell of them.
	foreign, err := c.Foreign(ctx, digestsOf(d.Artifacts))
	if err != nil {
		return nil, err
	}
	known := slices.DeleteFunc(slices.Clone(d.Artifacts), func(a release.Artifact) bool { return foreign[a.Digest] })
	return d, refuseWithdrawn(ctx, c, known...)
}

// nameIsFree ignores letter case, as the file systems of some mirrors do.
func nameIsFree(x *signing.Index, name string) error {
	for _, entry := range x.Releases {
		if strings.EqualFold(entry.Name, name) {
			return fault.Conflict.Errorf("there is a release named %s; choose another name", entry.Name)
		}
	}
	for alias := range x.Aliases {
		if strings.EqualFold(alias, name) {
			return fault.Conflict.Errorf("there is an alias named %s; choose another name", alias)
		}
	}
	return nil
}

func refuseWithdrawn(ctx context.Context, c *catalog.Catalog, artifacts ...release.Artifact) error {
	withdrawals, err := c.WithdrawalsOf(ctx, digestsOf(artifacts))
	for _, a := range artifacts {
		if w, ok := withdrawals.Find(a.Digest); ok {
			return draft.Withdrawn(a.Path, w)
		}
	}
	return err
}

func digestsOf(artifacts []release.Artifact) (digests []digest.Digest) {
	for _, a := range artifacts {
		digests = append(digests, a.Digest)
	}
	return digests
}
