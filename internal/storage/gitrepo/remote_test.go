package gitrepo

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/testbed"
)

func (s *site) push(location string, edit Edit) Result {
	s.Helper()
	result, err := s.open(location).Push(s.Context(), "acervo/v1", edit)
	if err != nil {
		s.Fatal(err)
	}
	return result
}

// move is someone else's push.
func (s *site) move(path, text string) {
	git(s, s.clone, "pull", "-q", "--ff-only")
	s.commit(s.clone, path, text)
	git(s, s.clone, "push", "-q")
}

// serve offers the bare repository over HTTPS, to the token "secret".
func (s *site) serve() string {
	server := httptest.NewTLSServer(testbed.GitBackend(testbed.Tool(s, "git"), s.root, "secret"))
	web.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	s.Cleanup(server.Close)
	s.Setenv(TokenVariable, "secret")
	return server.URL + "/site.git"
}

func TestPushRegeneratesOnAMovedRemote(t *testing.T) {
	for _, via := range []string{"path", "https", "https with filters"} {
		t.Run(via, func(t *testing.T) {
			s := newSite(t)
			location := s.bare
			if via != "path" {
				location = s.serve()
			}
			git(t, s.bare, "config", "uploadpack.allowFilter", fmt.Sprint(via == "https with filters"))
			s.move("data/large.tsv", strings.Repeat("word\n", maxFileSize/4))
			calls := 0
			result := s.push(location, func(read Reader) (Change, error) {
				if calls++; calls < 3 {
					s.move(page, fmt.Sprintf("title %d\n", calls))
				}
				return ensure("v1")(read)
			})
			s.expect("title 2\nv1", s.bare, "show", "main:"+page)
			s.expect(result.Commit, s.bare, "rev-parse", "main")
			s.expect(page, s.bare, "diff", "--name-only", "main^", "main")
			if again := s.push(location, ensure("v1")); again != (Result{}) {
				t.Errorf("the same edit again: %+v", again)
			}

			s.move("notes.txt", "more\n")
			s.push(location, ensure("v2"))
			s.expect("title 2\nv1\nv2", s.bare, "show", "main:"+page)
			s.expect("more", s.bare, "show", "main:notes.txt")
		})
	}
}

func TestPushLosesARaceInsideTheServer(t *testing.T) {
	s := newSite(t)
	s.commit(s.clone, page, "theirs\n")
	git(t, s.clone, "push", "-q", "origin", "main:rival")
	s.hook("env -u GIT_QUARANTINE_PATH git update-ref refs/heads/main rival; rm hooks/pre-receive")
	if result := s.push(s.bare, ensure("v1")); result.Branch != "main" {
		t.Errorf("pushed to %s", result.Branch)
	}
	s.expect("theirs\nv1", s.bare, "show", "main:"+page)
}

func TestPushAfterHistoryWasRewound(t *testing.T) {
	s := newSite(t)
	s.move(page, "mistake\n")
	s.push(s.bare, ensure("v1"))
	git(t, s.clone, "push", "-qf", "origin", "main^:main")
	s.push(s.bare, ensure("v1"))
	s.expect("title\nv1", s.bare, "show", "main:"+page)
}

func (s *site) hook(script string) {
	s.write(s.bare, "hooks/pre-receive", "#!/bin/sh\n"+script+"\n")
	if err := os.Chmod(filepath.Join(s.bare, "hooks/pre-receive"), 0o755); err != nil {
		s.Fatal(err)
	}
}

func TestProtectedBranch(t *testing.T) {
	s := newSite(t)
	location := s.serve()
	s.hook(`if grep -q 'refs/heads/main$'; then echo main is protected >&2; exit 1; fi`)
	result := s.push(location, ensure("v1"))
	if !strings.HasPrefix(result.Branch, "acervo/v1-") || !strings.Contains(result.Refusal, "main is protected") {
		t.Fatalf("got %+v", result)
	}
	s.expect("title", s.bare, "show", "main:"+page)
	s.expect("title\nv1", s.bare, "show", result.Branch+":"+page)
	if again := s.push(location, ensure("v1")); again != result {
		t.Errorf("the same edit again: %+v, want %+v", again, result)
	}

	s.hook("exit 1")
	_, err := s.open(location).Push(t.Context(), "acervo/v2", ensure("v2"))
	s.refused(err, fault.Forbidden, "hook declined")
}

func TestPushFromAShallowCheckout(t *testing.T) {
	s := newSite(t)
	ci := filepath.Join(s.root, "ci")
	git(t, s.root, "clone", "-q", "--depth", "1", "file://"+s.bare, ci)
	location := s.serve()
	t.Setenv(TokenVariable, "")
	git(t, ci, "remote", "set-url", "origin", location)
	git(t, ci, "config", "http."+strings.TrimSuffix(location, "site.git")+".extraheader",
		"AUTHORIZATION: basic "+base64.StdEncoding.EncodeToString([]byte("ci:secret")))

	result := s.push(ci, ensure("v1"))
	s.expect(result.Commit+"\n"+result.Commit, ci, "rev-parse", "HEAD", "origin/main")
	s.expect("", ci, "status", "--porcelain")

	s.move("notes.txt", "more\n")
	if s.push(ci, ensure("v2")).Behind == "" {
		t.Error("the checkout is behind, and the result does not say so")
	}
	s.expect("title\nv1\nv2", s.bare, "show", "main:"+page)
	s.expect(result.Commit, ci, "rev-parse", "HEAD")
	git(t, ci, "fsck", "--strict")
}

func TestPushSendsNoCommitOfTheUsers(t *testing.T) {
	s := newSite(t)
	committed, err := s.open(s.clone).Commit(ensure("v1"))
	if pushed := s.push(s.clone, ensure("v1")); err != nil || pushed.Commit != committed.Commit || pushed.Behind != "" {
		t.Errorf("committed %+v (%v), then pushed %+v", committed, err, pushed)
	}
	s.commit(s.clone, "draft.txt", "not ready\n")
	s.push(s.clone, ensure("v2"))
	s.expect("", s.bare, "log", "--oneline", "--all", "--", "draft.txt")
	s.expect("not ready", s.clone, "show", "HEAD:draft.txt")
}

func TestTokensStayOutOfMessages(t *testing.T) {
	s := newSite(t)
	location := strings.Replace(s.serve(), "://", "://ana:hunter2@", 1)
	t.Setenv(TokenVariable, "")
	for _, location := range []string{location, location + "%zz", "https://hunter2@127.0.0.1:0/x.git"} {
		repo, err := Open(Options{Location: location, Cache: s.cache})
		if err == nil {
			_, err = repo.Push(t.Context(), "acervo/v1", ensure("v1"))
		}
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
	err := new(remote).open(t.Context(), "http://ana:hunter2@git.invalid/site.git", s.cache)
	s.refused(err, fault.Invalid, "plain HTTP")
}

// sshKey writes a new private key, and returns its public half.
func (s *site) sshKey(name string) ssh.PublicKey {
	public, private, _ := ed25519.GenerateKey(nil)
	block, _ := ssh.MarshalPrivateKey(private, "")
	if err := os.WriteFile(filepath.Join(s.root, name), pem.EncodeToMemory(block), 0o600); err != nil {
		s.Fatal(err)
	}
	key, _ := ssh.NewPublicKey(public)
	return key
}

// prepareSSHD fails with sshd's own complaint if it cannot run with these settings.
func prepareSSHD(t *testing.T, sshd, config string) {
	t.Helper()
	complaint, err := exec.Command(sshd, "-t", "-f", config).CombinedOutput()
	// As root, sshd needs an empty folder, whose place differs from build to build.
	if _, dir, ok := strings.Cut(string(complaint), "Missing privilege separation directory:"); ok {
		if err := os.MkdirAll(strings.TrimSpace(dir), 0o755); err != nil {
			t.Fatal(err)
		}
		complaint, err = exec.Command(sshd, "-t", "-f", config).CombinedOutput()
	}
	if err != nil {
		t.Fatalf("sshd cannot run (%v); `scripts/tools test` sets up what it needs. It says:\n%s", err, complaint)
	}
}

func TestPushOverSSHChecksTheHostKey(t *testing.T) {
	s := newSite(t)
	sshd := testbed.Tool(t, "sshd")
	hostKey := s.sshKey("host")
	s.write(s.root, "authorized", string(ssh.MarshalAuthorizedKey(s.sshKey("id"))))
	// A second host key, of a type that the client prefers and does not know.
	if err := exec.Command(testbed.Tool(t, "ssh-keygen"), "-q", "-t", "ecdsa", "-N", "", "-f", filepath.Join(s.root, "second")).Run(); err != nil {
		t.Fatal(err)
	}
	s.write(s.root, "sshd_config", fmt.Sprintf("HostKey %[1]s/host\nHostKey %[1]s/second\nAuthorizedKeysFile %[1]s/authorized\nStrictModes no\n", s.root))
	prepareSSHD(t, sshd, filepath.Join(s.root, "sshd_config"))
	log := filepath.Join(s.root, "sshd.log")
	t.Cleanup(func() {
		if said, _ := os.ReadFile(log); t.Failed() {
			t.Logf("sshd said:\n%s", said)
		}
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			socket, _ := conn.(*net.TCPConn).File()
			session := exec.Command(sshd, "-i", "-E", log, "-f", filepath.Join(s.root, "sshd_config"))
			session.Stdin, session.Stdout = socket, socket
			if session.Start() == nil {
				go func() { _ = session.Wait() }()
			}
			_, _ = socket.Close(), conn.Close()
		}
	}()
	t.Setenv(KeyVariable, filepath.Join(s.root, "id"))
	t.Setenv("SSH_KNOWN_HOSTS", filepath.Join(s.root, "known_hosts"))
	address := listener.Addr().String()
	location := "ssh://" + address + s.bare

	for known, words := range map[string]string{"": "key is unknown", knownhosts.Line([]string{address}, s.sshKey("old")): "key mismatch"} {
		s.write(s.root, "known_hosts", known+"\n")
		_, err := s.open(location).Push(t.Context(), "acervo/v1", ensure("v1"))
		s.refused(err, fault.Unauthorized, words)
	}
	s.write(s.root, "known_hosts", knownhosts.Line([]string{address}, hostKey)+"\n")
	s.push(location, ensure("v1"))
	s.expect("title\nv1", s.bare, "show", "main:"+page)

	// GitHub's checkout action gives an SSH key through core.sshCommand.
	t.Setenv(KeyVariable, "")
	t.Setenv("SSH_KNOWN_HOSTS", "")
	host, port, _ := net.SplitHostPort(address)
	s.write(s.root, "ssh_config", fmt.Sprintf("Host *\nHostName %s\nPort %s\n", host, port))
	git(t, s.clone, "config", "core.sshCommand",
		fmt.Sprintf(`"%s" -F %[2]s/ssh_config -i "$HOME/id" -o UserKnownHostsFile=%[2]s/known_hosts`, testbed.Tool(t, "ssh"), s.root))
	git(t, s.clone, "remote", "set-url", "origin", "ssh://localhost"+s.bare)
	s.write(s.root, "known_hosts", knownhosts.Line([]string{address}, s.sshKey("old"))+"\n")
	_, err = s.open(s.clone).Push(t.Context(), "acervo/v2", ensure("v2"))
	s.refused(err, fault.Unauthorized, "key mismatch")
	s.write(s.root, "known_hosts", knownhosts.Line([]string{address}, hostKey)+"\n")
	s.push(s.clone, ensure("v2"))
	s.expect("title\nv1\nv2", s.bare, "show", "main:"+page)
}

func TestPushSupersedesEarlierCommitsOfThePage(t *testing.T) {
	set := func(text string) Edit {
		return func(Reader) (Change, error) {
			return Change{"Set\n", map[string][]byte{page: []byte(text + "\n"), "docs/figure.svg": []byte(text)}}, nil
		}
	}
	for _, remote := range []string{"level", "moved"} {
		t.Run(remote, func(t *testing.T) {
			s := newSite(t)
			for _, text := range []string{"v1", "v2", "v3"} {
				if _, err := s.open(s.clone).Commit(set(text)); err != nil {
					t.Fatal(err)
				}
			}
			if remote == "moved" {
				other := filepath.Join(s.root, "other")
				git(t, s.root, "clone", "-q", s.bare, other)
				s.commit(other, "theirs.txt", "theirs\n")
				git(t, other, "push", "-q")
			}
			s.write(s.clone, "notes.txt", "staged\n")
			git(t, s.clone, "add", "notes.txt")

			result := s.push(s.clone, set("v3"))
			if result.Superseded != 3 {
				t.Errorf("got %+v", result)
			}
			s.expect("M  notes.txt", s.clone, "status", "--porcelain")
			git(t, s.clone, "pull", "-q", "--rebase", "--autostash")
			s.expect(result.Commit, s.clone, "rev-parse", "HEAD")
			s.expect("", s.bare, "log", "--oneline", "-Sv1")
		})
	}
}
