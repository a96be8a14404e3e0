package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// PickedFile is where the site's lines to paste keep the sums of the files that
// they were to fetch, inside the copy that they make. It is not signed.
const PickedFile = ".acervo/picked.sha256"

// Sums is a SHA256SUMS file: each path's digest.
type Sums map[string]digest.Digest

// Bytes returns the file as sha256sum writes it, in the order of the paths.
func (s Sums) Bytes() (data []byte) {
	for _, path := range slices.Sorted(maps.Keys(s)) {
		data = fmt.Appendf(data, "%s  %s\n", s[path], path)
	}
	return data
}

// ParseSums reads what Bytes wrote.
func ParseSums(data []byte) (Sums, error) {
	sums := Sums{}
	for i, line := range strings.Split(strings.TrimSuffix(string(data), "\n"), "\n") {
		text, path, _ := strings.Cut(line, "  ")
		d, err := digest.Parse(text)
		if _, repeated := sums[path]; err != nil || path == "" || repeated {
			return nil, fault.Rejected.Errorf("%s:%d: want a SHA-256, two spaces and a new path", SumsFile, i+1)
		}
		sums[path] = d
	}
	return sums, nil
}
