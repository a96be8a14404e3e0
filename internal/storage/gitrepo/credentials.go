package gitrepo

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bgentry/go-netrc/netrc"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/loopback"
)

// The variables that hold credentials.
const (
	TokenVariable = "ACERVO_GIT_TOKEN"
	KeyVariable   = "ACERVO_GIT_SSH_KEY" // the name of a private key's file
)

var userInfo = regexp.MustCompile(`(?i)^(https?://).*@|^([a-z]+://)[^/@]*:.*@`)

// Redact takes the credentials out of a repository's location.
func Redact(location string) string { return userInfo.ReplaceAllString(location, "$1$2") }

// findCredentials finds what the server is shown from the first request on. It
// takes any out of the endpoint, which go-git puts into its messages.
func (r *remote) findCredentials(ctx context.Context) (err error) {
	if r.endpoint.Protocol == "ssh" {
		r.auth, err = sshCredentials(ctx, r.git, r.endpoint)
		return err
	}
	if !r.isHTTP() {
		return nil
	}
	name := r.endpoint.User
	password := strings.TrimSpace(cmp.Or(os.Getenv(TokenVariable), r.endpoint.Password))
	r.endpoint.Password = ""
	if password == "" {
		r.loginURL = r.endpoint.String()
	}
	r.endpoint.User = ""
	if password != "" {
		return r.useOverHTTP(&githttp.BasicAuth{Username: cmp.Or(name, "x-access-token"), Password: password})
	}
	// CI services leave their token in git's settings, as a header for their own host.
	header := r.git.ask(ctx, "config", "--get-urlmatch", "http.extraheader", r.endpoint.String())
	if key, value, _ := strings.Cut(header, ":"); strings.EqualFold(key, "Authorization") {
		return r.useOverHTTP(authorization(strings.TrimSpace(value)))
	}
	if name != "" { // it may be a token
		return r.useOverHTTP(&githttp.BasicAuth{Username: name})
	}
	return nil
}

func (r *remote) isHTTP() bool {
	return r.endpoint.Protocol == "http" || r.endpoint.Protocol == "https"
}

func (r *remote) useOverHTTP(auth transport.AuthMethod) error {
	if r.endpoint.Protocol == "http" && !loopback.Host(r.endpoint.Host) {
		return fault.Invalid.Errorf("%s: a token is never sent over plain HTTP; use an https:// URL", r.label)
	}
	r.auth = auth
	return nil
}

// withLogin calls try, and again with each login that the user has stored while
// the server asks for one. As with git, a server that asks for none opens no keychain.
func (r *remote) withLogin(ctx context.Context, try func() error) error {
	err := try()
	for _, find := range []func(context.Context) *githttp.BasicAuth{r.netrcLogin, r.helperLogin} {
		if r.loginURL == "" || !errors.Is(err, fault.Unauthorized) {
			break
		}
		login := find(ctx)
		if login == nil {
			continue
		}
		if err := r.useOverHTTP(login); err != nil {
			return err
		}
		err = try()
	}
	return err
}

// netrcLogin reads ~/.netrc, which git leaves to libcurl and so cannot be asked about.
func (r *remote) netrcLogin(context.Context) *githttp.BasicAuth {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	machine, err := netrc.FindMachine(filepath.Join(home, ".netrc"), r.endpoint.Host)
	if err != nil || machine == nil || machine.Password == "" {
		return nil
	}
	return &githttp.BasicAuth{Username: machine.Login, Password: machine.Password}
}

// helperLogin has git ask its credential helpers, and then GIT_ASKPASS.
func (r *remote) helperLogin(ctx context.Context) *githttp.BasicAuth {
	if strings.ContainsAny(r.loginURL, "\r\n") {
		return nil // it would be read as further fields
	}
	answer, err := r.git.run(ctx, "url="+r.loginURL+"\n\n", "credential", "fill")
	if err != nil {
		return nil
	}
	login := fieldsOf(answer, "=")
	return &githttp.BasicAuth{Username: login.first("username"), Password: login.first("password")}
}

// An authorization is the value of that header.
type authorization string

func (authorization) Name() string              { return "http-header" }
func (a authorization) String() string          { return a.Name() }
func (a authorization) SetAuth(r *http.Request) { r.Header.Set("Authorization", string(a)) }
