package digest

import (
	"errors"
	"io"
)

// Verified reads r, and gives a fault.Mismatch in place of io.EOF unless the
// bytes were the ones wanted. It reads at most one byte past the wanted size.
func Verified(r io.Reader, want Ref) io.Reader {
	return &verified{io.LimitReader(r, want.Size+1), want, NewHasher()}
}

type verified struct {
	r      io.Reader
	want   Ref
	hasher *Hasher
}

func (v *verified) Read(p []byte) (int, error) {
	n, err := v.r.Read(p)
	_, _ = v.hasher.Write(p[:n])
	if errors.Is(err, io.EOF) {
		if mismatch := v.hasher.Verify(v.want); mismatch != nil {
			return n, mismatch
		}
	}
	return n, err
}
