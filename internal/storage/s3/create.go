package s3

import (
	"context"
	"errors"
	"io"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// Create stores a small object, unless there is one at the key. Read it back to
// learn whose it is: of two that race, the service lets one win.
func (b *Bucket) Create(ctx context.Context, key, contentType string, data []byte) error {
	body := BodyOf(data)
	seal, err := b.seal(ctx, body)
	if err != nil {
		return err
	}
	// Some stores ignore the condition below, or do not take it.
	if _, err := b.Stat(ctx, key); !errors.Is(err, fault.NotFound) {
		return err
	}
	_, err = send(ctx, b, key, body, func(c *client, r io.Reader) (*sdk.PutObjectOutput, error) {
		return c.PutObject(ctx, &sdk.PutObjectInput{
			Bucket: b.name(), Key: b.key(key), ContentType: &contentType, IfNoneMatch: new("*"),
			Body: r, ContentLength: &body.Size, ChecksumCRC64NVME: seal.crc, ContentMD5: seal.md5,
		}, unsigned)
	})
	switch codeOf(err) {
	case "PreconditionFailed", "ConditionalRequestConflict":
		return nil
	case "NotImplemented":
		return b.Put(ctx, key, contentType, body)
	}
	return err
}
