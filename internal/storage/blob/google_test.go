package blob_test

import (
	"crypto/rand"
	"testing"

	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/internal/storage/blob/blobtest"
	"github.com/ingeotec/acervo/internal/storage/s3"
	"github.com/ingeotec/acervo/internal/testbed"
)

// Of the hosted services, Google's strays furthest from what a store asks of S3.
func TestS3OnGoogle(t *testing.T) {
	server := testbed.NewS3(t, testbed.MinIO)
	server.Setenv(t)
	proxy := testbed.NewProxy(t, server.URL)
	proxy.Inject(testbed.Google, testbed.Always, nil)
	blobtest.Run(t, func(*testing.T) blob.Store {
		return blob.NewS3(s3.New(s3.Config{Bucket: testbed.Bucket, Prefix: rand.Text(), Endpoint: proxy.URL}))
	})
}
