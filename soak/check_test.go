//go:build linux

package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/ingeotec/acervo/internal/testbed"
)

const (
	manifest = "manifest.json"
	partial  = "shows a partial release"
)

var ownFiles = []string{"SHA256SUMS", "SHA256SUMS.minisig", "README.md", manifest}

// A place is where readers find releases. It is read with none of acervo's code.
type place struct {
	name string
	// read gives fs.ErrNotExist for what is absent. With no release, it reads beside them.
	read func(release, path string) ([]byte, error)
}

func (c *cluster) places() (places []place) {
	for i, n := range c.nodes {
		base := n.URL + "/files/" + collection
		places = append(places, place{fmt.Sprint("daemon", i), func(release, path string) ([]byte, error) {
			return get(join(base, release, path))
		}})
	}
	return append(places,
		place{"the folder mirror", func(release, path string) ([]byte, error) {
			if !c.mounted.TryRLock() {
				return nil, errors.New("its disk is not mounted")
			}
			defer c.mounted.RUnlock()
			return os.ReadFile(c.path("nas", collection, release, path))
		}},
		place{"the S3 mirror", func(release, path string) ([]byte, error) {
			object, err := c.s3.Client.GetObject(context.Background(), &s3.GetObjectInput{
				Bucket: new(testbed.Bucket), Key: new(join("mirror/"+collection, release, path))})
			if _, absent := errors.AsType[*types.NoSuchKey](err); absent {
				return nil, fs.ErrNotExist
			} else if err != nil {
				return nil, err
			}
			defer object.Body.Close()
			return io.ReadAll(object.Body)
		}},
		place{"the Hub", func(release, path string) ([]byte, error) {
			if release == "" {
				release = "main"
			}
			return get(join(c.hub.URL+"/"+hubRepo+"/resolve", release, path))
		}})
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
}

func get(url string) ([]byte, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", inspector)
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return io.ReadAll(response.Body)
	case http.StatusNotFound:
		return nil, fs.ErrNotExist
	}
	return nil, errors.New(response.Status)
}

// watch looks for partial releases and for leaks while the faults go on. A place may be down,
// but if it gives a manifest, it must not deny a file or give wrong bytes.
func (c *cluster) watch() (stop func()) {
	ctx, cancel := context.WithCancel(c.t.Context())
	var watchers sync.WaitGroup
	watchers.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(c.pace) {
			c.lookForLeaks()
		}
	})
	for _, p := range c.places() {
		watchers.Go(func() {
			seen := map[*release]bool{}
			for ; ctx.Err() == nil; time.Sleep(c.pace / 10) {
				awaited := c.where(func(r *release) bool { return !seen[r] && !r.abandoned && r.own == nil })
				for _, r := range awaited[max(0, len(awaited)-4):] {
					if _, err := p.read(r.name, manifest); err == nil {
						seen[r] = c.glance(p, r)
					}
				}
			}
		})
	}
	return func() {
		cancel()
		watchers.Wait()
	}
}

func (c *cluster) glance(p place, r *release) (answered bool) {
	for _, path := range slices.Concat(paths, ownFiles) {
		data, err := p.read(r.name, path)
		want, artifact := r.files[path]
		switch {
		case c.harmed(want.sum):
		case errors.Is(err, fs.ErrNotExist):
			c.violate("%s %s: %s has a manifest and no %s", p.name, partial, r.name, path)
		case err != nil:
			return false
		case artifact && !bytes.Equal(data, want.data):
			c.violate("%s gave wrong bytes for %s/%s", p.name, r.name, path)
		}
	}
	c.tally.add("releases read amid faults")
	return true
}

// check holds a settled cluster to the model, and brings the model's doubts to an end.
func (c *cluster) check() {
	places := c.places()
	c.checkIndex(places[0])
	c.mirrored = c.acknowledged()
	clear(c.damaged)
	for _, r := range c.mirrored {
		if r.own == nil {
			c.learn(places[0], r)
		}
	}
	var readers sync.WaitGroup
	for _, p := range places {
		readers.Go(func() { c.checkPlace(p, places[0]) })
	}
	readers.Wait()
	c.lookForLeaks()
	c.checkStore(c.checkSecrets())
	c.checkFiles()
	c.checkDaemons()
}

// settled is read for when the faults have stopped. A daemon may still hold a dead connection.
func (p place) settled(release, path string) (data []byte, err error) {
	_ = eventually(func() error {
		if data, err = p.read(release, path); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return data, err
}

func (c *cluster) checkIndex(daemon place) {
	var index struct {
		Sequence int64
		Aliases  map[string]string
		Releases []struct {
			Name string
			Yank struct{ Reason string }
		}
	}
	data, err := daemon.settled("", "index.json")
	must(c.t, errors.Join(err, json.Unmarshal(data, &index)))
	if index.Sequence < c.lastIndex {
		c.violate("the index went back from %d to %d", c.lastIndex, index.Sequence)
	}
	c.lastIndex = index.Sequence

	listed, found := map[string]bool{}, map[string]string{}
	for _, entry := range index.Releases {
		listed[entry.Name], found["yank "+entry.Name] = true, entry.Yank.Reason
	}
	for _, r := range c.releases {
		if r.acknowledged && !listed[r.name] || r.abandoned && listed[r.name] {
			c.violate("%s: acknowledged is %t, but listed is %t", r.name, r.acknowledged, listed[r.name])
		}
		r.acknowledged, r.abandoned = listed[r.name], !listed[r.name]
	}
	if latest, ok := index.Aliases["latest"]; ok && (!listed[latest] || found["yank "+latest] != "") {
		c.violate("latest is %s, which is yanked or not listed", latest)
	}
	delete(index.Aliases, "latest")
	for alias, target := range index.Aliases {
		found["alias "+alias] = target
	}
	for key := range found {
		if c.settings[key] == nil {
			c.settings[key] = new(setting)
		}
	}
	for key, s := range c.settings {
		if !s.allows(found[key]) {
			c.violate("%s is %q, and should be %q or one of %q", key, found[key], s.acknowledged, s.doubtful)
		}
		*s = setting{acknowledged: found[key]}
	}
}

// learn notes the files that acervo added to a new release, which must never change.
func (c *cluster) learn(daemon place, r *release) {
	r.own = map[string]string{}
	for _, path := range ownFiles {
		data, _ := daemon.settled(r.name, path) // checkPlace reports what is missing
		r.own[path] = sumOf(data)
	}
	sums, _ := daemon.settled(r.name, ownFiles[0])
	for path, file := range r.files {
		if !bytes.Contains(sums, []byte(file.sum+"  "+path+"\n")) {
			c.violate("%s/SHA256SUMS does not have the digest of %s", r.name, path)
		}
	}
	c.tally.add("releases")
}

func (c *cluster) checkPlace(p, daemon place) {
	for _, path := range []string{"index.json", "index.json.minisig"} {
		want, _ := daemon.settled("", path)
		if got, err := p.settled("", path); err != nil || !bytes.Equal(got, want) {
			c.violate("%s does not have the daemon's %s (%v)", p.name, path, err)
		}
	}
	for _, r := range c.releases {
		for _, path := range slices.Concat(paths, ownFiles) {
			data, err := p.settled(r.name, path)
			switch {
			case r.abandoned && errors.Is(err, fs.ErrNotExist):
			case r.abandoned:
				c.violate("%s %s: it has %s/%s, which was never published", p.name, partial, r.name, path)
			case err != nil || !bytes.Equal(data, r.files[path].data) && sumOf(data) != r.own[path] || len(data) == 0:
				c.violate("%s has lost or changed %s/%s (%v)", p.name, r.name, path, err)
			}
		}
	}
}
