//go:build linux

package soak

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/testbed"
)

// A fault strikes, sees to it that all servers run again, and reports whether it is to be counted.
type fault struct {
	name   string
	strike func(*rand.Rand) bool
}

func (c *cluster) faults() []fault {
	once := []fault{
		{"kill a daemon", c.killDaemon},
		{"kill Postgres", func(*rand.Rand) bool { return c.killPostgres(c.postmaster()) }},
		{"fill a disk", c.fillDisk},
		{"cut and stall connections", c.breakConnections},
		{"flip or lose stored bytes", c.damage},
	}
	if *kills == 0 {
		return slices.Concat(once, c.mistakes())
	}
	return slices.Concat(once, c.mistakes(), once[:2], once[:1], once[:1], []fault{{"kill a process of Postgres", c.killBackend}})
}

// killClients leaves the counting to run, which sees whether the signal came in time.
func (c *cluster) killClients(random *rand.Rand) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, i := range random.Perm(len(c.clients))[:min(len(c.clients), 1+random.IntN(2))] {
		_ = c.clients[i].Process.Kill()
	}
}

func (c *cluster) killDaemon(random *rand.Rand) bool {
	n := pick(random, c.nodes...)
	n.Kill()
	c.restart(n)
	return true
}

// postmaster returns the id of Postgres's first process, and of the one that must be its parent.
func (c *cluster) postmaster() (pid, parent int) {
	dir, parent := c.path("postgres"), os.Getpid()
	if !c.onS3 {
		dir, parent = c.path("daemon0", "postgres"), c.nodes[0].PID()
	}
	data, _ := os.ReadFile(dir + "/data/postmaster.pid")
	first, _, _ := strings.Cut(string(data), "\n")
	pid, _ = strconv.Atoi(first)
	return pid, parent
}

// killBackend makes Postgres drop every connection, and recover from its log.
func (c *cluster) killBackend(random *rand.Rand) bool {
	postmaster, parent := c.postmaster()
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", postmaster))
	children := strings.Fields(string(data))
	if len(children) == 0 || !isChild(postmaster, parent) {
		return false
	}
	pid, _ := strconv.Atoi(pick(random, children...))
	return c.killPostgres(pid, postmaster)
}

func (c *cluster) killPostgres(pid, parent int) bool { return c.signalPostgres(pid, parent, os.Kill) }

// signalPostgres ends a process only if it descends from the harness: its handle
// is taken before its parent is looked at, so a reused id does no harm.
func (c *cluster) signalPostgres(pid, parent int, signal os.Signal) bool {
	process, err := os.FindProcess(pid)
	if err != nil || !isChild(pid, parent) || process.Signal(signal) != nil {
		return false
	}
	// Once it has been waited for, no daemon still passes for ready.
	must(c.t, eventually(func() error {
		if isChild(pid, parent) {
			return fmt.Errorf("process %d outlives its kill", pid)
		}
		return nil
	}))
	c.awaitReady()
	return true
}

func isChild(pid, parent int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", parent))
}

// fillDisk shrinks a disk to about what it holds, for a while.
func (c *cluster) fillDisk(random *rand.Rand) bool {
	if len(c.disks) == 0 {
		return false
	}
	dir, room := pick(random, c.disks...), pick[int64](random, 1, 20<<10, 200<<10)
	resize := func(size string) error { return syscall.Mount("soak", dir, "tmpfs", syscall.MS_REMOUNT, size) }
	must(c.t, eventually(func() error { // it may have grown meanwhile
		var stat syscall.Statfs_t
		if err := syscall.Statfs(dir, &stat); err != nil {
			return err
		}
		return resize(fmt.Sprint("size=", int64(stat.Blocks-stat.Bfree)*stat.Bsize+room))
	}))
	c.note("%s is full", dir)
	c.startWork(random, false)
	time.Sleep(c.pace)
	must(c.t, resize(roomy))
	c.awaitReady()
	return true
}

// breakConnections spoils a few of the next requests at every proxy.
func (c *cluster) breakConnections(random *rand.Rand) bool {
	for _, p := range c.proxies() {
		for range 3 {
			f := pick(random, testbed.CutRequest, testbed.CutReply, testbed.LoseReply, testbed.Status(503), briefly(testbed.Stall), briefly(testbed.StallReply))
			method := pick(random, http.MethodGet, http.MethodPut, http.MethodPost)
			p.Inject(f, 1, func(r *http.Request) bool { return fromAcervo(r) && r.Method == method })
		}
	}
	for _, n := range c.nodes {
		n.proxy.Inject(c.counted("flipped bit", testbed.FlipReply), 1, movesData(http.MethodGet))
		n.proxy.Inject(c.counted("flipped bit", testbed.FlipRequest), 1, movesData(http.MethodPut))
		n.proxy.Inject(c.counted("cut", testbed.CutReply), 1, movesData(http.MethodGet))
		n.proxy.Inject(c.counted("cut", testbed.CutRequest), 1, movesData(http.MethodPut))
	}
	return true
}

func movesData(method string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		return fromAcervo(r) && r.Method == method && strings.HasSuffix(r.URL.Path, ".dat")
	}
}

// counted tallies a fault each time that it strikes packed bytes.
func (c *cluster) counted(name string, f testbed.Fault) testbed.Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		defer func() { // a cut ends in a panic
			if pack.IsPacked(r.Header) || pack.IsPacked(w.Header()) {
				c.tally.add(name + " in a packed " + r.Method)
			}
		}()
		f(w, r, server)
	}
}

// briefly ends a stall with a cut, since waiting for acervo's own limits would take minutes.
func briefly(stall testbed.Fault) testbed.Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		stall(w, r.WithContext(ctx), server)
		panic(http.ErrAbortHandler)
	}
}

// damage harms one copy of a file in each place, and so leaves sound ones to repair it from.
func (c *cluster) damage(random *rand.Rand) bool {
	for _, where := range []string{"store", "nas", "bucket", "hub"} {
		r, path, lose := pick(random, c.mirrored...), pick(random, paths...), random.IntN(3) == 0
		file := r.files[path]
		if !c.harm(file.sum) {
			continue
		}
		c.note("harming %s/%s in the %s; lost: %t", r.name, path, where, lose)
		var wrong []byte
		if !lose {
			wrong = bytes.Clone(file.data)
			wrong[random.IntN(len(wrong))] ^= 1 << random.IntN(8)
		}
		switch key := collection + "/" + r.name + "/" + path; {
		case where == "store" && c.onS3:
			must(c.t, c.replaceObject("store/sha256/"+file.sum, wrong))
		case where == "store":
			must(c.t, replaceFile(c.path("daemon0", "blobs", "sha256", file.sum[:2], file.sum), wrong))
		case where == "nas":
			must(c.t, replaceFile(c.path("nas", key), wrong))
		case where == "bucket":
			must(c.t, c.replaceObject("mirror/"+key, wrong))
		case c.hub.Holds(hubRepo, digest.Of(file.data)):
			must(c.t, c.hub.Damage(hubRepo, digest.Of(file.data)))
		}
	}
	return true
}

// replaceFile writes over a file or, given nil, removes it.
func replaceFile(name string, data []byte) error {
	if data == nil {
		return os.Remove(name)
	}
	return os.WriteFile(name, data, 0o644)
}

func (c *cluster) replaceObject(key string, data []byte) (err error) {
	if data == nil {
		_, err = c.s3.Client.DeleteObject(c.t.Context(), &s3.DeleteObjectInput{Bucket: new(testbed.Bucket), Key: &key})
	} else {
		_, err = c.s3.Client.PutObject(c.t.Context(), &s3.PutObjectInput{Bucket: new(testbed.Bucket), Key: &key, Body: bytes.NewReader(data)})
	}
	return err
}
