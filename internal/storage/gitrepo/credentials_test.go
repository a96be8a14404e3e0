package gitrepo

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
)

func TestCredentialsAreFoundWhereGitFindsThem(t *testing.T) {
	header := "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("ci:secret"))
	withLogin := func(host string) string { return strings.Replace(host, "://", "://ana:secret@", 1) }
	for name, store := range map[string]func(s *site, host string){
		"a file that the checkout includes, as actions/checkout v6 leaves it": func(s *site, host string) {
			file := filepath.Join(s.root, "git-credentials.config")
			git(s, s.root, "config", "--file", file, "http."+host+".extraheader", header)
			git(s, s.clone, "config", "includeIf.gitdir:"+git(s, s.clone, "rev-parse", "--absolute-git-dir")+".path", file)
		},
		"the environment": func(s *site, _ string) {
			s.Setenv("GIT_CONFIG_COUNT", "1")
			s.Setenv("GIT_CONFIG_KEY_0", "http.extraHeader")
			s.Setenv("GIT_CONFIG_VALUE_0", header)
		},
		"a credential helper": func(s *site, host string) {
			s.write(s.root, ".git-credentials", withLogin(host)+"\n")
			git(s, s.clone, "config", "credential.helper", "store")
		},
		"a URL rewrite": func(s *site, host string) {
			git(s, s.clone, "config", "url."+withLogin(host)+".pushInsteadOf", host)
		},
		"netrc": func(s *site, _ string) {
			s.write(s.root, ".netrc", "machine 127.0.0.1\n# work\nlogin ana password secret\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			location := s.serve()
			t.Setenv(TokenVariable, "")
			t.Setenv("GIT_SSL_NO_VERIFY", "1")
			git(t, s.clone, "remote", "set-url", "origin", location)
			git(t, s.clone, "config", "http.https://another.invalid/.extraheader", header)
			_, err := s.open(s.clone).Push(t.Context(), "acervo/v1", ensure("v1"))
			s.refused(err, fault.Unauthorized, "access was denied")

			store(s, strings.TrimSuffix(location, "site.git"))
			git(t, s.clone, "push", "-q", "origin", "main:by-git")
			s.push(s.clone, ensure("v1"))
			s.expect("title\nv1", s.bare, "show", "main:"+page)
		})
	}
}
