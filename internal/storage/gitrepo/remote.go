package gitrepo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	httptransport "github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/base/words"
)

// maxAttempts bounds the races with other writers that one push will run.
const maxAttempts = 8

var web = httptransport.Guarded(httptransport.StallLimit)

// A remote is one branch of a repository that is reached by git's protocol.
type remote struct {
	branch plumbing.ReferenceName // empty until the remote has named its HEAD

	// From the checkout, if there is one.
	checkout *checkout
	name     string
	config   *config.Config
	head     plumbing.Hash

	git       userGit
	loginURL  string // what git is asked for a login to; empty if a password was given
	label     string // the location, fit for messages
	endpoint  *transport.Endpoint
	transport transport.Transport
	auth      transport.AuthMethod
	cache     *filesystem.Storage
	objects   objects // the cache's, then the checkout's
}

func (r *remote) open(ctx context.Context, location, cacheDir string) (err error) {
	r.label = Redact(location)
	if r.endpoint, err = parseEndpoint(location); err != nil {
		return err
	}
	if r.isHTTP() {
		r.transport = githttp.NewClient(&http.Client{Transport: web})
	} else if r.transport, err = client.NewClient(r.endpoint); err != nil {
		return fault.Invalid.Errorf("%s: %w", r.label, err)
	}
	if err := r.findCredentials(ctx); err != nil {
		return err
	}
	dir := filepath.Join(cacheDir, digest.Of([]byte(r.endpoint.String())).Short())
	r.cache = filesystem.NewStorage(osfs.New(dir), cache.NewObjectLRU(16*cache.MiByte))
	r.objects = objects{r.cache}
	if r.checkout != nil {
		r.objects = append(r.objects, r.checkout.store)
	}
	return nil
}

// propose makes the edit on top of the branch's tip.
func (r *remote) propose(ctx context.Context, edit Edit) (p *proposal, err error) {
	// The first fetch leaves out what the cache and the checkout should have. If
	// some of that is missing after all, the second leaves out nothing.
	for _, afresh := range []bool{false, true} {
		var tip plumbing.Hash
		if tip, err = r.fetch(ctx, afresh); err != nil {
			return nil, r.explain(err)
		}
		var base *snapshot
		if base, err = r.objects.at(tip); err == nil {
			p, err = base.propose(edit, author(r.config))
		}
		if !errors.Is(err, plumbing.ErrObjectNotFound) {
			return p, err
		}
	}
	return nil, fault.Invalid.Errorf("%w; a page must be text of at most %d MiB", err, maxFileSize>>20)
}

func (r *remote) update(ctx context.Context, topic string, edit Edit) (*proposal, Result, error) {
	for range maxAttempts {
		p, err := r.propose(ctx, edit)
		if err != nil || p.commit.IsZero() {
			return p, Result{}, err
		}
		if err := r.adoptHead(p); err != nil {
			return nil, Result{}, err
		}
		result := Result{Commit: p.commit.String(), Branch: r.branch.Short(), Pushed: true}
		_, err = r.push(ctx, p, r.branch, p.base.commit.Hash)
		if refused, ok := errors.AsType[refusal](err); ok {
			// Servers refuse a lost race and a protected branch alike, so look whether the branch moved.
			if tip, fetchErr := r.fetch(ctx, false); fetchErr != nil || tip != p.base.commit.Hash {
				continue
			}
			result.Refusal = string(refused)
			err = r.pushAside(ctx, p, topic, &result)
		} else if err == nil {
			err = errors.Join(p.save(r.cache), r.remember(p.commit))
		}
		if !errors.Is(err, errMoved) {
			return p, result, r.explain(err)
		}
	}
	return nil, Result{}, fault.Busy.Errorf("%s: %s moved %d times while the page was written; try again", r.label, r.branch.Short(), maxAttempts)
}

// adoptHead has the proposal send the checkout's own commit, if that is the very
// same change, so that a commit followed by a push does not make two.
func (r *remote) adoptHead(p *proposal) error {
	head, err := r.objects.at(r.head)
	if err != nil || head.commit.TreeHash != p.tree || !slices.Equal(head.commit.ParentHashes, []plumbing.Hash{p.base.commit.Hash}) {
		return nil
	}
	encoded, err := r.objects.get(plumbing.CommitObject, r.head)
	if err != nil {
		return err
	}
	delete(p.store.Objects, p.commit)
	p.commit, err = p.store.SetEncodedObject(encoded)
	return err
}

// pushAside pushes to a branch that is named for the proposal's files, so that
// the same change is offered once however often it is made.
func (r *remote) pushAside(ctx context.Context, p *proposal, topic string, result *Result) error {
	files := digest.NewHasher()
	for _, path := range p.changed {
		fmt.Fprintln(files, path, blobHash(p.Files[path]))
	}
	aside := plumbing.NewBranchReferenceName(topic + "-" + files.Ref().Digest.Short())
	result.Branch = aside.Short()
	found, err := r.push(ctx, p, aside, plumbing.ZeroHash)
	if errors.Is(err, errMoved) {
		result.Commit = found.String()
		return nil
	}
	return err
}

var errMoved = errors.New("the branch has moved")

// A refusal is a remote's reason for not moving a branch.
type refusal string

func (r refusal) Error() string { return "the push was refused: " + string(r) }

// push moves a branch from one commit to the proposal's. It returns the commit
// at which it found the branch, with errMoved if that is another.
func (r *remote) push(ctx context.Context, p *proposal, branch plumbing.ReferenceName, from plumbing.Hash) (plumbing.Hash, error) {
	session, err := r.transport.NewReceivePackSession(r.endpoint, r.auth)
	if err != nil {
		return from, err
	}
	defer session.Close()
	advertised, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return from, err
	}
	if found := advertised.References[branch.String()]; found != from {
		return found, errMoved
	}

	var pack, said bytes.Buffer
	if _, err := packfile.NewEncoder(&pack, p.store, false).Encode(slices.Collect(maps.Keys(p.store.Objects)), 0); err != nil {
		return from, err
	}
	request := packp.NewReferenceUpdateRequestFromCapabilities(advertised.Capabilities)
	request.Commands = []*packp.Command{{Name: branch, Old: from, New: p.commit}}
	request.Packfile, request.Progress = io.NopCloser(&pack), &said
	if advertised.Capabilities.Supports(capability.Sideband64k) {
		_ = request.Capabilities.Set(capability.Sideband64k) // it takes no argument
	}
	report, err := session.ReceivePack(ctx, request)
	if report == nil {
		return from, cmp.Or(err, errors.New("the server did not say what became of the push"))
	}
	if err != nil && len(report.CommandStatuses) == 1 && report.CommandStatuses[0].Error() != nil {
		return from, refusal(fmt.Sprintf("%.300s", words.Line(said.String()+" ("+report.CommandStatuses[0].Status+")")))
	}
	return from, err
}

func (r *remote) explain(err error) error {
	_, refused := errors.AsType[refusal](err)
	_, classed := errors.AsType[*fault.Class](err)
	switch {
	case err == nil || classed || errors.Is(err, context.Canceled):
		return err
	case refused:
		return fault.Forbidden.Errorf("%s: %w", r.label, err)
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return fault.Unauthorized.Errorf("%s: access was denied; set %s to a token that may write to the repository, or store a login where git finds it", r.label, TokenVariable)
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return fault.NotFound.Errorf("%s: there is no such repository, or it is hidden from this user", r.label)
	case errors.Is(err, transport.ErrEmptyRemoteRepository):
		return fault.NotFound.Errorf("%s is empty; push the page to it first", r.label)
	case strings.Contains(err.Error(), "knownhosts:"):
		return fault.Unauthorized.Errorf("%s: %w; check the host's key, and put it in ~/.ssh/known_hosts", r.label, err)
	}
	return fault.Unavailable.Errorf("%s: %w", r.label, err)
}
