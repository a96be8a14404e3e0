package hubtest

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/storage/hub"
)

const largestObject = 50e9 // without Xet

type object struct {
	file string
	size int64
}

// A grant is what a signed URL allows: to read an object, or to upload one.
type grant struct {
	object
	repo     *repo
	digest   digest.Digest
	partSize int64    // 0 unless the upload is in parts
	etags    []string // by part; nil in a grant to read
}

// sign returns the query that carries a grant.
func (h *Hub) sign(g *grant) string {
	signature := randomHex(16)
	h.grants[signature] = g
	return "?signature=" + signature
}

// SignedPut returns a URL at which storage takes so many bytes in one PUT, for no repo.
func (h *Hub) SignedPut(size int64) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	nowhere := &repo{objects: map[digest.Digest]object{}}
	return h.storageURL + "/lfs/bare" + h.sign(&grant{object: object{filepath.Join(h.dir, randomHex(16)), size}, repo: nowhere, etags: []string{""}})
}

func (h *Hub) batch(r request) (any, error) {
	var body hub.Batch
	if err := r.decode(hub.LFSMediaType, &body); err != nil {
		return nil, err
	}
	if r.Header.Get("Accept") != hub.LFSMediaType || body.Operation != "upload" {
		return nil, refuse(http.StatusUnprocessableEntity, "Invalid batch request")
	}
	if h.overQuota {
		return nil, refuse(http.StatusForbidden, QuotaMessage)
	}
	var answer hub.Batch
	for _, o := range slices.Backward(body.Objects) {
		if _, stored := r.repo.objects[o.Digest]; o.Size > largestObject {
			o.Error = &hub.ObjectError{Status: http.StatusUnprocessableEntity, Message: "Maximum individual file size is 50GB"}
		} else if !stored {
			o.Actions = map[string]hub.Action{
				"upload": h.offer(r, o, slices.Contains(body.Transfers, "multipart")),
				"verify": {URL: r.endpoint() + r.repo.page + ".git/info/lfs/objects/verify"},
			}
		}
		answer.Objects = append(answer.Objects, o)
	}
	return answer, nil
}

func (h *Hub) offer(r request, o hub.Object, multipart bool) hub.Action {
	g := &grant{object: object{filepath.Join(h.dir, randomHex(16)), o.Size}, repo: r.repo, digest: o.Digest, etags: []string{""}}
	query := h.sign(g)
	address := h.storageURL + "/lfs/" + o.Digest.String() + query
	if !multipart || o.Size <= h.partSize {
		return hub.Action{URL: address}
	}
	g.partSize, g.etags = h.partSize, make([]string, (o.Size-1)/h.partSize+1)
	header := map[string]string{"chunk_size": strconv.FormatInt(g.partSize, 10)}
	h.batches++ // every other upload has its part numbers padded
	for i := range g.etags {
		header[fmt.Sprintf("%0*d", 5*(h.batches%2), i+1)] = address + "&partNumber=" + strconv.Itoa(i+1)
	}
	return hub.Action{URL: r.endpoint() + "/api/complete_multipart" + query, Header: header}
}

func (h *Hub) complete(r request) (any, error) {
	var body hub.Completion
	if err := r.decode(hub.LFSMediaType, &body); err != nil {
		return nil, err
	}
	g := h.grants[r.FormValue("signature")]
	if g == nil || r.token() != "" {
		return nil, refuse(http.StatusForbidden, "A completion needs a valid signature and no token")
	}
	if body.Digest != g.digest || len(body.Parts) != len(g.etags) {
		return nil, refuse(http.StatusBadRequest, "InvalidPart")
	}
	for i, part := range body.Parts {
		if part.Number != i+1 || part.ETag == "" || part.ETag != g.etags[i] {
			return nil, refuse(http.StatusBadRequest, "InvalidPart %d", i+1)
		}
	}
	g.repo.objects[g.digest] = g.object
	return success, nil
}

func verify(r request) (any, error) {
	var body hub.Object
	if err := r.decode(plainJSON, &body); err != nil {
		return nil, err
	}
	if stored, ok := r.repo.objects[body.Digest]; !ok || stored.size != body.Size {
		return nil, refuse(http.StatusNotFound, "Object does not exist")
	}
	_, err := io.WriteString(r.reply, "OK")
	return nil, err
}

func listObjects(r request) (any, error) {
	type listedObject struct {
		hub.StoredObject
		OID      string    `json:"oid"` // of the pointer
		Name     string    `json:"filename"`
		PushedAt time.Time `json:"pushedAt"`
	}
	objects := []listedObject{}
	for d, stored := range r.repo.objects {
		pointer := hub.LFSEntry("", digest.Ref{Size: stored.size, Digest: d})
		objects = append(objects, listedObject{StoredObject: hub.StoredObject{Digest: d, Size: stored.size}, OID: pointer.OID})
	}
	slices.SortFunc(objects, func(a, b listedObject) int { return cmp.Compare(a.OID, b.OID) })
	return pageOf(r, objects), nil
}

func erase(r request) (any, error) {
	var body hub.EraseRequest
	body.Deletions.RewriteHistory = true
	if err := r.decode(plainJSON, &body); err != nil {
		return nil, err
	}
	if body.Deletions.RewriteHistory {
		return nil, refuse(http.StatusBadRequest, "This stand-in does not rewrite history")
	}
	for _, d := range body.Deletions.Digests {
		if _, ok := r.repo.objects[d]; !ok {
			return nil, refuse(http.StatusNotFound, "LFS file not found")
		}
		_ = os.Remove(r.repo.objects[d].file)
		delete(r.repo.objects, d)
	}
	return success, nil
}

// file finds the file that the request names, and says in the reply which commit it is of.
func (r request) file() (hub.Change, error) {
	commit, err := r.repo.resolve(r.PathValue("revision"))
	if err != nil {
		return hub.Change{}, err
	}
	r.reply.Header().Set(hub.CommitHeader, commit)
	file, ok := r.repo.commits[commit][r.PathValue("path")]
	if !ok {
		return file, missing(hub.EntryNotFound, "Entry not found")
	}
	return file, nil
}

func (h *Hub) resolve(r request) (any, error) {
	file, err := r.file()
	if err != nil {
		return nil, err
	}
	header := r.reply.Header()
	if file.Key == hub.KeyInline {
		cache := url.URL{Path: "/api/resolve-cache/" + r.repo.kind + "s/" + r.repo.id + "/" + header.Get(hub.CommitHeader) + "/" + file.Path}
		header.Set(hub.LinkedETagHeader, strconv.Quote(file.Entry().OID))
		http.Redirect(r.reply, r.Request, cache.String(), http.StatusTemporaryRedirect)
		return nil, nil
	}
	if h.overQuota && r.repo.private {
		return nil, refuse(http.StatusForbidden, QuotaMessage)
	}
	header.Set(hub.LinkedETagHeader, strconv.Quote(file.Digest.String()))
	header.Set(hub.LinkedSizeHeader, strconv.FormatInt(file.Size, 10))
	query := h.sign(&grant{object: r.repo.objects[file.Digest], digest: file.Digest})
	http.Redirect(r.reply, r.Request, h.storageURL+"/cdn/"+file.Digest.String()+query, http.StatusFound)
	return nil, nil
}

func cached(r request) (any, error) {
	file, err := r.file()
	if err == nil {
		r.reply.Header().Set("ETag", strconv.Quote(file.Entry().OID))
		http.ServeContent(r.reply, r.Request, "", time.Time{}, bytes.NewReader(file.Content))
	}
	return nil, err
}

// storage plays the object store behind the Hub, which knows only signed URLs.
func (h *Hub) storage(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	g := h.grants[r.URL.Query().Get("signature")]
	h.mu.Unlock()
	switch {
	case r.Header.Get("Authorization") != "":
		storageError(w, http.StatusBadRequest, "InvalidArgument")
	case g == nil || (r.Method == http.MethodPut) != (g.etags != nil) || r.Header.Get("Content-Type") != "":
		storageError(w, http.StatusForbidden, "AccessDenied")
	case r.ContentLength < 0:
		storageError(w, http.StatusNotImplemented, "NotImplemented")
	case r.Method == http.MethodPut:
		h.receive(w, r, g)
	case g.file == "":
		storageError(w, http.StatusNotFound, "NoSuchKey")
	default:
		w.Header().Set("ETag", strconv.Quote(xetHash(g.digest)))
		http.ServeFile(w, r, g.file)
	}
}

func storageError(w http.ResponseWriter, status int, code string) {
	http.Error(w, "<Error><Code>"+code+"</Code></Error>", status)
}

func (h *Hub) receive(w http.ResponseWriter, r *http.Request, g *grant) {
	part, _ := strconv.Atoi(cmp.Or(r.URL.Query().Get("partNumber"), "1"))
	offset := int64(part-1) * g.partSize
	if part < 1 || part > len(g.etags) || r.ContentLength != min(cmp.Or(g.partSize, g.size), g.size-offset) {
		storageError(w, http.StatusBadRequest, "IncompleteBody")
		return
	}
	sum, kept := crc32.NewIEEE(), io.Discard
	if h.dir != "" {
		file, err := os.OpenFile(g.file, os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			storageError(w, http.StatusInternalServerError, "InternalError")
			return
		}
		defer file.Close()
		kept = io.NewOffsetWriter(file, offset)
	}
	_, err := io.CopyBuffer(io.MultiWriter(kept, sum), r.Body, make([]byte, 256<<10))

	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		storageError(w, http.StatusBadRequest, "RequestTimeout")
		return
	}
	if g.etags[part-1] = fmt.Sprintf(`"%08x"`, sum.Sum32()); g.partSize == 0 {
		g.repo.objects[g.digest] = g.object
	}
	w.Header().Set("ETag", g.etags[part-1])
}
