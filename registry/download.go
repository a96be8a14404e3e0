package registry

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

const (
	cacheForever = "public, max-age=31536000, immutable"
	cacheNever   = "no-cache"
)

// download serves COLLECTION/RELEASE/PATH, and the index beside the releases.
func (d *daemon) download(c *gin.Context) error {
	pack.Offer(c.Writer.Header())
	name, path, _ := strings.Cut(pathParam(c), "/")
	if path == "" && strings.TrimSuffix(name, release.SignatureSuffix) == release.IndexFile {
		return d.sendIndex(c, name)
	}
	if path == "" && name == release.CandidatesFile {
		return d.sendCandidates(c)
	}
	r, x, err := d.recentRelease(c.Request.Context(), c.Param("collection"), name)
	if err != nil {
		return err
	}
	if name == r.Release {
		c.Header("Cache-Control", cacheForever)
	} else {
		c.Header("Cache-Control", cacheNever)
	}
	return d.sendFile(c, r, x, path)
}

// recentRelease is Catalog.Resolve without a query for a release's own name.
// An alias or an unknown name may have changed on another daemon, so it asks.
func (d *daemon) recentRelease(ctx context.Context, collection, name string) (*catalog.Release, *signing.Index, error) {
	if x, err := d.catalog.RecentIndex(ctx, collection); err == nil && x.Aliases[name] == "" {
		if r, err := d.catalog.ReleaseIn(ctx, x, name); err == nil {
			return r, x, nil
		}
	}
	return d.catalog.Resolve(ctx, collection, name)
}

func (d *daemon) sendIndex(c *gin.Context, name string) error {
	x, err := d.catalog.Index(c.Request.Context(), c.Param("collection"))
	if err != nil {
		return err
	}
	if x.Body == nil { // there are only candidates
		return catalog.NoIndex(x.Collection)
	}
	data := x.Body
	if name != release.IndexFile {
		data = x.Signature
	}
	c.Header("Cache-Control", cacheNever)
	d.send(c, name, digest.Of(data), bytes.NewReader(data))
	return nil
}

// sendFile answers with one of a release's files.
func (d *daemon) sendFile(c *gin.Context, r *catalog.Release, x *signing.Index, path string) error {
	ref, ok := r.Files[path]
	if !ok {
		return r.NoFile(path)
	}
	if err := x.Available(path, ref.Digest); err != nil {
		return err
	}
	switch answered, err := d.sendPacked(c, ref); {
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	case answered:
		return nil
	}
	link, err := d.storeLink(c.Request, path, ref.Digest)
	if err != nil {
		return err
	}
	if link != "" {
		if err := d.publisher.Vouch(c.Request.Context(), ref); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		c.Header("Cache-Control", "no-store") // the link expires
		c.Header("Access-Control-Allow-Origin", "*")
		c.Redirect(http.StatusFound, link)
		return nil
	}
	file, err := d.publisher.Open(c.Request.Context(), ref)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer file.Close()
	d.send(c, path, ref.Digest, file.(io.ReadSeeker))
	return nil
}

// redirectable leaves out HEAD, for which a link is not signed, and conditions
// on an ETag that the bucket does not know.
func redirectable(r *http.Request) bool {
	return r.Method == get && r.Header.Get("If-None-Match")+r.Header.Get("If-Match")+r.Header.Get("If-Range") == ""
}

// storeLink returns where the store itself can answer a request for a file, or "" if the daemon must.
func (d *daemon) storeLink(r *http.Request, name string, sum digest.Digest) (string, error) {
	if !redirectable(r) {
		return "", nil
	}
	// A link's download attribute is lost in a redirect to another origin, and a browser would show a text artifact.
	manner := "attachment"
	if slices.Contains(release.OwnFiles, name) {
		manner = "inline"
	}
	disposition := mime.FormatMediaType(manner, map[string]string{"filename": path.Base(name)})
	return d.store.SignedURL(r.Context(), sum, d.formats.ContentType(name), disposition)
}

func (d *daemon) send(c *gin.Context, path string, sum digest.Digest, content io.ReadSeeker) {
	header := c.Writer.Header()
	header.Set("Content-Type", d.formats.ContentType(path))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Etag", `"`+sum.String()+`"`)
	header.Set("Repr-Digest", "sha-256=:"+base64.StdEncoding.EncodeToString(sum[:])+":")
	w := &fileWriter{ResponseWriter: c.Writer, context: c}
	http.ServeContent(w, c.Request, "", time.Time{}, content)
	d.metrics.sent.Add(float64(w.sent))
}

// A fileWriter gives back the sendfile that gin's writer hides, and drops a
// client that takes less than a stride in strideLimit: about 7 kB a second.
type fileWriter struct {
	gin.ResponseWriter
	context *gin.Context
	sent    int64
}

const (
	smallFile   = 16 << 10 // goes out with its headers, in fewer system calls than sendfile needs
	stride      = 4 << 20
	strideLimit = 10 * time.Minute
)

func (w *fileWriter) ReadFrom(r io.Reader) (int64, error) {
	rest, ok := r.(*io.LimitedReader)
	if !ok || rest.N <= smallFile {
		allowWrite(w.context, stallLimit)
		n, err := io.Copy(w.ResponseWriter, r)
		w.sent += n
		return n, err
	}
	w.WriteHeaderNow()
	connection := w.ResponseWriter.(interface{ Unwrap() http.ResponseWriter }).Unwrap()
	for rest.N > 0 {
		allowWrite(w.context, strideLimit)
		n, err := io.CopyN(connection, rest.R, min(rest.N, stride))
		rest.N -= n
		w.sent += n
		if err != nil {
			return w.sent, err
		}
	}
	return w.sent, nil
}
