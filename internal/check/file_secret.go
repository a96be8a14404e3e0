package check

import (
	"bytes"
	"io"
	"math"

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

// report says where the secrets are, and takes them out of what other findings quote.
func (s *secretSearch) report(f *File) {
	finds := s.unpacked.Finish()
	if len(finds) == 0 {
		finds = s.raw.Finish()
	}
	for _, find := range finds {
		for i := range f.breaches {
			f.breaches[i].message = find.Hide(f.breaches[i].message)
		}
	}
	for _, find := range finds {
		if find.Line > 0 {
			f.Add(ruleSecret, find.Line, "the line holds %s", find.Kind)
		} else {
			f.Add(ruleSecret, 0, "it holds %s, at byte %s", find.Kind, humanize.Comma(find.Offset))
		}
	}
}
