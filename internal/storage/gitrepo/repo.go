package gitrepo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// Options say which repository to open.
type Options struct {
	Location string // the top of a checkout, a bare repository, or a URL
	Branch   string // by default the checkout's, or else the remote's HEAD
	Cache    string // the folder that keeps what was fetched; it may be deleted at any time
}

// A Repo is a checkout, which may have a remote, or a remote alone.
type Repo struct {
	options  Options
	checkout *checkout
}

// Open looks at what the location is. It reaches no other machine.
func Open(options Options) (*Repo, error) {
	r := &Repo{options: options}
	endpoint, err := parseEndpoint(options.Location)
	if err != nil || endpoint.Protocol != "file" {
		return r, err
	}
	switch {
	case has(endpoint.Path, ".git"):
		r.checkout, err = openCheckout(endpoint.Path)
	case !isBare(endpoint.Path):
		err = fault.Invalid.Errorf("%s is not the top of a git repository; give a checkout, a bare repository or a URL", options.Location)
	}
	return r, err
}

func has(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func isBare(dir string) bool { return has(dir, "HEAD") && has(dir, "objects") }

// FromTop takes any folder of a checkout, and a file's path from there or from
// the root, as git would. It returns the checkout's top and the path from it.
// Any other location, and an empty path, stay as they are.
func FromTop(location, file string) (top, path string) {
	dir, err := filepath.Abs(location)
	if err != nil || !has(dir, ".") || isBare(dir) {
		return location, file
	}
	for top = dir; !has(top, ".git"); top = filepath.Dir(top) {
		if top == filepath.Dir(top) {
			return location, file
		}
	}
	if file != "" && !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	if path, err = filepath.Rel(top, file); err != nil {
		return top, file
	}
	return top, path
}

// IsCheckout reports whether the repository can take a commit without a push.
func (r *Repo) IsCheckout() bool { return r.checkout != nil }

// View calls look, perhaps more than once, with a checkout's working tree or
// with the tip of a remote's branch. It changes neither.
func (r *Repo) View(ctx context.Context, look func(Reader) error) error {
	if r.IsCheckout() {
		return look(r.checkout.read)
	}
	remote, err := r.remote(ctx)
	if err != nil {
		return err
	}
	return remote.withLogin(ctx, func() error {
		_, err := remote.propose(ctx, func(read Reader) (Change, error) { return Change{}, look(read) })
		return err
	})
}

// Commit makes the edit on top of a checkout's HEAD. Uncommitted work stays as
// it is, and is a fault.Busy if it is in one of the edit's files.
func (r *Repo) Commit(edit Edit) (Result, error) {
	if !r.IsCheckout() {
		return Result{}, fault.Invalid.Errorf("%s has no working tree to commit in; add --push, or --check", Redact(r.options.Location))
	}
	if head, err := r.checkout.head(); err == nil && r.options.Branch != "" && head.Name().Short() != r.options.Branch {
		return Result{}, fault.Invalid.Errorf("%s is on %s, not on %s; check that branch out first", r.checkout.top, head.Name().Short(), r.options.Branch)
	}
	return r.checkout.commit(edit)
}

// Push makes the edit on top of the remote's branch, so it never sends a
// checkout's own commits, and never forces. If the branch refuses it, the commit
// goes to a new branch whose name starts with topic. A checkout moves on with the
// remote if it was level, or ahead only by commits that the edit supersedes.
func (r *Repo) Push(ctx context.Context, topic string, edit Edit) (Result, error) {
	remote, err := r.remote(ctx)
	if err != nil {
		return Result{}, err
	}
	// This comes first, so that the edit's last call is for the commit that is pushed.
	earlier := remote.supersededBy(ctx, edit)
	var (
		p      *proposal
		result Result
	)
	err = remote.withLogin(ctx, func() (err error) {
		p, result, err = remote.update(ctx, topic, edit)
		return err
	})
	if err != nil || !r.IsCheckout() || !result.Pushed || result.Refusal != "" {
		return result, err
	}
	if earlier.count > 0 && p.commit != remote.head {
		if err := remote.drop(ctx, earlier); err != nil {
			result.Behind = err.Error()
			return result, nil
		}
		result.Superseded = earlier.count
	}
	if err := r.follow(p, remote); err != nil {
		result.Behind = err.Error()
	}
	return result, nil
}

// follow brings a pushed commit into the checkout, and moves the
// remote-tracking branch as git push does.
func (r *Repo) follow(p *proposal, from *remote) error {
	if p.commit != from.head {
		if err := r.checkout.advance(p); err != nil {
			return err
		}
	}
	l, err := lock(r.checkout.fileOf(from.tracking()))
	if err != nil {
		return err
	}
	defer l.release()
	return l.set(p.commit)
}

// remote opens the branch that a push goes to.
func (r *Repo) remote(ctx context.Context) (*remote, error) {
	to := &remote{checkout: r.checkout, config: config.NewConfig()}
	var location string
	if r.IsCheckout() {
		var err error
		if location, err = r.upstream(ctx, to); err != nil {
			return nil, err
		}
	} else {
		// This applies url.*.insteadOf, and reaches no server.
		location = cmp.Or(to.git.ask(ctx, "ls-remote", "--get-url", "--", r.options.Location), r.options.Location)
	}
	if r.options.Branch != "" {
		to.branch = plumbing.NewBranchReferenceName(r.options.Branch)
	}
	return to, to.open(ctx, location, r.options.Cache)
}

// upstream fills in what the checkout says of its remote, and returns where that is.
func (r *Repo) upstream(ctx context.Context, to *remote) (location string, err error) {
	c := r.checkout
	head, err := c.head()
	if err != nil {
		return "", err
	}
	if !head.Name().IsBranch() && r.options.Branch == "" {
		return "", fault.Invalid.Errorf("%s is on no branch; say with --branch where to push", c.top)
	}
	to.git = userGit(c.top)
	to.config = c.config
	to.head = head.Hash()
	to.branch = head.Name()
	to.name = "origin"
	if upstream := c.config.Branches[head.Name().Short()]; upstream != nil && upstream.Merge == head.Name() {
		to.name = cmp.Or(upstream.Remote, to.name)
	}
	known := c.config.Remotes[to.name]
	if known == nil || len(known.URLs) == 0 {
		return "", fault.Invalid.Errorf("%s has no remote named %s to push to", c.top, to.name)
	}
	location = cmp.Or(to.git.ask(ctx, "remote", "get-url", "--push", "--", to.name), known.URLs[0])
	if strings.HasPrefix(location, ".") {
		location = filepath.Join(c.top, location)
	}
	return location, nil
}

func parseEndpoint(location string) (*transport.Endpoint, error) {
	endpoint, err := transport.NewEndpoint(location)
	if err != nil {
		// The parser's own message would repeat a password.
		return nil, fault.Invalid.Errorf("%s is neither a path nor the URL of a repository", Redact(location))
	}
	return endpoint, nil
}
