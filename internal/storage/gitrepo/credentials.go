package gitrepo

import (
	"cmp"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"golang.org/x/crypto/ssh"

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

// credentials finds what the endpoint should be shown, and takes any out of the
// endpoint itself, which go-git puts into its messages.
func credentials(endpoint *transport.Endpoint, local *config.Config) (transport.AuthMethod, error) {
	switch endpoint.Protocol {
	case "ssh":
		return sshCredentials(endpoint)
	case "http", "https":
		auth := httpCredentials(endpoint, local)
		if auth != nil && endpoint.Protocol == "http" && !loopback.Host(endpoint.Host) {
			return nil, fault.Invalid.Errorf("a token is never sent over plain HTTP; use an https:// URL")
		}
		return auth, nil
	}
	return nil, nil
}

func httpCredentials(endpoint *transport.Endpoint, local *config.Config) transport.AuthMethod {
	name, password := endpoint.User, endpoint.Password
	endpoint.User, endpoint.Password = "", ""
	if password = cmp.Or(os.Getenv(TokenVariable), password); password != "" || name != "" {
		return &githttp.BasicAuth{Username: cmp.Or(name, "x-access-token"), Password: strings.TrimSpace(password)}
	}
	// CI services leave their token in the checkout, as a header for their own host.
	for _, site := range local.Raw.Section("http").Subsections {
		key, value, _ := strings.Cut(site.Option("extraheader"), ":")
		if strings.EqualFold(key, "Authorization") && strings.HasPrefix(endpoint.String()+"/", strings.TrimSuffix(site.Name, "/")+"/") {
			return authorization(strings.TrimSpace(value))
		}
	}
	return nil
}

// An authorization is the value of that header.
type authorization string

func (authorization) Name() string              { return "http-header" }
func (a authorization) String() string          { return a.Name() }
func (a authorization) SetAuth(r *http.Request) { r.Header.Set("Authorization", string(a)) }

// sshCredentials offers the key that KeyVariable names, or else the agent's and the usual files'.
func sshCredentials(endpoint *transport.Endpoint) (transport.AuthMethod, error) {
	auth := &sshAuth{user: endpoint.User}
	if me, err := user.Current(); err == nil {
		auth.user = cmp.Or(auth.user, me.Username)
	}
	if name := os.Getenv(KeyVariable); name != "" {
		key, err := gitssh.NewPublicKeysFromFile(auth.user, name, "")
		if err != nil {
			return nil, fault.Invalid.Errorf("%s: %w; a key with a passphrase belongs in ssh-agent", KeyVariable, err)
		}
		auth.keys = []ssh.Signer{key.Signer}
		return auth, nil
	}
	if agent, err := gitssh.NewSSHAgentAuth(auth.user); err == nil {
		auth.keys, _ = agent.Callback() // the files may do
	}
	home, _ := os.UserHomeDir()
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		if key, err := gitssh.NewPublicKeysFromFile(auth.user, filepath.Join(home, ".ssh", name), ""); err == nil {
			auth.keys = append(auth.keys, key.Signer)
		}
	}
	if len(auth.keys) == 0 {
		return nil, fault.Unauthorized.Errorf("there is no SSH key to offer; add one to ssh-agent, or name its file in %s", KeyVariable)
	}
	return auth, nil
}

// sshAuth leaves the host's key to go-git, which then checks it against
// known_hosts and asks for a type of key that is listed there. Its own methods
// do not ask, and so fail on a host whose preferred key is not the known one.
type sshAuth struct {
	user string
	keys []ssh.Signer
}

func (*sshAuth) Name() string     { return gitssh.PublicKeysName }
func (a *sshAuth) String() string { return a.Name() }

func (a *sshAuth) ClientConfig() (*ssh.ClientConfig, error) {
	return &ssh.ClientConfig{User: a.user, Auth: []ssh.AuthMethod{ssh.PublicKeys(a.keys...)}}, nil
}
