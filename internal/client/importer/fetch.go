package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
)

// maxTries bounds the tries in a row that bring no new byte of a file.
const maxTries = 4

// fetch settles one link. Only a failure on this machine is an error.
func (im *Import) fetch(ctx context.Context, h *host, f *File) error {
	name := filepath.Join(im.To, f.Path)
	if info, err := os.Stat(name); err == nil && !im.DryRun {
		if !info.Mode().IsRegular() {
			f.State, f.Problem = Failed, name+" is in the way, and is not a file"
			return nil
		}
		f.State, f.Size = Kept, info.Size()
		return nil
	}
	d := &download{Import: im, File: f, host: h, name: name, part: filepath.Join(im.To, workDir, path.Base(f.Path)+".part")}
	try, done := d.resume, Downloaded
	if im.DryRun {
		try, done = d.probe, Alive
	}
	waits, tries, furthest := backoff.NewExponentialBackOff(), 0, int64(0)
	waits.InitialInterval, waits.Multiplier = 250*time.Millisecond, 3
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try(ctx)
		if tries++; d.reached > furthest {
			furthest, tries = d.reached, 1
			waits.Reset()
		}
		if failure, _ := errors.AsType[linkError](err); !failure.passing || tries == maxTries {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0))

	if _, ofLink := errors.AsType[linkError](err); !ofLink || ctx.Err() != nil {
		f.State = done
		return cmp.Or(ctx.Err(), err)
	}
	f.State, f.Size, f.Problem = Failed, 0, err.Error()
	if from := public(f.from.String()); from != f.URL {
		f.Problem += " (at " + strings.TrimPrefix(from, "file://") + ")"
	}
	return nil
}

// A download is a file on its way.
type download struct {
	*Import
	*File
	host       *host
	name, part string
	reached    int64        // the bytes that the part holds
	unsized    []digest.Ref // what the replies of no stated length have brought
}

// probe reads the file's start, since an error page may come with any status.
func (d *download) probe(ctx context.Context) error {
	reply, err := d.host.get(ctx, d.from, http.Header{"Range": {fmt.Sprintf("bytes=0-%d", check.HeadSize-1)}})
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := contentOf(reply, d.Path)
	if err != nil {
		return err
	}
	if body.unpacked {
		// The range ends in the midst of the packed bytes, so the start is all that there is.
		head, _ := body.Peek(check.HeadSize)
		body.Reader = bufio.NewReaderSize(bytes.NewReader(head), check.HeadSize)
	} else if _, size := extent(reply); size > 0 {
		d.Size = size
	}
	return d.vet(body.Reader)
}

// vet refuses a reply whose start shows that it is not the file.
func (d *download) vet(body *bufio.Reader) error {
	head, err := body.Peek(check.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if impostor := d.Formats.Impostor(d.subject(), head); impostor != "" {
		return linkError{error: errors.New(impostor)}
	}
	if transport.NamedGzip(d.Path) && !transport.StartsAsGzip(body) {
		return linkError{error: errors.New("what came is not gzip, as its name says, so its host may have unpacked it; get the file itself, and map it with --rewrite")}
	}
	return nil
}

func (d *download) subject() check.Subject {
	return d.Formats.Subject(d.Collection, release.Artifact{Path: d.Path, Cell: d.Cell, Ref: digest.Ref{Size: d.Size}})
}

// resume gets the rest of the file, or all of it if the server cannot say that
// it is still the same one, and puts it in place.
func (d *download) resume(ctx context.Context) error {
	reply, start, err := d.request(ctx)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body := content{Reader: bufio.NewReader(reply.Body)}
	if start == 0 {
		if body, err = contentOf(reply, d.Path); err != nil {
			return err
		}
		if err := d.vet(body.Reader); err != nil {
			return err
		}
	}
	_, size := extent(reply)
	from := source{d.URL, versionOf(reply), encodingOf(reply)}
	if body.unpacked {
		size, from = -1, source{} // its ranges are not the file's, so it cannot be resumed
	}

	part, err := durable.Resume(d.part, 0o666)
	if err != nil {
		return err
	}
	defer part.Close()
	bar, hasher := d.Display.Bar(d.Path, max(size, 0)), digest.NewHasher()
	defer bar.Done()
	have, err := part.Rewind(start)
	if err != nil {
		return err
	}
	if _, err := io.Copy(io.MultiWriter(hasher, bar), have); err != nil {
		return err
	}
	if err := os.WriteFile(d.versionFile(), []byte(from.String()), 0o666); err != nil {
		return err
	}
	_, err = fanout.CopyToDisk(body, part, io.MultiWriter(hasher, bar))
	d.Size, d.reached = part.Size(), part.Size()
	if err != nil {
		return err
	}
	if size >= 0 && d.Size != size {
		return linkError{error: fmt.Errorf("the reply was cut short, at %d of %d bytes", d.Size, size), passing: true}
	}
	if err := os.Remove(d.versionFile()); err != nil {
		return err
	}
	if size < 0 && !body.unpacked {
		if err := d.confirm(hasher.Ref()); err != nil {
			part.Discard()
			return err
		}
	}
	if err := (release.Provenance{Path: d.Path, Ref: hasher.Ref(), URL: provenance(d.URL)}).Record(d.To); err != nil {
		return err
	}
	return part.Commit(d.name)
}

// confirm decides on a reply of no stated length, which looks the same whole or
// cut. It counts once two tries agree, none brought more, and the format finds no cut.
func (d *download) confirm(got digest.Ref) error {
	repeated := slices.Contains(d.unsized, got)
	longest := !slices.ContainsFunc(d.unsized, func(earlier digest.Ref) bool { return earlier.Size > got.Size })
	d.unsized = append(d.unsized, got)
	if !repeated || !longest {
		return linkError{error: errors.New("it is unconfirmed: its host states no length, and no two tries brought the same whole file"), passing: true}
	}
	return d.inspect()
}

// A source is what a part is the start of.
type source struct{ url, version, encoding string }

func (s source) String() string { return s.url + "\n" + s.version + "\n" + s.encoding }

func parseSource(text string) (s source) {
	s.url, text, _ = strings.Cut(text, "\n")
	s.version, s.encoding, _ = strings.Cut(text, "\n")
	return s
}

// request asks for what the part lacks, and says at which byte the reply starts.
func (d *download) request(ctx context.Context) (*http.Response, int64, error) {
	saved, _ := os.ReadFile(d.versionFile())
	from := parseSource(string(saved))
	if info, err := os.Stat(d.part); err == nil && from.url == d.URL && from.version != "" {
		reply, err := d.host.get(ctx, d.from, http.Header{"Range": {fmt.Sprintf("bytes=%d-", info.Size())}, "If-Range": {from.version}})
		if failure, _ := errors.AsType[linkError](err); err != nil && failure.status != http.StatusRequestedRangeNotSatisfiable {
			return nil, 0, err
		}
		if err == nil {
			// Some servers honour Range and overlook If-Range.
			same := from == source{d.URL, versionOf(reply), encodingOf(reply)}
			if start, _ := extent(reply); start == 0 || start == info.Size() && same {
				return reply, start, nil
			}
			_ = reply.Body.Close()
		}
	}
	reply, err := d.host.get(ctx, d.from, http.Header{})
	return reply, 0, err
}

// versionFile holds the part's source.
func (d *download) versionFile() string { return d.part + ".version" }

// versionOf returns what If-Range can name a reply's bytes by.
func versionOf(reply *http.Response) string {
	if tag := reply.Header.Get("ETag"); strings.HasPrefix(tag, `"`) {
		return tag
	}
	return reply.Header.Get("Last-Modified")
}

// extent returns the byte at which a reply starts, and its whole file's size, or -1.
func extent(reply *http.Response) (start, size int64) {
	if reply.StatusCode == http.StatusPartialContent {
		start, size = -1, -1
		_, _ = fmt.Sscanf(reply.Header.Get("Content-Range"), "bytes %d-%d/%d", &start, new(int64), &size)
		return start, size
	}
	size, err := strconv.ParseInt(reply.Header.Get("Content-Length"), 10, 64)
	if err != nil {
		return 0, -1
	}
	return 0, size
}

// inspect asks the file's own format whether it is whole, when its server gave no size.
func (d *download) inspect() error {
	file, err := os.Open(d.part)
	if err != nil {
		return err
	}
	defer file.Close()
	found, err := d.Formats.Inspect(d.subject(), file, func() (io.ReaderAt, error) { return file, nil })
	if i := slices.IndexFunc(found.Findings, d.Formats.CutShort); i >= 0 {
		return linkError{error: errors.New("the reply was cut short: " + found.Findings[i].Message), passing: true}
	}
	return err
}
