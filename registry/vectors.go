package registry

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/turns"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/format/fasttext"
)

const (
	vectorRequests = 32      // under way, each with its body in memory
	vectorRoom     = 2 << 30 // bytes of replies that wait in temporary files for their readers
	bytesPerNumber = 12      // the most that one takes in a .vec, with its space
)

// vectorWork bounds the memory, the disk and the processor that requests for vectors take.
// It shares nothing with downloads or pages, so neither waits for it.
type vectorWork struct {
	requests *semaphore.Weighted
	room     *semaphore.Weighted
	cores    *turns.Queue
}

func newVectorWork() vectorWork {
	return vectorWork{
		requests: semaphore.NewWeighted(vectorRequests),
		room:     semaphore.NewWeighted(vectorRoom),
		cores:    turns.NewQueue(max(1, runtime.GOMAXPROCS(0)/2), vectorRequests),
	}
}

// sendVectors answers some words with a .vec. The reply is made whole in a temporary file,
// so that a slow reader holds no turn, and an error never follows half of the vectors.
func (d *daemon) sendVectors(c *gin.Context) error {
	r, model, err := d.artifact(c)
	if err != nil {
		return err
	}
	if r.Definition.FormatOf(model.Cell) != fasttext.BinName {
		return fault.Invalid.Errorf("%s is not a fastText .bin, and only those give vectors on demand", model.Path)
	}
	work := d.anonymous.vectors
	if !work.requests.TryAcquire(1) {
		return turns.ErrFull
	}
	defer work.requests.Release(1)
	text, err := wordsIn(c)
	if err != nil {
		return err
	}

	vec := &vecReply{room: work.room}
	defer vec.close()
	ctx := c.Request.Context()
	err = work.cores.Do(ctx, func() error {
		selection, err := selectionOf(c, text)
		if err != nil {
			return err
		}
		return d.withModel(ctx, model.Ref, selection, func(m *fasttext.Model) error { return vec.fill(ctx, m) })
	})
	if err != nil {
		return err
	}

	name := strings.TrimSuffix(path.Base(model.Path), path.Ext(model.Path)) + "-words.vec"
	c.Header("Content-Type", "text/plain; charset=utf-8")
	c.Header("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	c.Header("Cache-Control", "no-store")
	c.Header(api.UnknownWordsHeader, strconv.Itoa(vec.unknown))
	w := &fileWriter{ResponseWriter: c.Writer, context: c}
	http.ServeContent(w, c.Request, "", time.Time{}, vec.file)
	d.metrics.sent.Add(float64(w.sent))
	return nil
}

// wordsIn returns a request's body or, from a page's form, its first field.
// Any other type counts as text, since curl and Python call every body a form by default.
func wordsIn(c *gin.Context) ([]byte, error) {
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, api.MaxWordsBody)
	var words io.Reader = c.Request.Body
	if form, err := c.Request.MultipartReader(); err == nil {
		if words, err = form.NextPart(); err != nil {
			return nil, fault.Invalid.Errorf("the form has no field of words: %w", err)
		}
	}
	text, err := io.ReadAll(words)
	if err == nil {
		_, err = io.Copy(io.Discard, c.Request.Body) // only at its end does the server watch for the client's leaving
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fault.TooLarge.Errorf("the words are over the limit of %d MiB; %s", api.MaxWordsBody>>20, askInParts)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fault.Invalid.Errorf("the request's body ends too soon")
	}
	return text, err
}

const askInParts = "send them in parts, as `acervo export vec` does"

func selectionOf(c *gin.Context, text []byte) (s fasttext.Selection, err error) {
	if top, asked := c.GetQuery("top"); asked {
		if len(text) > 0 {
			return s, fault.Invalid.Errorf("send words or ask for the top ones, not both")
		}
		if s.Top, err = strconv.Atoi(top); err != nil || s.Top < 1 {
			return s, fault.Invalid.Errorf("top is %.20q, and must be a number from 1 up", top)
		}
		skip := c.DefaultQuery("skip", "0")
		if s.Skip, err = strconv.Atoi(skip); err != nil || s.Skip < 0 {
			return s, fault.Invalid.Errorf("skip is %.20q, and must be a number from 0 up", skip)
		}
	} else if s.Words, err = fasttext.ReadWords(bytes.NewReader(text), api.MaxVectors); err != nil {
		return s, err
	}
	if max(s.Top, len(s.Words)) > api.MaxVectors {
		return s, fault.TooLarge.Errorf("a request may have %s different words; %s", humanize.Comma(api.MaxVectors), askInParts)
	}
	return s, nil
}

// withModel opens a stored model for some words. From a bucket, their rows are fetched first.
func (d *daemon) withModel(ctx context.Context, ref digest.Ref, selection fasttext.Selection, use func(*fasttext.Model) error) error {
	file, err := d.publisher.Open(ctx, ref)
	if err != nil {
		return err
	}
	defer file.Close()
	model, err := selection.Open(file, ref.Size)
	if err != nil {
		return err
	}
	if _, onDisk := file.(*os.File); onDisk {
		return use(model)
	}
	rows, err := durable.Scratch("", "acervo-rows-")
	if err != nil {
		return err
	}
	defer rows.Close()
	if model, err = model.Gather(ctx, rows); err != nil {
		return err
	}
	return use(model)
}

// A vecReply is a .vec in a temporary file, which holds its share of the room until it is closed.
type vecReply struct {
	room    *semaphore.Weighted
	share   int64
	file    *os.File
	unknown int
}

func (v *vecReply) fill(ctx context.Context, m *fasttext.Model) (err error) {
	share := min(int64(m.Len())*int64(m.Dim)*bytesPerNumber, vectorRoom)
	if !v.room.TryAcquire(share) {
		return turns.ErrFull
	}
	v.share = share
	v.unknown = m.Unknown()
	if v.file, err = durable.Scratch("", "acervo-vectors-"); err != nil {
		return err
	}
	return m.WriteVecOn(ctx, v.file, 1)
}

func (v *vecReply) close() {
	if v.file != nil {
		_ = v.file.Close()
	}
	v.room.Release(v.share)
}
