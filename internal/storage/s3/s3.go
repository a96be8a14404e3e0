// Package s3 is acervo's one way to S3 and the stores that speak its protocol.
//
// Brief faults are retried here, and errors come out in plain words with a
// class: fault.Unavailable when waiting may help. Keys are relative to the
// bucket's prefix, and nothing outside it is touched.
package s3

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/transport"
)

// Config locates a bucket. What it leaves out, and the credentials, come from
// where the AWS tools keep them.
type Config struct {
	Bucket   string `yaml:"bucket"`
	Prefix   string `yaml:"prefix"`
	Region   string `yaml:"region"`
	Endpoint string `yaml:"endpoint"`
	Profile  string `yaml:"profile"`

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

type client struct {
	*sdk.Client
	anonymous bool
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

// URL returns the address at which a public bucket shows its prefix.
func (b *Bucket) URL() (*url.URL, error) {
	endpoint := "https://s3.amazonaws.com"
	if b.config.Region != "" {
		endpoint = "https://s3." + b.config.Region + ".amazonaws.com"
	}
	base, err := url.Parse(cmp.Or(b.config.Endpoint, endpoint))
	if err != nil {
		return nil, err
	}
	base.Path = path.Join("/", base.Path, b.config.Bucket, b.config.Prefix)
	return base, nil
}

func (b *Bucket) name() *string { return &b.config.Bucket }

func (b *Bucket) key(key string) *string {
	return new(strings.TrimPrefix(b.config.Prefix+"/"+key, "/"))
}

// connect returns the client, which is made on first use and again after a
// refusal, so that renewed credentials need no restart.
func (b *Bucket) connect(ctx context.Context) (*client, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.current != nil {
		return b.current, nil
	}
	httpClient := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		transport.Guard(t, cmp.Or(b.config.Stall, transport.StallLimit))
		t.MaxIdleConnsPerHost = 32
	})
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(b.config.Region), config.WithDefaultRegion("us-east-1"),
		config.WithSharedConfigProfile(b.config.Profile), config.WithHTTPClient(httpClient), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fault.Invalid.Errorf("%s: AWS settings: %w", b, err)
	}
	_, err = loaded.Credentials.Retrieve(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	anonymous := err != nil // which is enough to read a public bucket
	b.current = &client{anonymous: anonymous, Client: sdk.NewFromConfig(loaded, func(o *sdk.Options) {
		if anonymous {
			o.Credentials = aws.AnonymousCredentials{}
		}
		if b.config.Endpoint != "" {
			o.BaseEndpoint = &b.config.Endpoint
		}
		o.UsePathStyle = o.BaseEndpoint != nil
		o.Retryer = aws.NopRetryer{} // call retries, and can open a body again
		// The SDK's own checksums read each body twice, or frame it in a way
		// that some stores keep as content.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})}
	return b.current, nil
}

func (b *Bucket) disconnect() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.current = nil
}

// unsigned spares hashing a body for the signature, which covers its checksum.
var unsigned = sdk.WithAPIOptions(v4.SwapComputePayloadSHA256ForUnsignedPayloadMiddleware)
