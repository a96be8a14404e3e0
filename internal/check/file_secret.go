package check

import (
	"bytes"
	"io"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/secret"
)

var ruleSecret = ErrorRule("file/secret", "The file holds an access token or a private key.",
	"revoke it, and remove it from the file or leave the file out")

// searchedOfNumbers is how much is searched of a file of numbers, whose header may hold its maker's settings.
const searchedOfNumbers = 16 << 20

// A secretSearch looks for secrets in a file's bytes as they go by, and in what is unpacked from them.
type secretSearch struct {
	raw      secret.Finder
	unpacked secret.Finder
	left     int64 // of the raw bytes
	inValues []secret.Find
}

func newSecretSearch() *secretSearch { return &secretSearch{left: math.MaxInt64} }

// Write takes the file's next bytes.
func (s *secretSearch) Write(p []byte) (int, error) {
	if s.left > 0 {
		s.left -= int64(len(p))
		_, _ = s.raw.Write(p) // it never fails
	}
	return len(p), nil
}

// spareNumbers shortens the search if the file's start shows it to be in a binary format.
func (s *secretSearch) spareNumbers(head []byte, recognised *Format) {
	if recognised != nil && bytes.IndexByte(head, 0) >= 0 {
		s.left = searchedOfNumbers
	}
}

// searchRest reads what the format left unread. A failure is kept in the input.
func (in *input) searchRest() {
	_, _ = io.CopyN(io.Discard, in, in.secrets.left)
}

// SearchValue looks for secrets in a value that a format has unpacked by itself. It is not for concurrent use.
func (f *File) SearchValue(column string, value []byte) {
	const enough = 100
	if s := f.input.secrets; len(s.inValues) < enough {
		for _, find := range secret.In(value) {
			s.inValues = append(s.inValues, find)
			f.Add(ruleSecret, 0, "the column %.60q holds %s", column, find.Kind)
		}
	}
}

// report says where the secrets are, and takes them out of what other findings quote.
func (s *secretSearch) report(f *File) {
	finds := s.unpacked.Finish()
	if len(finds) == 0 {
		finds = s.raw.Finish()
	}
	for _, find := range slices.Concat(finds, s.inValues) {
		for i := range f.breaches {
			f.breaches[i].message = find.Hide(f.breaches[i].message)
		}
	}
	if len(s.inValues) > 0 {
		return // those in the raw bytes are the same ones
	}
	for _, find := range finds {
		if find.Line > 0 {
			f.Add(ruleSecret, find.Line, "the line holds %s", find.Kind)
		} else {
			f.Add(ruleSecret, 0, "it holds %s, at byte %s", find.Kind, humanize.Comma(find.Offset))
		}
	}
}
