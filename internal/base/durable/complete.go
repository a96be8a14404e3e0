package durable

import (
	"io"
	"os"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// Held returns the offset at which Complete can go on with the named temporary file.
func Held(temporary string) int64 {
	info, err := os.Stat(temporary)
	if err != nil {
		return 0
	}
	return info.Size() / fanout.Align * fanout.Align
}

// Complete continues a temporary file from offset with what r gives, and puts it
// in place as name only if it is verified. The whole file also goes to observer.
//
// If r fails, what came is kept. Wrong bytes are a fault.Mismatch and are
// discarded; an offset past what the file holds is a fault.Busy.
func Complete(temporary, name string, want digest.Ref, offset int64, r io.Reader, observer io.Writer) (err error) {
	defer func() { err = explained(err) }()
	file, err := Resume(temporary, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	if offset > file.Size() {
		return fault.Busy.Errorf("only %d bytes are held, so the file cannot continue at %d", file.Size(), offset)
	}
	// What is held is hashed again, since a crash may have lost some of it.
	held, err := file.Rewind(offset)
	if err != nil {
		return err
	}
	hasher := digest.NewHasher()
	if _, err := fanout.Copy(held, hasher, observer); err != nil {
		return err
	}
	if _, err := fanout.CopyToDisk(io.LimitReader(r, want.Size-offset+1), hasher, observer, file); err != nil {
		return err
	}
	if err := hasher.Verify(want); err != nil {
		file.Discard()
		return err
	}
	return file.Commit(name)
}
