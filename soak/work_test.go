//go:build linux

package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/internal/testbed"
)

var paths = []string{"data/A.dat", "data/B.dat", "data/C.dat", "data/D.dat"}

// startWork gives a command to each worker that has none.
func (c *cluster) startWork(random *rand.Rand, large bool) {
	start := func(worker string, prepare func(node) func()) {
		n := pick(random, c.nodes...)
		if _, busy := c.busy.LoadOrStore(worker, true); !busy {
			work := prepare(n)
			c.working.Go(func() {
				defer c.busy.Delete(worker)
				work()
			})
		}
	}
	// Both publishers send the same new file, so that their uploads meet.
	shared := newContent(random, pick(random, 1, 70<<10, 300<<10, 1200<<10))
	if large {
		shared = newContent(random, blob.PartSize+1<<20)
	}
	for _, worker := range []string{"publisher", "other publisher"} {
		start(worker, func(n node) func() {
			r := c.newRelease(random, &shared)
			reviewed := random.IntN(3) == 0
			return func() {
				var err error
				if reviewed {
					err = c.publishReviewed(n, r)
				} else {
					_, err = c.run(n, c.publishArgs(r)...)
				}
				if err == nil {
					c.acknowledge(r)
				}
			}
		})
	}
	start("secretive publisher", func(n node) func() { return c.secretWork(random, n) })
	known := c.acknowledged()
	start("puller", func(n node) func() {
		r, args := pick(random, known...), pick(random, nil, nil, []string{"--from", c.path("nas")})
		dir := c.path("user", "pulled", r.name)
		c.unpulled[dir] = r
		return func() {
			_, err := c.run(n, append([]string{"pull", r.name, "--to", dir}, args...)...)
			c.checkPulled(dir, r, err == nil)
		}
	})
	start("editor", func(n node) func() {
		r, alias, reason := pick(random, known...).name, pick(random, "stable", "paper"), fmt.Sprint("reason ", random.Uint32())
		type edit struct {
			key, value string
			args       []string
		}
		e := pick(random,
			edit{"alias " + alias, r, []string{"alias", alias, r}},
			edit{"yank " + r, reason, []string{"yank", r, "--reason", reason}},
			edit{"yank " + r, "", []string{"yank", r, "--undo"}})
		return func() {
			_, err := c.run(n, e.args...)
			c.set(e.key, e.value, err == nil)
		}
	})
	start("collector", func(n node) func() {
		idle := pick(random, "0s", "1s")
		return func() { _, _ = c.run(n, "gc", "--older-than", idle) }
	})
	start("scrubber", func(n node) func() {
		deep := fmt.Sprint("--deep=", random.IntN(4) == 0)
		return func() {
			report, _ := c.run(n, "scrub", deep, "--format", "json")
			c.checkScrubbed(report)
		}
	})
}

// newRelease writes a folder of new files, and of files that earlier publishes had, finished or not.
func (c *cluster) newRelease(random *rand.Rand, shared *content) *release {
	c.lock.Lock()
	defer c.lock.Unlock()
	r := &release{name: fmt.Sprint("r", len(c.releases)), files: map[string]content{}}
	for i, path := range paths {
		switch {
		case i == 0 && shared != nil:
			r.files[path] = *shared
		case i == 2 && len(c.releases) > 0:
			r.files[path] = pick(random, c.releases...).files[paths[1]]
		case i == 3 && len(c.releases) > 0 && random.IntN(4) > 0:
			r.files[path] = pick(random, c.releases...).files[path]
		default:
			r.files[path] = newContent(random, 100+random.IntN(40<<10))
		}
		name := c.path("folders", r.name, path)
		must(c.t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, r.files[path].data, 0o644)))
	}
	c.releases = append(c.releases, r)
	return r
}

func (c *cluster) publishArgs(r *release) []string {
	return []string{"publish", c.path("folders", r.name), "--release", r.name}
}

// run runs a command through a daemon's proxy. It may fail, or be killed, but not crash or hang.
func (c *cluster) run(n node, args ...string) (stdout []byte, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	var out, messages bytes.Buffer
	cmd := exec.CommandContext(ctx, c.binary, args...)
	if !slices.Contains(args, "--collection") {
		cmd.Args = append(cmd.Args, "--collection", collection)
	}
	cmd.Stdout, cmd.Stderr = &out, &messages
	cmd.Env = append(userEnv(c.path("user")), "ACERVO_URL="+n.proxy.URL, "ACERVO_TOKEN="+c.token())
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c.mu.Lock()
	c.clients = append(c.clients, cmd)
	c.mu.Unlock()
	err = cmd.Wait()
	c.mu.Lock()
	c.clients = slices.DeleteFunc(c.clients, func(other *exec.Cmd) bool { return other == cmd })
	c.mu.Unlock()

	line := strings.ReplaceAll(strings.Join(args, " "), c.dir+"/", "")
	c.note("%s on %s: %v %s", line, filepath.Base(n.Data), err, bytes.TrimSpace(messages.Bytes()))
	switch {
	case ctx.Err() != nil:
		c.violate("`%s` hung", line)
	case crashed(messages.String()):
		c.violate("`%s` crashed:\n%s", line, &messages)
	case cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL:
		c.tally.add("kill a client")
	case err == nil:
		c.tally.add("succeeded: " + args[0])
		if strings.Contains(out.String(), "packed into") {
			c.tally.add("packed: " + args[0])
		}
	default:
		c.tally.add("failed: " + args[0])
	}
	if err != nil {
		err = fmt.Errorf("`%s`: %w: %s", line, err, &messages)
	}
	return out.Bytes(), err
}

// token reads the first daemon's file, since a restart writes to the Daemon.
func (c *cluster) token() string {
	token, _ := os.ReadFile(c.path("daemon0", "admin.token"))
	return string(token)
}

// userEnv is the environment of a user whose files are all under home.
func userEnv(home string) []string {
	return append([]string{"HOME=" + home, "ACERVO_DATA=" + filepath.Join(home, "data"), "GORACE=atexit_sleep_ms=0"}, testbed.Offline...)
}

func crashed(output string) bool {
	return strings.Contains(output, "panic:") || strings.Contains(output, "fatal error:") || strings.Contains(output, "DATA RACE")
}

// insist runs a command that must succeed now that the faults have stopped. The
// first tries may meet what is left of them, such as a connection that is dead.
func (c *cluster) insist(args ...string) (stdout []byte) {
	err := eventually(func() (err error) {
		stdout, err = c.run(c.nodes[0], args...)
		return err
	})
	if err != nil {
		c.t.Fatalf("with no fault left: %v\n%s\n%s", err, strings.Join(c.violations(), "\n"), c.story())
	}
	return stdout
}

// settle does what users would do after trouble: they run some commands again,
// and give up on others.
func (c *cluster) settle() {
	c.awaitReady()
	c.insist("sync", "--wait")
	c.checkScrubbed(c.insist("scrub", "--deep", "--format", "json"))
	c.discardLeftovers()
	random := c.fork()
	for _, r := range c.where(func(r *release) bool { return !r.acknowledged && !r.abandoned }) {
		if random.IntN(2) == 0 {
			c.insist(c.publishArgs(r)...)
			c.acknowledge(r)
		}
	}
	for dir, r := range c.unpulled {
		c.insist("pull", r.name, "--to", dir)
		c.checkPulled(dir, r, true)
	}
	clear(c.unpulled)
	c.insist("gc", "--older-than", "0s")
	c.insist("sync", "--wait")
	c.insist("sync", "--wait", "--collection", privateCollection)
}

// checkPulled holds any file that has its name to the model, and a finished pull to having them all.
func (c *cluster) checkPulled(dir string, r *release, finished bool) {
	for path, want := range r.files {
		data, err := os.ReadFile(filepath.Join(dir, path))
		if (finished || !errors.Is(err, fs.ErrNotExist)) && !bytes.Equal(data, want.data) {
			c.violate("a pull of %s (finished: %t) left wrong bytes for %s (%v)", r.name, finished, path, err)
		}
	}
}

// checkScrubbed keeps a scrub from hiding, by its repairs, damage that acervo did itself.
func (c *cluster) checkScrubbed(report []byte) {
	var scrubbed api.Scrubbed
	_ = json.Unmarshal(report, &scrubbed) // a scrub that was cut short reports nothing
	for _, d := range scrubbed.Damage {
		if r := c.named(d.Release); r == nil || !c.harmed(r.files[d.Path].sum) {
			c.violate("a scrub found damage that the harness did not do: %+v", d)
		}
	}
}
