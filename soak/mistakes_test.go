//go:build linux

package soak

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/testbed"
)

// mistakes are the faults that an operator makes.
func (c *cluster) mistakes() []fault {
	return []fault{
		{"restore an old dump", c.restoreOldDump},
		{"start an empty catalog on the store", c.startEmptyCatalog},
		{"start a second catalog on the mirrors", c.startSecondCatalog},
		{"restart Postgres", c.restartPostgres},
		{"start with a disk unmounted", c.unmountMirror},
	}
}

// The soak must fail on a daemon that lacks the guard against each of these.
func TestSoakSeesMistakesDoHarm(t *testing.T) {
	onlyInLongRuns(t)
	for _, broken := range []struct {
		name, file, right, wrong string
		strike                   func(*cluster, *rand.Rand) bool
	}{
		{"old dump", "publisher/intake.go", "return err == nil, err", "return false, err", (*cluster).restoreOldDump},
		{"empty catalog", "publisher/store.go", "string(bytes.TrimSpace(owner)) == id", "len(bytes.TrimSpace(owner)) == len(id)", (*cluster).startEmptyCatalog},
		{"second catalog", "catalog/ownership.go", "SELECT id FROM identity", "SELECT repeat('a', 32)", (*cluster).startSecondCatalog},
		{"unmounted disk", "sync/folder/folder.go", "dir := filepath.Join(m.Root, at.Collection)", "dir := m.Root", (*cluster).unmountMirror},
	} {
		t.Run(broken.name, func(t *testing.T) {
			c := newCluster(t, onDisk, buildBroken(t, broken.file, broken.right, broken.wrong), rand.New(rand.NewPCG(*seed, 0)), new(tally))
			c.backUp()
			if !broken.strike(c, c.fork()) {
				t.Skip("the mistake cannot be made here")
			}
			if len(c.violations()) == 0 {
				t.Error("no violation was seen")
			}
			t.Log("seen: ", c.violations())
		})
	}
}

// whileStopped calls do while no daemon and no Postgres runs.
func (c *cluster) whileStopped(do func()) {
	for _, n := range c.nodes {
		n.Stop()
	}
	if c.onS3 {
		c.postgres.Stop()
	}
	do()
	if c.onS3 {
		c.postgres.Start()
	}
	for _, n := range c.nodes {
		c.restart(n)
	}
}

// postgresHome is the folder that has postgres/ in it.
func (c *cluster) postgresHome() string {
	if c.onS3 {
		return c.dir
	}
	return c.path("daemon0")
}

// runAs runs a command straight, with no proxy between and no chance of being killed.
func (c *cluster) runAs(env []string, args ...string) (string, error) {
	cmd := exec.Command(c.binary, args...)
	cmd.Env = slices.Concat(os.Environ(), userEnv(c.t.TempDir()), env)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (c *cluster) runPostgresProgram(args ...string) {
	if output, err := c.runAs([]string{"ACERVO_DATA=" + c.postgresHome()}, append([]string{"postgres"}, args...)...); err != nil {
		c.t.Fatalf("%v: %v\n%s", args, err, output)
	}
}

// backUp makes the dump that the round will restore. It has a token that is revoked later.
func (c *cluster) backUp() {
	c.leaked = string(bytes.TrimSpace(c.insist("token", "create", "leaked")))
	c.whileStopped(func() { c.runPostgresProgram("pg_dump", "--format", "custom", "--file", c.path("old.dump")) })
}

// restoreOldDump puts the round's first state in the catalog's place. All that was acknowledged since must hold.
func (c *cluster) restoreOldDump(random *rand.Rand) bool {
	// gc rightly leaves the bytes of drafts that the dump has never heard of, so none may be under way.
	c.working.Wait()
	for _, p := range c.proxies() {
		p.Heal()
	}
	c.discardLeftovers()
	latest := c.newRelease(random, nil)
	c.insist(c.publishArgs(latest)...)
	c.acknowledge(latest)
	c.insist("token", "revoke", "leaked")
	c.insist("gc", "--older-than", "0s")
	before := c.indexContent()

	c.whileStopped(func() {
		must(c.t, os.RemoveAll(filepath.Join(c.postgresHome(), "postgres")))
		c.runPostgresProgram("--new", "pg_restore", "--dbname", "postgres", "--no-owner", "--single-transaction", c.path("old.dump"))
	})
	if after := c.indexContent(); after != before {
		c.violate("an old dump changed the index from %s to %s", before, after)
	}
	if output, _ := c.runAs([]string{"ACERVO_URL=" + c.nodes[0].URL, "ACERVO_TOKEN=" + c.leaked}, "status"); !strings.Contains(output, "is revoked") {
		c.violate("after an old dump, a revoked token gets: %s", output)
	}
	return true
}

// indexContent is the first daemon's index, without its number and time.
func (c *cluster) indexContent() string {
	var index map[string]json.RawMessage
	data, err := c.places()[0].settled("", "index.json")
	must(c.t, err)
	must(c.t, json.Unmarshal(data, &index))
	delete(index, "sequence")
	delete(index, "updated")
	data, err = json.Marshal(index)
	must(c.t, err)
	return string(data)
}

// stranger is a daemon that is none of the cluster's.
func (c *cluster) stranger(settings string) *testbed.Daemon {
	return &testbed.Daemon{Binary: c.binary, Data: filepath.Join(c.t.TempDir(), "data"), Settings: settings, Env: c.nodes[0].Env}
}

// refused wants a daemon not to start, and to give this reason.
func (c *cluster) refused(d *testbed.Daemon, reason string) {
	err := d.Start()
	if err == nil {
		d.Stop()
	}
	if err == nil || !strings.Contains(err.Error(), reason) {
		c.violate("a daemon that should have said %q gave: %v", reason, err)
	}
}

func (c *cluster) startEmptyCatalog(*rand.Rand) bool {
	d := c.stranger("")
	if c.onS3 {
		d.Settings = storeSetting(c.s3.URL)
	} else {
		must(c.t, os.Mkdir(d.Data, 0o700))
		must(c.t, os.Symlink(c.path("daemon0", "blobs"), filepath.Join(d.Data, "blobs")))
	}
	c.refused(d, "belongs to another catalog")
	return true
}

// startSecondCatalog publishes other bytes under the first release's name. The round's check reads that release on each mirror.
func (c *cluster) startSecondCatalog(random *rand.Rand) bool {
	d := c.stranger(c.mirrorSettings)
	must(c.t, d.Start())
	defer d.Stop()
	dir := c.t.TempDir()
	for _, path := range paths {
		must(c.t, os.WriteFile(filepath.Join(dir, filepath.Base(path)), newContent(random, 100).data, 0o644))
	}
	output, _ := c.runAs(d.ClientEnv(), "publish", dir, "--release", c.acknowledged()[0].name, "--collection", c.path("soak.yaml"), "--wait")
	// A mirror that is spoiling requests may give another error at first.
	for try := 0; try < 5 && strings.Count(output, "another catalog") < mirrors; try++ {
		output, _ = c.runAs(d.ClientEnv(), "sync", "--wait")
	}
	if strings.Count(output, "another catalog") < mirrors {
		c.violate("a second catalog was not refused by each mirror: %s", output)
	}
	return true
}

// restartPostgres does so in good order, under the daemons. One with a store of its own must then still be refused.
func (c *cluster) restartPostgres(*rand.Rand) bool {
	if !c.onS3 {
		pid, parent := c.postmaster()
		return c.signalPostgres(pid, parent, os.Interrupt)
	}
	c.postgres.Stop()
	c.postgres.Start()
	c.refused(c.stranger(fmt.Sprintf("database: %q", c.postgres.URL)), "another daemon is using this database")
	c.awaitReady()
	return true
}

// unmountMirror starts the daemons with an empty folder where the mirror's disk should be.
func (c *cluster) unmountMirror(random *rand.Rand) bool {
	dir := c.path("nas")
	if !slices.Contains(c.disks, dir) {
		return false
	}
	c.mounted.Lock()
	defer c.mounted.Unlock()
	c.whileStopped(func() { must(c.t, syscall.Mount("soak", dir, "tmpfs", 0, roomy)) })
	c.startWork(random, false)
	_, _ = c.runAs(c.nodes[0].ClientEnv(), "scrub") // which makes a pass over each mirror, and must fail on this one
	time.Sleep(c.pace)
	c.whileStopped(func() {
		if written, _ := os.ReadDir(dir); len(written) > 0 {
			c.violate("%s was written where the mirror's disk should have been", written[0].Name())
		}
		must(c.t, syscall.Unmount(dir, syscall.MNT_DETACH))
	})
	return true
}
