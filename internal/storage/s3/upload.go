package s3

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// An Upload is an object being sent in parts. It outlives the process. Once it
// has been completed or aborted, using it gives a fault.NotFound.
type Upload struct {
	Key string
	ID  string

	held map[int32]types.Part // what an earlier process sent
}

// A Part is the service's receipt for one part.
type Part struct {
	ETag string
	CRC  *string
}

// Begin starts an upload.
func (b *Bucket) Begin(ctx context.Context, key, contentType string) (Upload, error) {
	checks, err := b.checks(ctx)
	if err != nil {
		return Upload{}, err
	}
	return b.begin(ctx, key, contentType, checks)
}

// BeginPlain starts an upload without a checksum, the only kind into which some stores copy parts.
func (b *Bucket) BeginPlain(ctx context.Context, key, contentType string) (Upload, error) {
	return b.begin(ctx, key, contentType, false)
}

func (b *Bucket) begin(ctx context.Context, key, contentType string, withCRC bool) (Upload, error) {
	in := &sdk.CreateMultipartUploadInput{Bucket: b.name(), Key: b.key(key), ContentType: &contentType}
	if withCRC {
		in.ChecksumAlgorithm, in.ChecksumType = types.ChecksumAlgorithmCrc64nvme, types.ChecksumTypeFullObject
	}
	out, err := call(ctx, b, key, func(c *client) (*sdk.CreateMultipartUploadOutput, error) { return c.CreateMultipartUpload(ctx, in) })
	if err != nil {
		return Upload{}, err
	}
	return Upload{Key: key, ID: aws.ToString(out.UploadId)}, nil
}

// Resume finds the key's unfinished upload, so that Send skips the parts that
// it holds, or else begins one.
func (b *Bucket) Resume(ctx context.Context, key, contentType string) (Upload, error) {
	ids, err := b.unfinished(ctx, key)
	if err != nil {
		return Upload{}, err
	}
	if len(ids) == 0 {
		return b.Begin(ctx, key, contentType)
	}
	u := Upload{key, ids[len(ids)-1], map[int32]types.Part{}}
	in := &sdk.ListPartsInput{Bucket: b.name(), Key: b.key(key), UploadId: &u.ID}
	for {
		page, err := call(ctx, b, key, func(c *client) (*sdk.ListPartsOutput, error) { return c.ListParts(ctx, in) })
		if errors.Is(err, fault.NotFound) {
			return b.Begin(ctx, key, contentType)
		}
		if err != nil {
			return u, err
		}
		for _, part := range page.Parts {
			u.held[aws.ToInt32(part.PartNumber)] = part
		}
		if !aws.ToBool(page.IsTruncated) {
			return u, nil
		}
		in.PartNumberMarker = page.NextPartNumberMarker
	}
}

// unfinished lists a key's uploads. Asking by the whole key works on every
// store, so no upload's ID has to be kept.
func (b *Bucket) unfinished(ctx context.Context, key string) (ids []string, _ error) {
	out, err := call(ctx, b, key, func(c *client) (*sdk.ListMultipartUploadsOutput, error) {
		return c.ListMultipartUploads(ctx, &sdk.ListMultipartUploadsInput{Bucket: b.name(), Prefix: b.key(key)})
	})
	if err != nil {
		return nil, unlessAbsent(err)
	}
	for _, upload := range out.Uploads {
		if aws.ToString(upload.Key) == *b.key(key) {
			ids = append(ids, aws.ToString(upload.UploadId))
		}
	}
	return ids, nil
}

// Send sends an upload's part, counted from 0, unless the service has those very bytes.
func (b *Bucket) Send(ctx context.Context, u Upload, i int, body Body) (Part, error) {
	number := int32(i + 1)
	seal, err := b.seal(ctx, body)
	if err != nil {
		return Part{}, err
	}
	if held, ok := u.held[number]; ok && aws.ToInt64(held.Size) == body.Size && body.is(held) {
		return Part{aws.ToString(held.ETag), seal.crc}, nil
	}
	out, err := send(ctx, b, u.Key, body, func(c *client, r io.Reader) (*sdk.UploadPartOutput, error) {
		return c.UploadPart(ctx, &sdk.UploadPartInput{
			Bucket: b.name(), Key: b.key(u.Key), UploadId: &u.ID, PartNumber: &number,
			Body: r, ContentLength: &body.Size, ChecksumCRC64NVME: seal.crc, ContentMD5: seal.md5,
		}, unsigned)
	})
	if err != nil {
		return Part{}, err
	}
	return Part{aws.ToString(out.ETag), seal.crc}, nil
}

// is reports whether a listed part is the body, by its CRC or, where the
// listing has none, by the ETag that is usually its MD5.
func (body Body) is(part types.Part) bool {
	if crc := parseCRC(part.ChecksumCRC64NVME); crc != nil {
		return *crc == body.CRC
	}
	sum, err := body.md5()
	return err == nil && hex.EncodeToString(sum) == strings.Trim(aws.ToString(part.ETag), `"`)
}

// CopyPart has the service fill an upload's part, counted from 0, with the
// body that another object holds at an offset. The body is not opened. If the
// service finds other bytes there, it gives a fault.Mismatch.
func (b *Bucket) CopyPart(ctx context.Context, u Upload, i int, body Body, from string, offset int64) (Part, error) {
	in := &sdk.UploadPartCopyInput{
		Bucket: b.name(), Key: b.key(u.Key), UploadId: &u.ID, PartNumber: new(int32(i + 1)),
		CopySource: b.source(from), CopySourceRange: new(byteRange(offset, offset+body.Size)),
	}
	out, err := call(ctx, b, u.Key, func(c *client) (*sdk.UploadPartCopyOutput, error) { return c.UploadPartCopy(ctx, in) })
	if err != nil {
		return Part{}, err
	}
	result := cmp.Or(out.CopyPartResult, new(types.CopyPartResult))
	if crc := parseCRC(result.ChecksumCRC64NVME); crc != nil && *crc != body.CRC {
		return Part{}, fault.Mismatch.Errorf("%s/%s is damaged", b, from)
	}
	return Part{aws.ToString(result.ETag), result.ChecksumCRC64NVME}, nil
}

// Complete joins the parts into an object whose CRC-64/NVME must be crc, and
// aborts the key's other uploads.
func (b *Bucket) Complete(ctx context.Context, u Upload, parts []Part, size int64, crc uint64) error {
	in := &sdk.CompleteMultipartUploadInput{Bucket: b.name(), Key: b.key(u.Key), UploadId: &u.ID, MultipartUpload: new(types.CompletedMultipartUpload)}
	for i, part := range parts {
		in.MultipartUpload.Parts = append(in.MultipartUpload.Parts,
			types.CompletedPart{PartNumber: new(int32(i + 1)), ETag: &part.ETag, ChecksumCRC64NVME: part.CRC})
	}
	if parts[0].CRC != nil {
		in.ChecksumCRC64NVME, in.ChecksumType = formatCRC(crc), types.ChecksumTypeFullObject
	}
	tries := 0
	_, err := call(ctx, b, u.Key, func(c *client) (*sdk.CompleteMultipartUploadOutput, error) {
		tries++
		return c.CompleteMultipartUpload(ctx, in)
	})
	if errors.Is(err, fault.NotFound) && tries > 1 {
		// The first attempt may have worked, and only its reply been lost.
		info, statErr := b.Stat(ctx, u.Key)
		crcFits := info.CRC == nil || *info.CRC == crc
		if statErr == nil && info.Size == size && crcFits {
			err = nil
		}
	}
	if err != nil {
		return err
	}
	return b.Abort(ctx, u.Key)
}

// Abort drops a key's unfinished uploads, whose parts would go on costing money.
func (b *Bucket) Abort(ctx context.Context, key string) error {
	ids, err := b.unfinished(ctx, key)
	for _, id := range ids {
		err = errors.Join(err, b.Drop(ctx, Upload{Key: key, ID: id}))
	}
	return err
}

// Drop aborts one upload.
func (b *Bucket) Drop(ctx context.Context, u Upload) error {
	_, err := call(ctx, b, u.Key, func(c *client) (*sdk.AbortMultipartUploadOutput, error) {
		return c.AbortMultipartUpload(ctx, &sdk.AbortMultipartUploadInput{Bucket: b.name(), Key: b.key(u.Key), UploadId: &u.ID})
	})
	return unlessAbsent(err)
}
