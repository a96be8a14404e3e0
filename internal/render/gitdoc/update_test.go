package gitdoc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/storage/gitrepo"
	"github.com/ingeotec/acervo/internal/testbed"
)

const (
	typedResources = "| country | code | sample | voc | FT 300d | FT 32d |\n|-|-|-|-|-|-|\n| México | MX | - | [voc](http://old.invalid/MX.tsv.gz) | | |"
	corpusJSON     = `{"regions": {"MX": {"users": 1517000}}}`
)

func write(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// releaseOf makes a release of the given files.
func releaseOf(t *testing.T, files map[string]string) *Subject {
	c, _ := collection.BuiltIn(collection.Default)
	dir := t.TempDir()
	write(t, dir, files)
	folder, err := release.Scan(c, dir)
	if err != nil {
		t.Fatal(err)
	}
	m := &release.Manifest{Collection: c.Name, Release: "v1", Definition: c, Artifacts: slices.Clone(folder.Artifacts())}
	for i, a := range m.Artifacts {
		m.Artifacts[i].Digest = digest.Of([]byte(a.Path))
	}
	index := &release.Index{Releases: []release.Entry{{Name: "v1"}}}
	return &Subject{Published: render.Published{Manifest: m, Index: index, Base: "https://models.example.org"}, Source: folder}
}

// checkoutOf commits files to a new checkout, and pushes them to its remote.
func checkoutOf(t *testing.T, files map[string]string) (repo *gitrepo.Repo, dir, remote string) {
	dir, remote = t.TempDir(), t.TempDir()
	testbed.Git(t, remote, "init", "-q", "--bare")
	testbed.Git(t, dir, "clone", "-q", remote, ".")
	write(t, dir, files)
	for _, command := range []string{"add .", "commit -qm Start", "push -q origin HEAD"} {
		testbed.Git(t, dir, strings.Fields(command)...)
	}
	repo, err := gitrepo.Open(gitrepo.Options{Location: dir, Cache: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	return repo, dir, remote
}

func commit(t *testing.T, r *Subject, repo *gitrepo.Repo) Outcome {
	t.Helper()
	outcome, err := (&Update{Release: r, Repo: repo}).Commit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func expectWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if absent, isNegative := strings.CutPrefix(word, "!"); strings.Contains(text, absent) == isNegative {
			t.Errorf("want %s in:\n%s", word, text)
		}
	}
}

func TestTheCorpusTableWaitsForItsFigures(t *testing.T) {
	repo, dir, _ := checkoutOf(t, map[string]string{"README.md": "# Code\n", "docs/index.md": typedResources + "\n\n" + typed + "\n"})
	commit(t, releaseOf(t, map[string]string{"MX.tsv": ""}), repo)
	expectWords(t, testbed.Git(t, dir, "show", "HEAD:docs/index.md"), closing("resources")+"\n\n"+typed, "!old.invalid")

	if o := commit(t, releaseOf(t, map[string]string{"MX.tsv": "", "corpus.json": corpusJSON}), repo); !slices.Equal(o.Changed, []string{"corpus"}) {
		t.Errorf("changed %v", o.Changed)
	}
	expectWords(t, testbed.Git(t, dir, "show", "HEAD:docs/index.md"), "| Mexico | MX | 1,517K |", "declared", "!Peru | 1 |")
	if o := commit(t, releaseOf(t, map[string]string{"MX.tsv": ""}), repo); o.Commit != "" {
		t.Errorf("a release with no figures changed %v", o.Changed)
	}
}

func TestReasonsStayText(t *testing.T) {
	const reason = "fixes #1 [skip ci]\n<!-- /acervo:resources --> {{ x }} | *y*"
	repo, dir, _ := checkoutOf(t, map[string]string{"README.md": typedResources + "\n\n" + opening("checksums") + closing("checksums")})
	r := releaseOf(t, map[string]string{"MX.tsv": "", "PE.tsv": ""})
	r.Index.Releases[0].Yank = &release.Yank{Reason: reason}
	r.Index.Withdrawals = []release.Withdrawal{{Digest: r.Artifacts[0].Digest, Reason: reason}}
	r.Links = map[string]string{"voc/MX.tsv": "https://mirror.example.org/MX.tsv", "voc/PE.tsv": "https://mirror.example.org/PE.tsv"}
	commit(t, r, repo)
	expectWords(t, testbed.Git(t, dir, "show", "HEAD:README.md"), "voc withdrawn", "was yanked", `fixes \#1`, "!{{", "!/MX.tsv)", "(https://mirror.example.org/PE.tsv)")
	expectWords(t, testbed.Git(t, dir, "log", "-1"), "Withdrawn: voc/MX.tsv", "resources, checksums", "!skip ci")
	if o := commit(t, r, repo); o.Commit != "" {
		t.Errorf("the same release changed %v", o.Changed)
	}
}

func TestLoopbackIsNeverPushed(t *testing.T) {
	repo, _, remote := checkoutOf(t, map[string]string{"README.md": typedResources})
	r := releaseOf(t, map[string]string{"MX.tsv": ""})
	for _, r.Base = range []string{"http://127.0.0.1:8080", "http://localhost", "http://[::1]:8080"} {
		expectWords(t, strings.Join(commit(t, r, repo).Warnings, "\n"), "set public_url")
		if _, err := (&Update{Release: r, Repo: repo}).Push(t.Context()); !errors.Is(err, fault.Invalid) {
			t.Errorf("%s: %v", r.Base, err)
		}
	}
	r.Links = map[string]string{"voc/MX.tsv": "https://mirror.example.org/MX.tsv"}
	if _, err := (&Update{Release: r, Repo: repo}).Push(t.Context()); err != nil {
		t.Fatal(err)
	}
	// The author is left out, since it is acervo@localhost for a user with no git settings.
	expectWords(t, testbed.Git(t, remote, "log", "--all", "-p", "--format=%B"), "mirror.example.org", "!127.0.0.1", "!localhost", "!::1")
}

func TestABlockBringsFiles(t *testing.T) {
	blocks["picture"] = func(context.Context, *Subject) (Content, error) {
		return Content{"![map](pictures/map.svg)", map[string][]byte{"pictures/map.svg": []byte("<svg/>\n")}}, nil
	}
	defer delete(blocks, "picture")
	repo, dir, _ := checkoutOf(t, map[string]string{"docs/README.md": opening("picture") + closing("picture")})
	u := &Update{Release: releaseOf(t, nil), Repo: repo}
	stale, _ := u.Check(t.Context())
	expectWords(t, stale.Diff, "+![map]", "docs/pictures/map.svg differ")
	commit(t, u.Release, repo)
	expectWords(t, testbed.Git(t, dir, "show", "HEAD:docs/pictures/map.svg"), "<svg/>")
	if fresh, err := u.Check(t.Context()); err != nil || fresh.Diff != "" {
		t.Errorf("%v, after the commit:\n%s", err, fresh.Diff)
	}
}

func TestThePageMustBeClear(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"found no block":                        {"README.md": "# Code\n"},
		"both README.md and docs/README.md":     {"README.md": typedResources, "docs/README.md": typedResources},
		"README.md:1: no block is named corpse": {"README.md": opening("corpse") + closing("corpse")},
	} {
		repo, _, _ := checkoutOf(t, files)
		if _, err := (&Update{Release: releaseOf(t, nil), Repo: repo}).Commit(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLinksOutsideTheBlocksMoveToo(t *testing.T) {
	const (
		old   = "http://old.invalid/~b/MX.tsv"
		prose = `<a href="LINK">a</a>, [b](LINK), <LINK> and LINK.` + "\n\n[c]: LINK\n\n" +
			"Not " + old + ".bak or `wget " + old + "`.\n"
	)
	given := strings.ReplaceAll(strings.Replace(prose, "LINK", old+"?raw=true", 1), "LINK", old)
	repo, dir, _ := checkoutOf(t, map[string]string{"README.md": opening("mirrors") + closing("mirrors") + "\n\n" + given})
	r := releaseOf(t, map[string]string{"MX.tsv": ""})
	r.Artifacts[0].Origin = old
	// A trial against a local daemon comes first, and is mended by the next run.
	for _, r.Base = range []string{"http://127.0.0.1:8080", "https://models.example.org"} {
		link := r.FileURL("voc/MX.tsv")
		stale, _ := (&Update{Release: r, Repo: repo}).Check(t.Context())
		expectWords(t, stale.Diff, "+[c]: "+link)
		expectWords(t, strings.Join(commit(t, r, repo).Warnings, "\n"), "README.md:11: this code still names "+old)
		expectWords(t, testbed.Git(t, dir, "show", "HEAD:README.md")+"\n", strings.ReplaceAll(prose, "LINK", link))
	}
	if o := commit(t, r, repo); o.Commit != "" {
		t.Errorf("the same release moved %v", o.Moved)
	}
}
