package gitrepo

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"golang.org/x/crypto/ssh"

	"github.com/ingeotec/acervo/internal/base/fault"
)

var usualKeys = []string{"~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"}

// sshCredentials offers the key that KeyVariable names, or else those that git's
// ssh would offer. It points the endpoint at the host that ssh would reach.
func sshCredentials(ctx context.Context, git userGit, endpoint *transport.Endpoint) (transport.AuthMethod, error) {
	settings := sshSettings(ctx, git, endpoint)
	endpoint.Host = cmp.Or(settings.first("hostname"), endpoint.Host)
	if port, err := strconv.Atoi(settings.first("port")); err == nil {
		endpoint.Port = port
	}
	config := ssh.ClientConfig{User: cmp.Or(endpoint.User, settings.first("user"))}
	if me, err := user.Current(); err == nil {
		config.User = cmp.Or(config.User, me.Username)
	}
	keys, err := sshKeys(settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", endpoint.Host, err)
	}
	config.Auth = []ssh.AuthMethod{ssh.PublicKeys(keys...)}

	// With no callback, go-git checks the host against SSH_KNOWN_HOSTS or the usual files.
	files := knownHostsFiles(settings)
	if len(files) > 0 && os.Getenv("SSH_KNOWN_HOSTS") == "" {
		known, err := gitssh.NewKnownHostsDb(files...)
		if err != nil {
			return nil, fault.Invalid.Errorf("%s: %w", strings.Join(files, ", "), err)
		}
		config.HostKeyCallback = known.HostKeyCallback()
		config.HostKeyAlgorithms = known.HostKeyAlgorithms(net.JoinHostPort(endpoint.Host, strconv.Itoa(endpoint.Port)))
	}
	return &sshAuth{config}, nil
}

// sshSettings has the ssh command that git would run print its settings for a
// host, without connecting. There are none if OpenSSH is not installed.
func sshSettings(ctx context.Context, git userGit, endpoint *transport.Endpoint) fields {
	command := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), git.ask(ctx, "config", "core.sshCommand"), "ssh")
	args := []string{"-c", command + ` "$@"`, "ssh", "-G"}
	if endpoint.Port != 0 && endpoint.Port != gitssh.DefaultPort {
		args = append(args, "-p", strconv.Itoa(endpoint.Port))
	}
	if endpoint.User != "" {
		args = append(args, "-l", endpoint.User)
	}
	cmd := exec.CommandContext(ctx, "sh", append(args, "--", strings.Trim(endpoint.Host, "[]"))...)
	cmd.Dir = string(git)
	output, err := cmd.Output()
	if err != nil {
		return nil
	}
	return fieldsOf(string(output), " ")
}

func sshKeys(settings fields) ([]ssh.Signer, error) {
	if name := os.Getenv(KeyVariable); name != "" {
		key, err := gitssh.NewPublicKeysFromFile("", name, "")
		if err != nil {
			return nil, fault.Invalid.Errorf("%s: %w; a key with a passphrase belongs in ssh-agent", KeyVariable, err)
		}
		return []ssh.Signer{key.Signer}, nil
	}
	files := settings["identityfile"]
	if len(files) == 0 {
		files = usualKeys
	}
	var fromAgent, fromFiles []ssh.Signer
	for _, name := range files {
		if key, err := gitssh.NewPublicKeysFromFile("", expandHome(name), ""); err == nil {
			fromFiles = append(fromFiles, key.Signer)
		}
	}
	if agent, err := gitssh.NewSSHAgentAuth("git"); err == nil {
		fromAgent, _ = agent.Callback() // if the agent fails, a file may still do
	}
	keys := slices.Concat(fromAgent, fromFiles)
	if settings.first("identitiesonly") == "yes" {
		keys = slices.Concat(fromFiles, fromAgent) // a git host takes the first key that it knows, whoever's it is
	}
	if len(keys) == 0 {
		return nil, fault.Unauthorized.Errorf("there is no SSH key to offer; add one to ssh-agent, or name its file in %s", KeyVariable)
	}
	return keys, nil
}

// knownHostsFiles lists those of ssh's files of host keys that exist.
func knownHostsFiles(settings fields) (files []string) {
	for name := range strings.FieldsSeq(settings.first("userknownhostsfile") + " " + settings.first("globalknownhostsfile")) {
		if _, err := os.Stat(expandHome(name)); err == nil {
			files = append(files, expandHome(name))
		}
	}
	return files
}

func expandHome(name string) string {
	rest, inHome := strings.CutPrefix(name, "~/")
	home, err := os.UserHomeDir()
	if !inHome || err != nil {
		return name
	}
	return filepath.Join(home, rest)
}

// sshAuth stands in for go-git's own methods, which do not ask for a type of
// host key that known_hosts lists, and so fail on a host that prefers another.
type sshAuth struct{ config ssh.ClientConfig }

func (*sshAuth) Name() string     { return gitssh.PublicKeysName }
func (a *sshAuth) String() string { return a.Name() }

func (a *sshAuth) ClientConfig() (*ssh.ClientConfig, error) {
	config := a.config // go-git changes it
	return &config, nil
}
