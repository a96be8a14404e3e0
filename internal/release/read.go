package release

import (
	"cmp"
	"context"
	"fmt"
	"io"
)

// Where returns the name by which a person finds the artifact: its file on
// this machine, or else its path in the release.
func (a Artifact) Where() string { return cmp.Or(a.Source, a.Path) }

// Read passes an open artifact to use, and names the artifact in use's error.
// The file's Read fails once ctx is done.
func Read(ctx context.Context, source Source, a Artifact, use func(File) error) error {
	file, err := source.Open(ctx, a)
	if err != nil {
		return err
	}
	defer file.Close()
	err = use(struct {
		io.ReadCloser
		io.ReaderAt
	}{Cancellable(ctx, file), file})
	if err != nil {
		return fmt.Errorf("%s: %w", a.Where(), err)
	}
	return nil
}

// Cancellable makes a local file's reads end with ctx, as a request's do.
func Cancellable(ctx context.Context, r io.ReadCloser) io.ReadCloser { return cancellable{ctx, r} }

type cancellable struct {
	ctx context.Context
	io.ReadCloser
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.ReadCloser.Read(p)
}
