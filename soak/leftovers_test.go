//go:build linux

package soak

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/internal/testbed"
)

var storeNote = regexp.MustCompile(`/(catalog|revoked-tokens|indexes/` + collection + `|indexes/` + privateCollection + `)$`)

// checkStore wants the blobs of the releases and of what is secret, and after gc nothing else.
func (c *cluster) checkStore(secret map[string]bool) {
	needed := maps.Clone(secret)
	for _, r := range c.mirrored {
		for _, name := range slices.Concat(paths, ownFiles) {
			needed[r.files[name].sum+r.own[name]] = true
		}
	}
	held := filesUnder(c.path("daemon0", "blobs"))
	pages := s3.NewListObjectsV2Paginator(c.s3.Client, &s3.ListObjectsV2Input{Bucket: new(testbed.Bucket), Prefix: new("store/")})
	for pages.HasMorePages() {
		page, err := pages.NextPage(c.t.Context())
		must(c.t, err)
		for _, object := range page.Contents {
			held = append(held, *object.Key)
		}
	}
	for _, name := range held {
		if storeNote.MatchString(name) {
			continue
		}
		if !strings.Contains(name, "/sha256/") || !needed[path.Base(name)] {
			c.violate("gc left %s in the store", name)
		}
	}
	// MinIO lists the uploads of one key at a time, and only large files go in parts.
	for _, r := range c.releases {
		for name, file := range r.files {
			if len(file.data) <= blob.PartSize {
				continue
			}
			for _, key := range []string{"store/sha256/" + file.sum, join("mirror", collection, r.name, name)} {
				c.checkUploads(key)
			}
		}
	}
}

// checkUploads passes over an upload that was aborted while a part was on its
// way. MinIO goes on listing it, but denies that it exists, and no request removes it.
func (c *cluster) checkUploads(key string) {
	list, err := c.s3.Client.ListMultipartUploads(c.t.Context(), &s3.ListMultipartUploadsInput{Bucket: new(testbed.Bucket), Prefix: &key})
	must(c.t, err)
	for _, upload := range list.Uploads {
		_, err := c.s3.Client.ListParts(c.t.Context(), &s3.ListPartsInput{Bucket: new(testbed.Bucket), Key: &key, UploadId: upload.UploadId})
		if err == nil || !strings.Contains(err.Error(), "NoSuchUpload") {
			c.violate("an upload of %s was left unfinished (%v)", key, err)
		}
	}
}

var temporary = regexp.MustCompile(`\.(tmp|part)$|/\.acervo/partial/|/\.acervo-`)

func (c *cluster) checkFiles() {
	for _, name := range filesUnder(c.dir) {
		if temporary.MatchString(name) && filepath.Base(name) != ".acervo-catalog" {
			c.violate("a temporary file was left: %s", name)
		}
	}
	must(c.t, os.RemoveAll(c.path("user", "pulled")))
}

// filesUnder leaves out the files of Postgres and of the harness itself.
func filesUnder(dir string) (names []string) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == "postgres" || entry.Name() == "folders":
			return fs.SkipDir
		case !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	return names
}

// lifelong matches the goroutines that an idle daemon should have: its server,
// its chores, its Postgres, and connections that wait to be used again.
var lifelong = regexp.MustCompile(`registry\.Serve\(|\(\*daemon\)\.serve\.|jobs\.Chore\.Run\(|\(\*Catalog\)\.stay\(|postgres\.\(\*Server\)\.supervise|\(\*persistConn\)\.readLoop|riverqueue/river|jackc/pgx`)

// checkDaemons reads the logs, and ends each daemon to see what its goroutines were doing.
func (c *cluster) checkDaemons() {
	for _, n := range c.nodes {
		name, log := filepath.Base(n.Data), n.Log()
		if crashed(log) {
			c.violate("%s crashed, or had a race", name)
		}
		for line := range strings.Lines(log) {
			if strings.Contains(line, "status=500") {
				c.violate("%s did not know what to make of an error: %s", name, strings.TrimSpace(line))
			}
		}
		stacks := n.Quit()
		if !strings.Contains(stacks, "registry.Serve(") {
			c.violate("%s was not running", name)
		}
		for stack := range strings.SplitSeq(stacks, "\n\n") {
			if strings.Contains(stack, "ingeotec/acervo/") && !lifelong.MatchString(stack) {
				c.violate("%s has a goroutine left:\n%s", name, stack)
			}
		}
		c.restart(n)
	}
}
