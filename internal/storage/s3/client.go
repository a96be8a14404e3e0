package s3

import (
	"cmp"
	"context"
	"net/http"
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

type client struct {
	*sdk.Client
	anonymous bool
}

// connect returns the client, which is made on first use and again after a
// refusal, so that renewed credentials need no restart.
func (b *Bucket) connect(ctx context.Context) (*client, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.current != nil {
		return b.current, nil
	}
	settings, err := b.settings(ctx)
	if err != nil {
		return nil, err
	}
	_, err = settings.Credentials.Retrieve(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	anonymous := err != nil // which is enough to read a public bucket
	if anonymous {
		settings.Credentials = aws.AnonymousCredentials{}
	}
	b.current = &client{sdk.NewFromConfig(settings, b.adjust), anonymous}
	return b.current, nil
}

func (b *Bucket) disconnect() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.current = nil
}

// settings joins the bucket's settings with those of the environment and the AWS profile.
func (b *Bucket) settings(ctx context.Context) (aws.Config, error) {
	httpClient := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		transport.Guard(t, cmp.Or(b.config.Stall, transport.StallLimit))
		t.MaxIdleConnsPerHost = 32
	})
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(b.config.Region), config.WithDefaultRegion("us-east-1"),
		config.WithSharedConfigProfile(b.config.Profile), config.WithHTTPClient(httpClient), config.WithLogger(logging.Nop{}))
	if err != nil {
		return aws.Config{}, fault.Invalid.Errorf("%s: AWS settings: %w", b, err)
	}
	return loaded, nil
}

// adjust makes a client fit every service that speaks S3.
func (b *Bucket) adjust(o *sdk.Options) {
	if b.config.Endpoint != "" {
		o.BaseEndpoint = &b.config.Endpoint
	}
	o.UsePathStyle = o.BaseEndpoint != nil
	o.HTTPSignerV4 = portableSigner{o.HTTPSignerV4}
	o.Retryer = aws.NopRetryer{} // call retries, and can open a body again
	// The SDK's own checksums read each body twice, or frame it in a way
	// that some stores keep as content.
	o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
}

// A portableSigner drops two habits of this SDK that no service needs and Google
// Cloud Storage cannot take: signing Accept-Encoding, which Google rewrites
// before it checks the signature, and naming the operation in the query.
type portableSigner struct{ sdk.HTTPSignerV4 }

func (s portableSigner) SignHTTP(ctx context.Context, credentials aws.Credentials, r *http.Request,
	payloadHash, service, region string, now time.Time, options ...func(*v4.SignerOptions)) error {
	query := r.URL.Query()
	query.Del("x-id")
	r.URL.RawQuery = query.Encode()

	r.Header.Del("Accept-Encoding")
	err := s.HTTPSignerV4.SignHTTP(ctx, credentials, r, payloadHash, service, region, now, options...)
	r.Header.Set("Accept-Encoding", "identity")
	return err
}

// unsigned spares hashing a body for the signature, which covers its checksum.
var unsigned = sdk.WithAPIOptions(v4.SwapComputePayloadSHA256ForUnsignedPayloadMiddleware)
