package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// Create makes the repo, unless it is there already.
func (r *Repo) Create(ctx context.Context, private bool) error {
	repoType, name := r.parts()
	request := CreateRequest{Type: repoType, Visibility: "public"}
	request.Owner, request.Name, _ = strings.Cut(name, "/")
	if private {
		request.Visibility = "private"
	}
	return unlessThere(r.post(ctx, call{url: r.endpoint.String() + "/api/repos/create", in: request}))
}

func unlessThere(err error) error {
	if errors.Is(err, fault.Conflict) {
		return nil
	}
	return err
}

// CreateBranch makes a branch with no files, unless one of that name is there already.
func (r *Repo) CreateBranch(ctx context.Context, name string) error {
	return unlessThere(r.post(ctx, call{url: r.api("branch", name), in: BranchRequest{Empty: true}}))
}

// SetTag makes a tag name a commit. The Hub cannot move a tag, so a failure may leave none.
func (r *Repo) SetTag(ctx context.Context, tag, commit string) error {
	info, err := r.Info(ctx, tag)
	switch {
	case err == nil && info.Commit == commit:
		return nil
	case err == nil:
		_, err = r.do(ctx, call{method: http.MethodDelete, url: r.api("tag", tag)})
	}
	if err != nil && !HasCode(err, RevisionNotFound) {
		return err
	}
	return unlessThere(r.post(ctx, call{url: r.api("tag", commit), in: TagRequest{Tag: tag}}))
}

// CheckCard returns a fault.Rejected if the Hub would refuse a commit for this README's front matter.
func (r *Repo) CheckCard(ctx context.Context, readme []byte) error {
	repoType, _ := r.parts()
	return r.post(ctx, call{url: r.endpoint.String() + "/api/validate-yaml", in: CardRequest{string(readme), repoType}})
}

// Commit makes all the changes to a branch, or none, and returns the commit. It
// returns a fault.Conflict if the branch is not at head.Parent. That is also the
// answer if an earlier try was applied but not answered, so list before repeating.
func (r *Repo) Commit(ctx context.Context, branch string, head CommitHead, changes []Change) (string, error) {
	var body bytes.Buffer
	line := func(key string, value any) {
		raw, _ := json.Marshal(value)
		_ = json.NewEncoder(&body).Encode(CommitLine{key, raw})
	}
	line(KeyHead, head)
	for _, change := range changes {
		line(change.Key, change)
	}
	var reply CommitReply
	err := r.post(ctx, call{url: r.api("commit", branch), mediaType: CommitMediaType, in: body.Bytes(), out: &reply})
	return reply.Commit, err
}

// Erase destroys an LFS object for good, if it is there. The commits that point to it stay as
// they are, and work again if it is uploaded anew.
func (r *Repo) Erase(ctx context.Context, d digest.Digest) error {
	var request EraseRequest
	request.Deletions.Digests = []digest.Digest{d}
	err := r.post(ctx, call{url: r.api("lfs-files", "batch"), in: request})
	if err == nil || errors.Is(err, fault.Unavailable) {
		return err
	}
	// The Hub does not say how it answers for an object that it lacks.
	if objects, listErr := r.Objects(ctx); listErr == nil && !objects[d] {
		return nil
	}
	return err
}
