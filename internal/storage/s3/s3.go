// Package s3 is acervo's one way to S3 and the stores that speak its protocol.
//
// Brief faults are retried here, and errors come out in plain words with a
// class: fault.Unavailable when waiting may help. Keys are relative to the
// bucket's prefix, and nothing outside it is touched.
package s3

import (
	"context"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// Config locates a bucket. What it leaves out, and the credentials, come from
// where the AWS tools keep them.
type Config struct {
	// Bucket is the name of an S3 bucket that exists. It is required for S3.
	Bucket string `yaml:"bucket"`
	// Prefix is the folder in the bucket that acervo keeps to. By default it uses the whole bucket.
	Prefix string `yaml:"prefix"`
	// Region is the bucket's region. The default comes from `AWS_REGION` or the profile, or else is `us-east-1`.
	Region string `yaml:"region"`
	// Endpoint is the service's URL. For S3, the default comes from `AWS_ENDPOINT_URL` or the profile, or else is Amazon's.
	Endpoint string `yaml:"endpoint"`
	// Profile names the profile in `~/.aws` that holds the credentials. The default comes from `AWS_PROFILE`.
	Profile string `yaml:"profile"`

	Stall time.Duration `yaml:"-"` // transport.StallLimit if 0
}

// A Bucket is the part of a bucket under one prefix. It is safe for concurrent use.
type Bucket struct {
	config Config

	mu      sync.Mutex
	current *client

	probing   sync.Mutex
	checksCRC *bool
}

// New returns a bucket without making a request.
func New(c Config) *Bucket {
	c.Prefix = strings.Trim(path.Clean("/"+c.Prefix), "/")
	return &Bucket{config: c}
}

// String returns the bucket's s3:// URL.
func (b *Bucket) String() string { return "s3://" + path.Join(b.config.Bucket, b.config.Prefix) }

// Location tells the bucket from one of the same name on another service.
func (b *Bucket) Location() string {
	if b.config.Endpoint == "" {
		return b.String()
	}
	return b.String() + " at " + strings.TrimRight(b.config.Endpoint, "/")
}

// URL returns the address at which a public bucket shows its prefix. The region
// and the endpoint are those that requests go to, wherever they were set.
func (b *Bucket) URL(ctx context.Context) (*url.URL, error) {
	settings, err := b.settings(ctx)
	if err != nil {
		return nil, err
	}
	options := sdk.NewFromConfig(settings, b.adjust).Options()
	endpoint, err := options.EndpointResolverV2.ResolveEndpoint(ctx, sdk.EndpointParameters{
		Bucket: b.name(), Region: &options.Region, Endpoint: options.BaseEndpoint,
		ForcePathStyle: new(true), // a name with dots fits no certificate as part of a host name
	})
	if err != nil {
		return nil, fault.Invalid.Errorf("%s: AWS settings: %w", b, err)
	}
	base := endpoint.URI
	if strings.HasSuffix(base.Hostname(), ".r2.cloudflarestorage.com") {
		return nil, fault.Invalid.Errorf("R2 serves no public files at its S3 endpoint; give the bucket's own domain as `public_url`")
	}
	base.Path, base.RawPath = path.Join("/", base.Path, b.config.Prefix), ""
	return &base, nil
}

func (b *Bucket) name() *string { return &b.config.Bucket }

func (b *Bucket) key(key string) *string {
	return new(strings.TrimPrefix(b.config.Prefix+"/"+key, "/"))
}
