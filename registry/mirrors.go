package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/sync"
)

func (d *daemon) listReleaseMirrors(c *gin.Context) error {
	r, _, err := d.catalog.Resolve(c.Request.Context(), c.Param("collection"), c.Param("release"))
	if err != nil {
		return err
	}
	mirrors, err := d.syncer.ReleaseMirrors(c.Request.Context(), r)
	d.mirrorNamer(c).rename(mirrors)
	return reply(c, mirrors, err)
}

// A mirrorNamer returns the name under which a caller sees a mirror.
type mirrorNamer func(name string, public bool) string

// mirrorNamer shows private mirrors' names only to those who may see the status.
func (d *daemon) mirrorNamer(c *gin.Context) mirrorNamer {
	if _, err := d.catalog.Authorize(c.Request.Context(), api.Publish); err != nil {
		return d.publicMirrorName
	}
	return func(name string, _ bool) string { return name }
}

// publicMirrorName calls a private mirror by its place in the settings.
func (d *daemon) publicMirrorName(name string, public bool) string {
	if public {
		return name
	}
	place := 1 + slices.IndexFunc(d.syncer.Mirrors, func(m sync.Named) bool { return m.Name == name })
	return fmt.Sprintf("(private %d)", place)
}

func (name mirrorNamer) rename(mirrors []api.ReleaseMirror) {
	for i, m := range mirrors {
		mirrors[i].Name = name(m.Name, m.Public)
	}
}

func (d *daemon) sync(c *gin.Context) error {
	request, err := decode[api.Sync](c)
	if err != nil {
		return err
	}
	if err := d.catalog.RequireCover(c.Request.Context(), request.Collection); err != nil {
		return err
	}
	return stream(c, func(ctx context.Context, progress *sync.Progress) ([]api.Mirror, error) {
		return d.syncer.Sync(ctx, *request, progress)
	})
}

func (d *daemon) scrub(c *gin.Context) error {
	request, err := decode[api.Scrub](c)
	if err != nil {
		return err
	}
	return stream(c, func(ctx context.Context, progress *sync.Progress) (api.Scrubbed, error) {
		return d.syncer.Scrub(ctx, *request, progress)
	})
}

// stream answers a request that may take hours with lines of JSON: progress,
// which also keeps proxies from giving up, and then the result or the problem.
func stream[T any](c *gin.Context, work func(context.Context, *sync.Progress) (T, error)) error {
	var (
		progress sync.Progress
		result   T
		done     = make(chan error, 1)
	)
	ctx := c.Request.Context()
	go func() {
		var err error
		result, err = work(ctx, &progress)
		done <- err
	}()
	write := func(update api.Update[T]) {
		c.Header("Content-Type", "application/x-ndjson")
		c.Header("X-Accel-Buffering", "no")
		c.Status(http.StatusOK)
		allowWrite(c, stallLimit)
		_ = json.NewEncoder(c.Writer).Encode(update) // a client that has gone ends ctx
		c.Writer.Flush()
	}
	for ticks := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-ticks:
			write(api.Update[T]{Progress: progress.Now()})
		case err := <-done:
			if err == nil {
				write(api.Update[T]{Result: &result})
			} else if c.Writer.Written() {
				write(api.Update[T]{Problem: new(problemOf(c, err))})
			}
			return err
		}
	}
}
