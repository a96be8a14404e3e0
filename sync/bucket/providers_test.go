package bucket

import (
	"io"
	"net/http"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/s3"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/sync"
	"github.com/ingeotec/acervo/sync/mirrortest"
)

func TestProviders(t *testing.T) {
	server := testbed.NewS3(t, testbed.MinIO)
	server.Setenv(t)
	versioned := versionedBucket(t, server)
	for _, provider := range testbed.Providers() {
		t.Run(provider.Name, func(t *testing.T) {
			proxy := testbed.NewProxy(t, server.URL)
			proxy.Inject(provider.Quirks, testbed.Always, nil)
			open := func() *Mirror {
				config := fresh(proxy.URL)
				if provider.Versioned {
					config.Bucket = versioned
				}
				return New(s3.New(config), nil, release.ContentType)
			}
			mirrortest.Run(t, func(*testing.T) sync.Mirror { return open() })

			t.Run("erasure leaves nothing", func(t *testing.T) {
				m, f := open(), sync.FileOf("a.bin", []byte("hola"))
				must(t, m.Put(t.Context(), v1, f))
				if remains, err := m.Erase(t.Context(), v1, f); err != nil || remains != "" {
					t.Errorf("Erase gives %q, %v", remains, err)
				}
			})
		})
	}
}

func TestPublicLinksWork(t *testing.T) {
	server := testbed.NewS3(t, testbed.MinIO)
	server.Setenv(t)
	policy := `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"s3:GetObject","Resource":"arn:aws:s3:::models/*"}]}`
	_, err := server.Client.PutBucketPolicy(t.Context(), &sdk.PutBucketPolicyInput{Bucket: new(testbed.Bucket), Policy: &policy})
	must(t, err)
	proxy := testbed.NewProxy(t, server.URL)
	proxy.Inject(testbed.Amazon, testbed.Always, nil)
	t.Setenv("AWS_ENDPOINT_URL", proxy.URL)

	bucket := s3.New(s3.Config{Bucket: testbed.Bucket, Prefix: "c++"})
	base, err := bucket.URL(t.Context())
	must(t, err)
	if "http://"+base.Host != proxy.URL {
		t.Fatalf("links go to %s, and requests to %s", base, proxy.URL)
	}
	m, f := New(bucket, base, release.ContentType), sync.FileOf("voc/año 1+1=2%.txt", []byte("hola"))
	must(t, m.Put(t.Context(), v1, f))
	reply, err := http.Get(m.Link(v1, f.Path))
	must(t, err)
	defer reply.Body.Close()
	if got, _ := io.ReadAll(reply.Body); string(got) != "hola" {
		t.Errorf("%s gives %s", m.Link(v1, f.Path), reply.Status)
	}
}
