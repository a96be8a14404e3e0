//go:build linux

package soak

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
)

const (
	collection = "soak"
	definition = `
name: soak
title: Made-up bytes
regions: [{code: A, name: A}, {code: B, name: B}, {code: C, name: C}, {code: D, name: D}]
kinds: [{name: data, format: bytes, path: "data/{region}.dat"}]
`
	mirrors = 3
	hubRepo = "acme/" + collection
	// patience bounds each wait for something that must happen, on a busy machine too.
	patience = 2 * time.Minute
)

// A cluster is some daemons with all that they use, and a model of what they should hold.
type cluster struct {
	layout
	*model
	t      *testing.T
	binary string
	dir    string
	random *rand.Rand
	tally  *tally
	pace   time.Duration // of one publish to all mirrors, within which a fault comes

	mirrorSettings string
	postgres       *testbed.Postgres // if the daemons share one
	leaked         string            // a token that the old dump takes for active
	mounted        sync.RWMutex      // is locked while the folder mirror's disk is away

	nodes   []node
	s3      *testbed.S3
	s3Proxy *testbed.Proxy
	hub     *hubtest.Hub
	disks   []string // the folders that can be filled

	working sync.WaitGroup
	busy    sync.Map // the names of the workers that are running a command

	mu      sync.Mutex
	clients []*exec.Cmd
	diary   []string
	broken  []string
}

// A node is a daemon, and the proxy through which commands reach it.
type node struct {
	*testbed.Daemon
	proxy *testbed.Proxy
}

func newCluster(t *testing.T, l layout, binary string, random *rand.Rand, tally *tally) *cluster {
	c := &cluster{layout: l, model: newModel(), t: t, binary: binary, dir: t.TempDir(), random: random, tally: tally}
	c.s3, c.hub = testbed.NewS3(t, testbed.MinIO), hubtest.Start(t)
	c.s3Proxy = testbed.NewProxy(t, c.s3.URL)
	c.mount("nas")
	c.mount("user")
	settings := fmt.Sprintf(`mirrors:
  - {name: nas, type: folder, path: %q, collections: [%s, %s]}
  - {name: bucket, type: s3, bucket: %s, prefix: mirror, endpoint: %q}
  - {name: hub, type: huggingface, repo: "acme/{collection}", endpoint: %q, public: true}
`, c.path("nas"), collection, privateCollection, testbed.Bucket, c.s3Proxy.URL, c.hub.URL)
	c.mirrorSettings = settings
	if l.onS3 {
		c.postgres = testbed.NewPostgres(t, c.dir)
		settings += fmt.Sprintf("database: %q\n", c.postgres.URL) + storeSetting(c.s3Proxy.URL)
	} else {
		c.mount("daemon0")
	}
	for i := range l.daemons {
		d := &testbed.Daemon{Binary: binary, Data: c.path(fmt.Sprint("daemon", i)), Settings: settings,
			Env: slices.Concat(c.s3.Env, c.hub.Env(), []string{"XDG_STATE_HOME=" + c.path("state")})}
		must(t, d.Start())
		t.Cleanup(d.Stop)
		c.nodes = append(c.nodes, node{d, testbed.NewProxy(t, d.URL)})
	}
	t.Cleanup(c.working.Wait)

	must(t, os.WriteFile(c.path("soak.yaml"), []byte(definition), 0o644))
	c.insist("collection", "add", c.path("soak.yaml"))
	start, first := time.Now(), c.newRelease(c.fork(), nil)
	c.insist(append(c.publishArgs(first), "--wait")...)
	c.pace = time.Since(start)
	c.acknowledge(first)
	c.keepSecrets()
	c.check()
	return c
}

func storeSetting(endpoint string) string {
	return fmt.Sprintf("store: {type: s3, bucket: %s, prefix: store, endpoint: %q}\n", testbed.Bucket, endpoint)
}

func (c *cluster) path(parts ...string) string { return filepath.Join(c.dir, filepath.Join(parts...)) }

const roomy = "size=2g"

// mount makes a folder a disk of its own, where the test may.
func (c *cluster) mount(name string) {
	dir := c.path(name)
	must(c.t, os.Mkdir(dir, 0o700))
	if err := syscall.Mount("soak", dir, "tmpfs", 0, roomy); err != nil {
		c.t.Logf("%s will not be filled, since a tmpfs cannot be mounted here: %v", name, err)
		return
	}
	c.t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	c.disks = append(c.disks, dir)
}

func (c *cluster) proxies() []*testbed.Proxy {
	proxies := []*testbed.Proxy{c.s3Proxy, c.hub.Front, c.hub.Storage}
	for _, n := range c.nodes {
		proxies = append(proxies, n.proxy)
	}
	return proxies
}

// restart starts a daemon that has ended. For a moment, its port may be some connection's.
func (c *cluster) restart(n node) {
	err := n.Start()
	for deadline := time.Now().Add(patience); err != nil && time.Now().Before(deadline); err = n.Start() {
		if !strings.Contains(tail(n.Log(), 1), "address already in use") {
			break
		}
		time.Sleep(time.Second)
	}
	if err != nil {
		c.t.Fatalf("%s\n%s", tail(err.Error(), 20), c.story())
	}
}

// awaitReady returns once every daemon reaches its database.
func (c *cluster) awaitReady() {
	for _, n := range c.nodes {
		err := eventually(func() error {
			_, err := get(n.URL + "/readyz")
			return err
		})
		if err != nil {
			c.t.Fatalf("%s did not become ready again: %v\n%s", n.Data, err, c.story())
		}
	}
}

// eventually calls do until it succeeds, or else returns its last error.
func eventually(do func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if err := do(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// note adds a line to the story that is told after a violation.
func (c *cluster) note(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.diary = append(c.diary, time.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

func (c *cluster) violate(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if violation := fmt.Sprintf(format, args...); !slices.Contains(c.broken, violation) {
		c.broken = append(c.broken, violation)
	}
}

func (c *cluster) violations() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.broken)
}

// story keeps the commands, the faults and the daemons' logs in a file, and says where.
func (c *cluster) story() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	text := strings.Join(c.diary, "\n")
	for _, n := range c.nodes {
		text += "\n\n" + n.Data + ":\n" + n.Log()
	}
	file, err := os.CreateTemp("", "acervo-soak-*.log")
	must(c.t, err)
	defer file.Close()
	_, err = file.WriteString(text)
	must(c.t, err)
	return "the commands, faults and logs are in " + file.Name()
}

func tail(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}

// A tally counts what was done, over many clusters.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[what]++
}

func (t *tally) kills() (n int) {
	for what, count := range t.counts {
		if strings.HasPrefix(what, "kill ") {
			n += count
		}
	}
	return n
}

func (t *tally) String() (text string) {
	for _, what := range sortedKeys(t.counts) {
		text += fmt.Sprintf("%6d %s\n", t.counts[what], what)
	}
	return text
}

// The harness's own requests carry this name, and pass the proxies unharmed.
const inspector = "soak-inspector"

func fromAcervo(r *http.Request) bool { return r.UserAgent() != inspector }
