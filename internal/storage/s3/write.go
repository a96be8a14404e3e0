package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// Put stores an object in one request, whole or not at all.
func (b *Bucket) Put(ctx context.Context, key, contentType string, body Body) error {
	seal, err := b.seal(ctx, body)
	if err != nil {
		return err
	}
	_, err = send(ctx, b, key, body, func(c *client, r io.Reader) (*sdk.PutObjectOutput, error) {
		if body.Size == 0 {
			r = strings.NewReader("") // or it would be sent as a stream of unknown length
		}
		return c.PutObject(ctx, &sdk.PutObjectInput{
			Bucket: b.name(), Key: b.key(key), ContentType: &contentType,
			Body: r, ContentLength: &body.Size, ChecksumCRC64NVME: seal.crc, ContentMD5: seal.md5,
		}, unsigned)
	})
	return err
}

// Copy has the service copy an object, with its content type. AWS takes up to 5 GB in this way.
func (b *Bucket) Copy(ctx context.Context, from, key string) error {
	checks, err := b.checks(ctx)
	if err != nil {
		return err
	}
	in := &sdk.CopyObjectInput{Bucket: b.name(), Key: b.key(key), CopySource: b.source(from)}
	if checks {
		in.ChecksumAlgorithm = types.ChecksumAlgorithmCrc64nvme
	}
	_, err = call(ctx, b, key, func(c *client) (*sdk.CopyObjectOutput, error) { return c.CopyObject(ctx, in) })
	return err
}

func (b *Bucket) source(key string) *string {
	return new(httpbinding.EscapePath(b.config.Bucket+"/"+*b.key(key), false))
}

// Delete removes an object, if it is there. A bucket with versions keeps its bytes.
func (b *Bucket) Delete(ctx context.Context, key string) error { return b.deleteVersion(ctx, key, nil) }

func (b *Bucket) deleteVersion(ctx context.Context, key string, version *string) error {
	_, err := call(ctx, b, key, func(c *client) (*sdk.DeleteObjectOutput, error) {
		return c.DeleteObject(ctx, &sdk.DeleteObjectInput{Bucket: b.name(), Key: b.key(key), VersionId: version})
	})
	return unlessAbsent(err)
}

// Erase removes an object with its unfinished uploads and its old versions.
// If it cannot see to the versions, it says so in plain words.
func (b *Bucket) Erase(ctx context.Context, key string) (remains string, err error) {
	if err := errors.Join(b.Delete(ctx, key), b.Abort(ctx, key)); err != nil {
		return "", err
	}
	err = b.deleteVersions(ctx, key)
	if err != nil && !errors.Is(err, fault.Unavailable) && ctx.Err() == nil {
		return fmt.Sprintf("old versions of %s/%s, if the bucket keeps versions: %v", b, key, err), nil
	}
	return "", err
}

func (b *Bucket) deleteVersions(ctx context.Context, key string) error {
	in := &sdk.ListObjectVersionsInput{Bucket: b.name(), Prefix: b.key(key)}
	for {
		page, err := call(ctx, b, key, func(c *client) (*sdk.ListObjectVersionsOutput, error) { return c.ListObjectVersions(ctx, in) })
		if codeOf(err) == notImplemented {
			return nil // the service has no versions, as R2 has none
		}
		if err != nil {
			return err
		}
		for _, version := range page.Versions {
			if aws.ToString(version.Key) != *in.Prefix {
				continue
			}
			if version.VersionId == nil { // Google Cloud Storage numbers them in a way of its own
				return errors.New("the service lists one with no S3 version id; delete it with the service's own tools")
			}
			if err := b.deleteVersion(ctx, key, version.VersionId); err != nil {
				return err
			}
		}
		if !aws.ToBool(page.IsTruncated) {
			return nil
		}
		in.KeyMarker, in.VersionIdMarker = page.NextKeyMarker, page.NextVersionIdMarker
	}
}

func unlessAbsent(err error) error {
	if errors.Is(err, fault.NotFound) {
		return nil
	}
	return err
}
