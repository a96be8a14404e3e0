package bucket

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/internal/storage/s3"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/sync"
	"github.com/ingeotec/acervo/sync/mirrortest"
)

var v1, v2 = sync.Place{Collection: "demo", Release: "v1"}, sync.Place{Collection: "demo", Release: "v2"}

func fresh(endpoint string) s3.Config {
	return s3.Config{Bucket: testbed.Bucket, Prefix: "public/" + rand.Text(), Endpoint: endpoint}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, m *Mirror, at sync.Place, path string, want []byte) sync.Copy {
	t.Helper()
	got, err := m.bucket.ReadFile(t.Context(), at.Key(path))
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s gives %d bytes and %v, want the %d that were sent", path, len(got), err, len(want))
	}
	copies, err := m.Stat(t.Context(), at, []string{path})
	must(t, err)
	return copies[path]
}

func TestServers(t *testing.T) {
	for _, kind := range []testbed.S3Kind{testbed.MinIO, testbed.MinIOTLS, testbed.SeaweedFS} {
		t.Run(string(kind), func(t *testing.T) {
			server := testbed.NewS3(t, kind)
			server.Setenv(t)
			mirrortest.Run(t, func(*testing.T) sync.Mirror { return New(s3.New(fresh(server.URL)), nil, release.ContentType) })
			t.Run("evidence", func(t *testing.T) { testEvidence(t, server, kind != testbed.SeaweedFS) })
			if kind != testbed.MinIOTLS {
				t.Run("resume and copy in parts", func(t *testing.T) { testParts(t, server) })
				t.Run("faults", func(t *testing.T) { testFaults(t, server) })
			}
			if kind == testbed.MinIO {
				t.Run("errors", func(t *testing.T) { testErrors(t, server) })
				t.Run("versions", func(t *testing.T) { testVersions(t, server) })
			}
			uploads, err := server.Client.ListMultipartUploads(t.Context(), &sdk.ListMultipartUploadsInput{Bucket: new(testbed.Bucket)})
			if must(t, err); len(uploads.Uploads) > 0 {
				t.Errorf("an upload of %s was abandoned", *uploads.Uploads[0].Key)
			}
		})
	}
}

func TestEchoedChecksumIsNoEvidence(t *testing.T) {
	server := testbed.NewS3(t, testbed.Rclone)
	server.Setenv(t)
	testEvidence(t, server, false)
}

func testEvidence(t *testing.T, server *testbed.S3, want bool) {
	config, data := fresh(server.URL), mirrortest.Bytes(1, 3000)
	m := New(s3.New(config), nil, release.ContentType)
	must(t, m.Put(t.Context(), v1, sync.FileOf("voc/MX.tsv.gz", data)))
	if held := holds(t, m, v1, "voc/MX.tsv.gz", data); (held.CRC != nil) != want {
		t.Errorf("has a checksum: got %v, want %v", !want, want)
	}
	head, err := server.Client.HeadObject(t.Context(), &sdk.HeadObjectInput{Bucket: &config.Bucket, Key: new(config.Prefix + "/demo/v1/voc/MX.tsv.gz")})
	if must(t, err); *head.ContentType != "application/gzip" || head.ContentEncoding != nil {
		t.Errorf("served as %s, encoded as %v", *head.ContentType, head.ContentEncoding)
	}
	for info, err := range m.bucket.List(t.Context(), "") {
		if must(t, err); info.Key != "demo/v1/voc/MX.tsv.gz" {
			t.Errorf("%s was left in the bucket", info.Key)
		}
	}
}

func testParts(t *testing.T, server *testbed.S3) {
	proxy := testbed.NewProxy(t, server.URL)
	config, data := fresh(proxy.URL), mirrortest.Bytes(1, blob.PartSize+1000)
	f := sync.FileOf("a.bin", data)

	ctx, kill := context.WithCancel(t.Context())
	proxy.Inject(func(http.ResponseWriter, *http.Request, http.Handler) { kill(); panic(http.ErrAbortHandler) }, 1,
		func(r *http.Request) bool { return r.Method == http.MethodPost && r.URL.Query().Has("uploadId") })
	if err := New(s3.New(config), nil, release.ContentType).Put(ctx, v1, f); !errors.Is(err, context.Canceled) {
		t.Fatalf("a killed upload gives %v", err)
	}

	proxy.Up.Store(0)
	proxy.Inject(testbed.LoseReply, 1, testbed.Method(http.MethodPost))
	m := New(s3.New(config), nil, release.ContentType)
	must(t, m.Put(t.Context(), v1, f))
	f.Twin = &sync.Twin{Place: v1, Path: f.Path}
	must(t, m.Put(t.Context(), v2, f))
	if sent := proxy.Up.Load(); sent > 10_000 {
		t.Errorf("%d bytes were sent of a file that the service had", sent)
	}
	holds(t, m, v1, f.Path, data)
	holds(t, m, v2, f.Path, data)
}

func testFaults(t *testing.T, server *testbed.S3) {
	data := mirrortest.Bytes(1, 300_000)
	for name, c := range map[string]struct{ put, get testbed.Fault }{
		"cut":     {testbed.CutRequest, testbed.CutReply},
		"lost":    {testbed.LoseReply, testbed.LoseReply},
		"stalled": {testbed.Stall, testbed.StallReply},
		"429":     {testbed.Status(429), testbed.Status(429)},
		"500":     {testbed.Status(500), testbed.Status(500)},
		"503":     {testbed.S3Error(503, "SlowDown", "Please reduce your request rate."), testbed.Status(503)},
		"flipped": {testbed.FlipRequest, testbed.Status(502)},
		"expired": {testbed.Expired, testbed.Expired},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := testbed.NewProxy(t, server.URL)
			proxy.Inject(c.put, 1, func(r *http.Request) bool { return r.ContentLength == int64(len(data)) })
			proxy.Inject(c.get, 1, testbed.Method(http.MethodGet))
			config := fresh(proxy.URL)
			config.Stall = time.Second
			m := New(s3.New(config), nil, release.ContentType)
			must(t, m.Put(t.Context(), v1, sync.FileOf("a.bin", data)))
			holds(t, m, v1, "a.bin", data)
			if proxy.Heal() > 0 {
				t.Error("a fault was never met")
			}
		})
	}
}

func testErrors(t *testing.T, server *testbed.S3) {
	f := sync.FileOf("a.bin", []byte("hola"))
	fails := func(m *Mirror, class *fault.Class, words string) {
		t.Helper()
		if err := m.Put(t.Context(), v1, f); !errors.Is(err, class) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want a fault %q that says %q", err, class, words)
		}
	}
	fails(New(s3.New(s3.Config{Bucket: "absent", Endpoint: server.URL}), nil, release.ContentType), fault.Invalid, "the bucket absent does not exist")

	proxy := testbed.NewProxy(t, server.URL)
	proxy.Inject(testbed.Stall, testbed.Always, nil)
	silent := fresh(proxy.URL)
	silent.Stall = 100 * time.Millisecond
	fails(New(s3.New(silent), nil, release.ContentType), fault.Unavailable, "the service does not answer")

	m := New(s3.New(fresh(server.URL)), nil, release.ContentType)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	fails(m, fault.Unauthorized, "none were found")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	fails(m, fault.Unauthorized, "the secret key does not fit")
	server.Setenv(t)
	must(t, m.Put(t.Context(), v1, f))
}

func versionedBucket(t *testing.T, server *testbed.S3) string {
	name := "versioned"
	_, err := server.Client.CreateBucket(t.Context(), &sdk.CreateBucketInput{Bucket: &name})
	must(t, err)
	_, err = server.Client.PutBucketVersioning(t.Context(), &sdk.PutBucketVersioningInput{
		Bucket: &name, VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	must(t, err)
	return name
}

func testVersions(t *testing.T, server *testbed.S3) {
	name := new(versionedBucket(t, server))
	proxy := testbed.NewProxy(t, server.URL)
	m, f := New(s3.New(s3.Config{Bucket: *name, Endpoint: proxy.URL}), nil, release.ContentType), sync.FileOf("a.bin", []byte("hola"))
	must(t, errors.Join(m.Put(t.Context(), v1, f), m.Put(t.Context(), v1, f), m.Put(t.Context(), v1, sync.FileOf("a.bin.md", nil))))

	proxy.Inject(testbed.S3Error(403, "AccessDenied", "Access Denied"), testbed.Always, func(r *http.Request) bool { return r.URL.Query().Has("versions") })
	if remains, err := m.Erase(t.Context(), v1, f); err != nil || !strings.Contains(remains, "old versions of s3://versioned/demo/v1/a.bin") {
		t.Errorf("without the right to list versions, Erase gives %q, %v", remains, err)
	}
	proxy.Heal()
	proxy.Inject(testbed.Google, testbed.Always, nil)
	if remains, err := m.Erase(t.Context(), v1, f); err != nil || !strings.Contains(remains, "the service's own tools") {
		t.Errorf("with versions that have no ids, Erase gives %q, %v", remains, err)
	}
	proxy.Heal()
	if remains, err := m.Erase(t.Context(), v1, f); err != nil || remains != "" {
		t.Errorf("Erase gives %q, %v", remains, err)
	}
	left, err := server.Client.ListObjectVersions(t.Context(), &sdk.ListObjectVersionsInput{Bucket: name})
	if must(t, err); len(left.Versions) != 1 || *left.Versions[0].Key != "demo/v1/a.bin.md" {
		t.Errorf("%d versions are left, want only the other file's", len(left.Versions))
	}
}

// TestRealBucket runs the suite against the bucket that ACERVO_TEST_BUCKET names,
// with the usual AWS settings, under a prefix of its own that it then empties.
func TestRealBucket(t *testing.T) {
	name := os.Getenv("ACERVO_TEST_BUCKET")
	if name == "" {
		t.Skip("set ACERVO_TEST_BUCKET to run against a real bucket")
	}
	mirrortest.Run(t, func(t *testing.T) sync.Mirror {
		bucket := s3.New(s3.Config{Bucket: name, Prefix: "acervo-test-" + rand.Text()})
		t.Cleanup(func() {
			for info, err := range bucket.List(context.Background(), "") {
				must(t, err)
				_, err = bucket.Erase(context.Background(), info.Key)
				must(t, err)
			}
		})
		return New(bucket, nil, release.ContentType)
	})
}
