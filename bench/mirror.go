package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/testbed"
)

func init() {
	suites["mirror"] = mirrorSuite
	suites["mirror-memory"] = mirrorMemorySuite
}

// mirrorSuite sends a region's models to MinIO on loopback, each side to an
// empty bucket and from the page cache. acervo's time is that of `sync --wait`,
// until every replica is verified. The bare PUT sends each file with sendfile
// to a presigned URL, four at a time, with no checksum. The bytes that leave the
// daemon are all that its process writes, to Postgres too.
func mirrorSuite(b *bench) {
	models, r := b.models(), b.mirrorRig()
	r.run("acervo", "publish", models, "--release", "v1", "--allow-missing")
	rclone := b.tool("rclone")
	peer := func(send func() timing) func() timing {
		return func() timing {
			r.empty()
			b.warm(models)
			return send()
		}
	}
	m := b.medians(
		peer(func() timing { return r.run(rclone, "copy", models, "s3:"+testbed.Bucket) }),
		peer(func() timing { return r.run(testbed.PeerPath("s5cmd"), "cp", models+"/", "s3://"+testbed.Bucket+"/") }),
		peer(func() timing { return b.timeCall(func() error { return r.barePut(models) }) }),
		r.firstSync)
	b.ratio("first sync to S3, verified", "rclone", "2x", m[3], m[0])
	b.ratio("", "s5cmd", "1.5x", m[3], m[1])
	b.ratio("", "a bare PUT", "or 0.83x", m[3], m[2])

	r.run(rclone, "copy", models, "s3:"+testbed.Bucket)
	m = b.medians(
		func() timing { return r.run(rclone, "check", models, "s3:"+testbed.Bucket) },
		func() timing { return r.run("acervo", "sync", "--wait") },
		func() timing { return r.run("acervo", "scrub") })
	b.ratio("sync with nothing changed", "rclone check", "10x", m[1], m[0])
	b.ratio("scrub with nothing changed", "rclone check", "10x", m[2], m[0])

	// The release is published while the daemon has no mirror, so that storing it is not counted.
	settings, changed := r.daemon.Settings, testbed.ReferencePath("data/regional-spanish/voc/CU.tsv.gz")
	r.daemon.restart("")
	r.run("acervo", "publish", changed, "--release", "v2", "--from", "v1", "--allow-missing")
	r.daemon.restart(settings)
	r.run("acervo", "sync", "--wait")
	info, err := os.Stat(changed)
	b.check(err)
	b.row("a release with one new file, on S3", words.Bytes(r.daemon.proc("io", "wchar"))+" written", "the file: "+words.Bytes(info.Size()), "", "only that file's bytes")
}

// mirrorMemorySuite gives the daemon's peak while it sends one 6.5 GB file to
// MinIO, has it copied for a second release, and reads both copies back.
func mirrorMemorySuite(b *bench) {
	dir, r := b.scratch(), b.mirrorRig()
	definition, file := filepath.Join(b.scratch(), "large.yaml"), filepath.Join(dir, "MX.bin")
	b.check(os.WriteFile(definition, []byte(`{name: large, title: Large, regions: [{code: MX, name: Mexico}], kinds: [{name: data, format: bytes, path: "data/{region}.bin"}]}`), 0o644))
	b.check(errors.Join(os.WriteFile(file, []byte("large"), 0o644), os.Truncate(file, 6_500_000_000)))
	r.run("acervo", "publish", dir, "--collection", definition, "--release", "v1")
	first := r.firstSync()
	r.run("acervo", "publish", dir, "--collection", definition, "--release", "v2", "--wait")
	r.run("acervo", "scrub", "--deep")
	b.row("the daemon's memory, mirroring a 6.5 GB file", words.Bytes(max(int64(first.peak), r.daemon.peak())), "", "", "under 300 MB")
}

// A mirrorRig is a daemon, and a MinIO server for it to mirror on.
type mirrorRig struct {
	*bench
	server  *testbed.S3
	daemon  daemon
	buckets []string
}

func (b *bench) mirrorRig() *mirrorRig {
	server, err := testbed.StartS3(testbed.MinIO, b.scratch())
	b.check(err)
	b.cleanup(server.Stop)
	return &mirrorRig{b, server, b.daemon(server.Env...), []string{testbed.Bucket}}
}

// run times acervo, or a peer given by its path.
func (r *mirrorRig) run(program string, args ...string) timing {
	cmd := r.command(program, args...)
	if program == "acervo" {
		cmd = r.acervo(args...)
	}
	cmd.Env = slices.Concat(cmd.Env, r.server.Env, r.daemon.ClientEnv())
	return r.time(cmd)
}

// empty clears the buckets, and lets the disk finish before the next timing.
func (r *mirrorRig) empty() {
	for _, bucket := range r.buckets {
		r.run(r.tool("rclone"), "delete", "s3:"+bucket)
	}
	syscall.Sync()
}

// firstSync gives the daemon a new mirror, whose bucket is made only as the timing starts.
func (r *mirrorRig) firstSync() timing {
	r.empty()
	bucket := fmt.Sprint("mirror-", len(r.buckets))
	r.daemon.restart(fmt.Sprintf("mirrors: [{name: archive, type: s3, bucket: %s, endpoint: %q}]", bucket, r.server.URL))
	ctx, daemon := context.Background(), &client.Client{URL: r.daemon.URL, Token: r.daemon.Token}
	_, err := daemon.Sync(ctx, api.Sync{Wait: true}, nil)
	r.check(err)
	_, err = r.server.Client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &bucket})
	r.check(err)
	r.buckets = append(r.buckets, bucket)

	r.warm(r.daemon.blobs())
	t := r.run("acervo", "sync", "--wait")
	status, err := daemon.Status(ctx, "", api.ListBrief)
	r.check(err)
	if status.Mirrors[0].Releases[0].State != api.Verified {
		r.check(fmt.Errorf("the release is not verified: %+v", status))
	}
	t.peak = uint64(r.daemon.peak())
	return t
}

func (r *mirrorRig) barePut(dir string) error {
	return putAll(dir, func(file fs.FileInfo) (string, error) {
		signed, err := s3.NewPresignClient(r.server.Client).PresignPutObject(context.Background(),
			&s3.PutObjectInput{Bucket: new(testbed.Bucket), Key: new(file.Name())})
		if err != nil {
			return "", err
		}
		return signed.URL, nil
	})
}

// putAll sends each file of a folder in one request, four at a time.
func putAll(dir string, sign func(fs.FileInfo) (url string, err error)) error {
	entries, err := os.ReadDir(dir)
	var group errgroup.Group
	group.SetLimit(4)
	for _, entry := range entries {
		group.Go(func() error {
			info, err := entry.Info()
			if err != nil {
				return err
			}
			url, err := sign(info)
			if err != nil {
				return err
			}
			return putFile(url, filepath.Join(dir, entry.Name()))
		})
	}
	return errors.Join(err, group.Wait())
}

func putFile(url, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	request, err := http.NewRequest(http.MethodPut, url, file)
	if err != nil {
		return err
	}
	info, _ := file.Stat()
	request.ContentLength = info.Size()
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("PUT %s: %s", name, reply.Status)
	}
	return nil
}
