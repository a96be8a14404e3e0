package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/storage/gitrepo"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/demo"
)

func init() {
	suites["page"] = func(b *bench) {
		benchDocs(b)
		benchImport(b)
	}
}

const stalePage = "# Resources\n\n<!-- acervo:resources -->\n<!-- /acervo:resources -->\n"

func (b *bench) git(dir string, args ...string) *exec.Cmd {
	cmd := b.command(b.tool("git"), args...)
	cmd.Dir, cmd.Env = dir, append(cmd.Env, testbed.GitEnv...)
	return cmd
}

// noise writes a file that does not compress.
func (b *bench) noise(name string, size int64) {
	b.check(os.MkdirAll(filepath.Dir(name), 0o755))
	file, err := os.Create(name)
	b.check(err)
	_, err = io.CopyN(file, rand.Reader, size)
	b.check(err)
	b.check(file.Close())
}

// largeRepository returns a bare repository with 500 MB of data beside its
// page: one file of 100 MB, which is the most that GitHub takes, and 200 of 2 MB.
func (b *bench) largeRepository() string {
	return b.input("large-repository", func(dir string) {
		tree := b.scratch()
		b.noise(filepath.Join(tree, "data", "large.bin"), 100e6)
		for i := range 200 {
			b.noise(filepath.Join(tree, "data", fmt.Sprint(i%10), fmt.Sprint(i, ".bin")), 2e6)
		}
		b.check(os.WriteFile(filepath.Join(tree, "README.md"), []byte(stalePage), 0o644))
		b.time(b.git(dir, "init", "-q", "--bare", "-b", "main"), b.git(dir, "config", "core.compression", "0"),
			b.git(tree, "--git-dir", dir, "--work-tree", ".", "add", "."), b.git(tree, "--git-dir", dir, "--work-tree", ".", "commit", "-qm", "Start"),
			b.git(dir, "repack", "-adq", "--window=0"))
	})
}

// benchDocs updates the 279-cell table in a 500 MB repository behind git
// http-backend, with no filters on offer. Before each timing someone else
// pushes, so both sides have to fetch. git's side is pull, a copy of the
// finished page, commit and push, in a clone made beforehand; acervo's also asks
// the daemon and renders the page.
func benchDocs(b *bench) {
	root := b.scratch()
	d := &testbed.Daemon{Data: filepath.Join(root, "data"), Settings: "public_url: https://models.example.org"}
	b.check(d.Start())
	b.cleanup(d.Stop)
	acervo := func(cache string, args ...string) *exec.Cmd {
		cmd := b.acervo(args...)
		cmd.Env = append(append(cmd.Env, d.ClientEnv()...), gitrepo.TokenVariable+"=token", "XDG_CACHE_HOME="+cache)
		return cmd
	}
	b.check(demo.Write(filepath.Join(root, "v1"), 1))
	b.time(acervo(b.scratch(), "publish", filepath.Join(root, "v1"), "--release", "v1"))

	server := httptest.NewServer(testbed.GitBackend(b.tool("git"), root, "token"))
	b.cleanup(server.Close)
	url := server.URL + "/site.git"
	other, clone := filepath.Join(root, "other"), filepath.Join(root, "clone")
	b.time(b.git(root, "clone", "-q", "--bare", b.largeRepository(), "site.git"),
		b.git(root, "clone", "-q", "site.git", other), b.git(root, "clone", "-q", "site.git", clone),
		b.git(clone, "remote", "set-url", "origin", strings.Replace(url, "://", "://ana:token@", 1)))

	cache := b.scratch()
	first := b.time(acervo(cache, "docs", "v1", "--repo", url, "--push"))
	b.ratio("docs: a 500 MB repository, first seen", "git clone --depth 1", "", first,
		b.time(b.git(root, "clone", "-q", "--depth", "1", strings.Replace(url, "://", "://ana:token@", 1), b.scratch())))
	b.time(b.git(other, "pull", "-q"))
	finished := filepath.Join(root, "finished.md")
	b.time(b.command("cp", filepath.Join(other, "README.md"), finished))

	for _, row := range []struct {
		work string
		data int64
	}{{"docs: a 500 MB repository, seen before", 1e3}, {"docs: the same, after someone pushed 50 MB", 50e6}} {
		// Each side first catches up, untimed, so that both fetch the same amount.
		after := func(catchUp *exec.Cmd, timed ...*exec.Cmd) timing {
			b.time(catchUp, b.git(other, "pull", "-q"))
			b.noise(filepath.Join(other, "data", rand.Text()), row.data)
			b.check(os.WriteFile(filepath.Join(other, "README.md"), []byte(stalePage), 0o644))
			b.time(b.git(other, "-c", "core.compression=0", "add", "."), b.git(other, "commit", "-qm", "Add data"), b.git(other, "-c", "core.compression=0", "push", "-q"))
			t := b.time(timed...)
			b.time(b.git(other, "pull", "-q"), b.command("cmp", finished, filepath.Join(other, "README.md")))
			return t
		}
		b.compare(row.work, "git pull, commit, push", "1x, under 200 MB", func() timing {
			return after(acervo(cache, "docs", "v1", "--repo", url, "--check"), acervo(cache, "docs", "v1", "--repo", url, "--push"))
		}, func() timing {
			return after(b.git(clone, "pull", "-q"), b.git(clone, "pull", "-q"), b.command("cp", finished, filepath.Join(clone, "README.md")),
				b.git(clone, "commit", "-qam", "Update the page"), b.git(clone, "push", "-q"))
		})
	}
}

// benchImport downloads eight files of 100 MB from a server on loopback, four at
// a time. curl's side also hashes them and flushes them to the disk, as import does.
func benchImport(b *bench) {
	dir := b.scratch()
	b.noise(filepath.Join(dir, "model"), 100e6)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, filepath.Join(dir, "model")) }))
	b.cleanup(server.Close)
	var names, links []string
	for region := range strings.FieldsSeq("AR BO CL CO CR CU MX PE") {
		names, links = append(names, region+".bin"), append(links, server.URL+"/"+region+".bin")
	}
	page := filepath.Join(dir, "page.md")
	b.check(os.WriteFile(page, []byte("<"+strings.Join(links, "> <")+">"), 0o644))
	in := func(cmds ...*exec.Cmd) timing {
		to := b.scratch()
		defer os.RemoveAll(to)
		for _, cmd := range cmds {
			cmd.Dir = to
		}
		return b.time(cmds...)
	}
	b.compare("import of 800 MB", "curl --parallel, openssl sha256, sync", "2x",
		func() timing { return in(b.acervo("import", page, "--to", ".")) },
		func() timing {
			return in(b.command(b.tool("curl"), append([]string{"-sf", "--parallel", "--parallel-immediate", "--parallel-max", "4", "--remote-name-all"}, links...)...),
				b.command(b.tool("openssl"), append([]string{"sha256"}, names...)...), b.command("sync", names...))
		})
}
