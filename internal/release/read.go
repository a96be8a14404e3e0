package release

import (
	"cmp"
	"context"
	"fmt"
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
	if err := use(interruptible{ctx, file}); err != nil {
		return fmt.Errorf("%s: %w", a.Where(), err)
	}
	return nil
}

type interruptible struct {
	ctx context.Context
	File
}

func (f interruptible) Read(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	return f.File.Read(p)
}
