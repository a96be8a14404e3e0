package gitrepo

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/testbed"
)

const page = "docs/README.md"

var git = testbed.Git

// A site is a bare repository with a maintainer's clone of it.
type site struct {
	*testing.T
	root, bare, clone, cache string
}

func newSite(t *testing.T) *site {
	root := t.TempDir()
	for _, setting := range append(testbed.GitEnv, "HOME="+root, "SSH_AUTH_SOCK=", "GIT_ASKPASS=", "SSH_ASKPASS=") {
		if name, value, _ := strings.Cut(setting, "="); !strings.Contains(name, "AUTHOR") {
			t.Setenv(name, value)
		}
	}
	s := &site{t, root, filepath.Join(root, "site.git"), filepath.Join(root, "clone"), filepath.Join(root, "cache")}
	git(t, root, "init", "-q", "--bare", "-b", "main", s.bare)
	git(t, root, "init", "-q", "-b", "main", s.clone)
	git(t, s.clone, "remote", "add", "origin", s.bare)
	s.write(s.clone, "data/MX.bin", "\x00\x01")
	s.write(s.clone, "docs.txt", "sorts between docs and docs/\n")
	s.commit(s.clone, "notes.txt", "notes\n")
	s.commit(s.clone, page, "title\n")
	git(t, s.clone, "push", "-qu", "origin", "main")
	t.Cleanup(func() {
		git(t, s.bare, "fsck", "--strict")
		git(t, s.clone, "fsck", "--strict")
	})
	return s
}

func (s *site) write(dir, path, text string) {
	s.Helper()
	name := filepath.Join(dir, path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
		s.Fatal(err)
	}
}

func (s *site) commit(dir, path, text string) {
	s.write(dir, path, text)
	git(s, dir, "add", ".")
	git(s, dir, "commit", "-qm", "Change "+path)
}

func (s *site) open(location string) *Repo {
	s.Helper()
	repo, err := Open(Options{Location: location, Cache: s.cache})
	if err != nil {
		s.Fatal(err)
	}
	return repo
}

func (s *site) expect(want, dir string, args ...string) {
	s.Helper()
	if got := git(s, dir, args...); got != want {
		s.Errorf("git %s:\n%q\nwant:\n%q", strings.Join(args, " "), got, want)
	}
}

func (s *site) refused(err error, class *fault.Class, words string) {
	s.Helper()
	if !errors.Is(err, class) || !strings.Contains(err.Error(), words) {
		s.Fatalf("got %v, want %s: %s", err, class, words)
	}
}

// ensure adds a line to the page unless it is there.
func ensure(line string) Edit {
	return func(read Reader) (Change, error) {
		data, err := read(page)
		if !strings.Contains(string(data), line) {
			data = append(data, line+"\n"...)
		}
		return Change{"Add " + line + "\n", map[string][]byte{page: data}}, err
	}
}

func TestCommitKeepsUncommittedWork(t *testing.T) {
	for _, version := range []string{"2", "4"} {
		s := newSite(t)
		git(t, s.clone, "update-index", "--index-version", version)
		s.write(s.clone, "staged.txt", "staged\n")
		s.write(s.clone, "intended.txt", "intended\n")
		git(t, s.clone, "add", "staged.txt")
		git(t, s.clone, "add", "-N", "intended.txt")
		git(t, s.clone, "pack-refs", "--all")
		s.write(s.clone, "notes.txt", "NOTES\n")
		s.write(s.clone, "untracked.txt", "untracked\n")
		before := git(t, s.clone, "status", "--porcelain")

		result, err := s.open(s.clone).Commit(func(read Reader) (Change, error) {
			change, err := ensure("v1")(read)
			change.Files["docs/figures/año.svg"] = []byte("<svg/>")
			return change, err
		})
		if err != nil {
			t.Fatal(err)
		}
		s.expect(result.Commit, s.clone, "rev-parse", "main")
		s.expect(before, s.clone, "status", "--porcelain")
		s.expect("docs/README.md\ndocs/figures/año.svg", s.clone, "-c", "core.quotepath=off", "diff", "--name-only", "HEAD^", "HEAD")
		if again, err := s.open(s.clone).Commit(ensure("v1")); err != nil || again != (Result{}) {
			t.Errorf("the same edit again: %+v, %v", again, err)
		}
	}
}

func TestCommitRefuses(t *testing.T) {
	for name, test := range map[string]struct {
		prepare func(*site)
		class   *fault.Class
		words   string
	}{
		"edited": {func(s *site) { s.write(s.clone, page, "mine\n") }, fault.Busy, "uncommitted changes"},
		"staged": {func(s *site) {
			s.write(s.clone, page, "mine\n")
			git(s, s.clone, "add", page)
			s.write(s.clone, page, "title\n")
		}, fault.Busy, "uncommitted changes"},
		"deleted": {func(s *site) { _ = os.Remove(filepath.Join(s.clone, page)) }, fault.Busy, "uncommitted changes"},
		"locked":  {func(s *site) { s.write(s.clone, ".git/index.lock", "") }, fault.Busy, "index.lock exists"},
		"merging": {func(s *site) {
			git(s, s.clone, "checkout", "-qb", "side", "HEAD")
			s.commit(s.clone, "side.txt", "side\n")
			git(s, s.clone, "checkout", "-q", "main")
			git(s, s.clone, "merge", "-q", "--no-ff", "--no-commit", "side")
		}, fault.Busy, "merge"},
		"split index": {func(s *site) { git(s, s.clone, "update-index", "--split-index") }, fault.Invalid, "split"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			test.prepare(s)
			head, diff := git(t, s.clone, "rev-parse", "HEAD"), git(t, s.clone, "diff")
			_, err := s.open(s.clone).Commit(ensure("v1"))
			s.refused(err, test.class, test.words)
			s.expect(head, s.clone, "rev-parse", "HEAD")
			s.expect(diff, s.clone, "diff")
		})
	}
}

func TestCommitInOtherCheckouts(t *testing.T) {
	for name, commands := range map[string][]string{
		"autocrlf": {"clone -q -c core.autocrlf=true site.git other"},
		"worktree": {"-C clone worktree add -q ../other"},
		"detached": {"clone -q site.git other", "-C other checkout -q --detach"},
		"sparse":   {"clone -q site.git other", "-C other sparse-checkout set docs"},
		"borrowed": {"clone -q --shared site.git other"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			for _, command := range commands {
				git(t, s.root, strings.Fields(command)...)
			}
			other := filepath.Join(s.root, "other")
			if _, err := s.open(other).Commit(ensure("v1")); err != nil {
				t.Fatal(err)
			}
			s.expect("title\nv1", other, "show", "HEAD:"+page)
			s.expect("", other, "status", "--porcelain")
			git(t, other, "fsck", "--strict")
			if data, _ := os.ReadFile(filepath.Join(other, page)); (string(data) == "title\r\nv1\r\n") != (name == "autocrlf") {
				t.Errorf("the working file holds %q", data)
			}
		})
	}
}

func TestEditStaysInsideTheRepository(t *testing.T) {
	s := newSite(t)
	for _, path := range []string{"../out.md", ".git/config", "/page.md", "notes.txt/x", "docs"} {
		_, err := s.open(s.clone).Commit(func(Reader) (Change, error) { return Change{"x", map[string][]byte{path: nil}}, nil })
		s.refused(err, fault.Invalid, path)
	}
}

func TestAPageThatIsTooLargeIsNotEdited(t *testing.T) {
	s := newSite(t)
	s.commit(s.clone, page, strings.Repeat("x", maxFileSize+1))
	git(t, s.clone, "push", "-q")
	before := git(t, s.clone, "rev-parse", "HEAD")

	_, err := s.open(s.clone).Commit(ensure("v1"))
	s.refused(err, fault.TooLarge, page+" is larger than 4 MiB")
	_, err = s.open(s.clone).Push(t.Context(), "acervo/v1", ensure("v1"))
	s.refused(err, fault.TooLarge, page+" is larger than 4 MiB")
	s.expect(before, s.clone, "rev-parse", "HEAD")
	s.expect(before, s.bare, "rev-parse", "main")
}
