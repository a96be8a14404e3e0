//go:build linux

package soak

import (
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/testbed"
)

var (
	seed  = flag.Uint64("seed", 1, "decides the files, the commands and the faults")
	kills = flag.Int("kills", 0, "go on until so many processes were killed; 0 is one short round of each layout")
)

// TestMain runs the tests in a mount namespace of their own, where it may, so
// that their disks go away however they end.
func TestMain(m *testing.M) {
	const inside = "ACERVO_SOAK_UNSHARED"
	if os.Getenv(inside) == "" {
		again := exec.Command("/proc/self/exe", os.Args[1:]...)
		again.Env, again.Stdout, again.Stderr = append(os.Environ(), inside+"=1"), os.Stdout, os.Stderr
		again.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
		if _ = again.Run(); again.ProcessState != nil {
			os.Exit(again.ProcessState.ExitCode())
		}
	}
	m.Run()
}

// A layout is a way to run acervo.
type layout struct {
	name    string
	daemons int
	onS3    bool
}

var onDisk, onS3 = layout{"disk", 1, false}, layout{"s3", 3, true}

// Each round reads every release so far, so a long run starts afresh after these.
const roundsPerCluster = 3

func TestSoak(t *testing.T) {
	testbed.Tool(t, "minio")
	var flags []string
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags = []string{"-race"}
	}
	binary := build(t, flags...)
	for i, l := range []layout{onDisk, onS3} {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			total := new(tally)
			for n := uint64(0); n == 0 || total.kills() < (*kills+1)/2; n++ {
				before := total.kills()
				t.Run("cluster", func(t *testing.T) {
					c := newCluster(t, l, binary, rand.New(rand.NewPCG(*seed, 2*n+uint64(i))), total)
					for round := 1; ; round++ {
						if c.round(round == roundsPerCluster); len(c.violations()) > 0 {
							t.Fatalf("seed %d, round %d:\n%s\n%s", *seed, round, strings.Join(c.violations(), "\n"), c.story())
						}
						if *kills == 0 || round == roundsPerCluster {
							return
						}
					}
				})
				if total.kills() == before {
					t.Fatal("nothing was killed")
				}
			}
			if total.counts["packed: publish"] == 0 || total.counts["packed: pull"] == 0 {
				t.Error("no packed transfer got through")
			}
			for _, struck := range []string{"cut in a packed GET", "cut in a packed PUT", "flipped bit in a packed GET", "flipped bit in a packed PUT"} {
				if *kills >= 100 && total.counts[struck] == 0 { // a short run may miss one by chance
					t.Errorf("there was no %s", struck)
				}
			}
			t.Logf("seed %d, %d kills:\n%s", *seed, total.kills(), total)
		})
	}
}

// The soak must fail on a daemon that sends a manifest before its artifacts.
func TestSoakSeesWritesOutOfOrder(t *testing.T) {
	onlyInLongRuns(t)
	binary := buildBroken(t, "sync/send.go", "{files[:last], files[last:]}", "{files[last:], files[:last]}")
	c := newCluster(t, onDisk, binary, rand.New(rand.NewPCG(*seed, 0)), new(tally))
	// On a slow network, the wrong order lasts long enough to be seen every time.
	c.s3Proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		time.Sleep(c.pace)
		server.ServeHTTP(w, r)
	}, testbed.Always, func(r *http.Request) bool { return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, ".dat") })
	for range roundsPerCluster {
		c.round(false)
		for _, violation := range c.violations() {
			if strings.Contains(violation, partial) {
				t.Log("seen: ", violation)
				return
			}
		}
	}
	t.Errorf("no partial release was seen; the violations are %q", c.violations())
}

// round strikes with each fault, in a new order, while commands run and some
// are killed, and then checks all that the model knows. With large, a file goes in parts.
func (c *cluster) round(large bool) {
	c.backUp()
	stopWatching := c.watch()
	faults := c.faults()
	c.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	for i, f := range faults {
		c.startWork(c.fork(), large && i == 0)
		random := c.fork()
		time.Sleep(time.Duration(random.Float64() * float64(c.pace)))
		c.note("fault: %s", f.name)
		c.killClients(random)
		if f.strike(random) {
			c.tally.add(f.name)
		}
	}
	c.working.Wait()
	for _, p := range c.proxies() {
		p.Heal()
	}
	c.settle()
	stopWatching()
	c.check()
	c.tally.add("rounds")
}

// fork keeps later choices the same, however many draws timing lets a step make.
func (c *cluster) fork() *rand.Rand { return rand.New(rand.NewPCG(c.random.Uint64(), 0)) }

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func onlyInLongRuns(t *testing.T) {
	if *kills == 0 {
		t.Skip("`make soak` runs this")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func build(t *testing.T, flags ...string) string {
	binary := filepath.Join(t.TempDir(), "acervo")
	must(t, testbed.Build(binary, flags...))
	return binary
}

// buildBroken builds the command as if one of its files had wrong in place of right.
func buildBroken(t *testing.T, file, right, wrong string) string {
	file = filepath.Join(testbed.Root(), file)
	source, err := os.ReadFile(file)
	must(t, err)
	if strings.Count(string(source), right) != 1 {
		t.Fatalf("%s no longer has %q once; choose another line to break", file, right)
	}
	broken, overlay := filepath.Join(t.TempDir(), "broken.go"), filepath.Join(t.TempDir(), "overlay.json")
	must(t, os.WriteFile(broken, []byte(strings.Replace(string(source), right, wrong, 1)), 0o644))
	data, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{file: broken}})
	must(t, err)
	must(t, os.WriteFile(overlay, data, 0o644))
	return build(t, "-overlay", overlay)
}
