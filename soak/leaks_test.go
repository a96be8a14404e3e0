//go:build linux

package soak

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/testbed"
)

const (
	// hush is in the name of all that the public must never hear of, so that any trace of it is a leak.
	hush              = "hush"
	privateCollection = hush + "-vault"
	// waiting is a candidate that is never approved or discarded, and must outlast every gc and old dump.
	waiting = hush + "-waiting"
	leak    = "leaks"
)

// keepSecrets gives the cluster a private collection with a release, and a candidate that waits.
func (c *cluster) keepSecrets() {
	private := strings.Replace(definition, "name: "+collection, "name: "+privateCollection+"\nprivate: true", 1)
	must(c.t, os.WriteFile(c.path("private.yaml"), []byte(private), 0o644))
	c.insist("collection", "add", c.path("private.yaml"))
	c.insist(append(c.newSecret(c.fork(), hush+"-first"), "--collection", privateCollection, "--wait")...)
	c.insist(append(c.newSecret(c.fork(), waiting), "--candidate")...)
}

// newSecret writes a folder of bytes that no public release has, and returns the arguments that publish it.
func (c *cluster) newSecret(random *rand.Rand, name string) []string {
	for _, path := range paths {
		file := c.path("folders", name, path)
		must(c.t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, newContent(random, 100+random.IntN(20<<10)).data, 0o644)))
	}
	return []string{"publish", c.path("folders", name), "--release", name}
}

// secretWork returns one job for amid the faults: a private release, or a candidate that is then discarded.
func (c *cluster) secretWork(random *rand.Rand, n node) func() {
	name := fmt.Sprint(hush, "-", random.Uint32())
	publish := c.newSecret(random, name)
	if random.IntN(2) == 0 {
		return func() { _, _ = c.run(n, append(publish, "--collection", privateCollection)...) }
	}
	return func() {
		if _, err := c.run(n, append(publish, "--candidate")...); err == nil {
			_, _ = c.run(n, "discard", name)
		}
	}
}

// publishReviewed publishes a release by way of a candidate.
func (c *cluster) publishReviewed(n node, r *release) error {
	if _, err := c.run(n, append(c.publishArgs(r), "--candidate")...); err != nil {
		return err
	}
	_, err := c.run(n, "approve", r.name)
	return err
}

func (c *cluster) listed(collection string) (entries []api.ReleaseEntry) {
	must(c.t, json.Unmarshal(c.insist("releases", "--format", "json", "--collection", collection), &entries))
	return entries
}

// discardLeftovers discards the candidates of the commands that were cut short.
func (c *cluster) discardLeftovers() {
	for _, entry := range c.listed(collection) {
		if entry.Candidate && entry.Name != waiting {
			c.insist("discard", entry.Name)
		}
	}
}

// checkSecrets pulls all that is secret with the owner's token, and returns the digests of its files.
func (c *cluster) checkSecrets() map[string]bool {
	sums := map[string]bool{}
	pull := func(collection, name string) {
		dir := c.path("user", "pulled", name)
		c.insist("pull", name, "--to", dir, "--collection", collection)
		for _, path := range slices.Concat(paths, ownFiles) {
			got, err := os.ReadFile(filepath.Join(dir, path))
			must(c.t, err)
			sums[sumOf(got)] = true
			if want, err := os.ReadFile(c.path("folders", name, path)); err == nil && !bytes.Equal(got, want) {
				c.violate("%s/%s has changed", name, path)
			}
			if mirrored, _ := os.ReadFile(c.path("nas", collection, name, path)); collection == privateCollection && !bytes.Equal(got, mirrored) {
				c.violate("the mirror that names the private collection lacks %s/%s", name, path)
			}
		}
	}
	pull(collection, waiting)
	for _, entry := range c.listed(privateCollection) {
		pull(privateCollection, entry.Name)
	}
	return sums
}

// lookForLeaks reads as the public does. What is down shows nothing, so it may run amid faults.
func (c *cluster) lookForLeaks() {
	shows := func(where string, data []byte) {
		if bytes.Contains(data, []byte(hush)) {
			c.violate("%s %s a name", where, leak)
		}
	}
	gives := func(where string, err error) {
		if err == nil {
			c.violate("%s %s a file", where, leak)
		}
	}
	for _, p := range c.places() {
		index, _ := p.read("", "index.json")
		shows(p.name, index)
		_, err := p.read(waiting, paths[0])
		gives(p.name, err)
	}
	for _, n := range c.nodes {
		for _, path := range []string{"/", "/metrics", "/feed/" + collection, "/releases/" + collection, api.Prefix + "/collections"} {
			page, _ := get(n.URL + path)
			shows(path, page)
		}
		for _, path := range []string{join(privateCollection, "index.json"), join(privateCollection, "latest", paths[0]), join(collection, "candidates.json")} {
			_, err := get(n.URL + "/files/" + path)
			gives(path, err)
		}
	}
	_, err := get(join(c.hub.URL, "acme", privateCollection, "resolve/main/index.json"))
	gives("the Hub", err)
	// The bucket is not public, but does not name the private collection.
	for _, prefix := range []string{join("mirror", hush), join("mirror", collection, hush)} {
		list, err := c.s3.Client.ListObjectsV2(c.t.Context(), &s3.ListObjectsV2Input{Bucket: new(testbed.Bucket), Prefix: &prefix})
		if err == nil && len(list.Contents) > 0 {
			gives("the S3 mirror", nil)
		}
	}
}

// The soak must fail on a daemon that lacks any of these guards.
func TestSoakSeesLeaks(t *testing.T) {
	onlyInLongRuns(t)
	for _, broken := range []struct{ name, file, right, wrong string }{
		{"to anyone", "registry/access/gatekeeper.go", "return token != nil && token.Covers(collection), err", "return token == nil || token.Covers(collection), err"},
		{"to a mirror", "sync/syncer.go", "return named && !m.About(collection).Public", "return true"},
	} {
		t.Run(broken.name, func(t *testing.T) {
			c := newCluster(t, onDisk, buildBroken(t, broken.file, broken.right, broken.wrong), rand.New(rand.NewPCG(*seed, 0)), new(tally))
			if seen := strings.Join(c.violations(), "\n"); !strings.Contains(seen, leak) {
				t.Errorf("no leak was seen; the violations are %q", seen)
			}
		})
	}
}
