package blob_test

import (
	"crypto/rand"
	"errors"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/internal/storage/blob/blobtest"
	"github.com/ingeotec/acervo/internal/storage/s3"
	"github.com/ingeotec/acervo/internal/testbed"
)

func TestS3(t *testing.T) {
	for _, kind := range []testbed.S3Kind{testbed.MinIO, testbed.SeaweedFS} {
		t.Run(string(kind), func(t *testing.T) {
			server := testbed.NewS3(t, kind)
			server.Setenv(t)
			blobtest.Run(t, func(*testing.T) blob.Store {
				return blob.NewS3(s3.New(s3.Config{Bucket: testbed.Bucket, Prefix: rand.Text(), Endpoint: server.URL}))
			})
		})
	}
}

// An upload may have begun although its id never came back.
func TestS3ListsAnUploadWhoseStartWasLost(t *testing.T) {
	server := testbed.NewS3(t, testbed.MinIO)
	server.Setenv(t)
	proxy := testbed.NewProxy(t, server.URL)
	proxy.Inject(testbed.LoseReply, testbed.Always, testbed.Method("POST"))
	store := blob.NewS3(s3.New(s3.Config{Bucket: testbed.Bucket, Endpoint: proxy.URL}))
	if _, err := store.Put(t.Context(), digest.Ref{Size: blob.PartSize + 1}, 0, strings.NewReader("")); !errors.Is(err, fault.Unavailable) {
		t.Fatalf("Put: %v", err)
	}
	for entry, err := range store.List(t.Context()) {
		if err == nil && entry.Unfinished {
			return
		}
	}
	t.Error("gc would not find the upload")
}
