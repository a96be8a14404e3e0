package propose

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/opaque"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// formatOf asks the formats which of them a file's name and first bytes suggest.
func formatOf(formats check.Formats, name string) (collection.Format, error) {
	base := cellKey(filepath.Base(name))
	head, err := headOf(name)
	if err != nil {
		return "", err
	}
	if holdsTweets(formats, base, head) {
		return "", errors.New("it seems to hold tweet text or user names; list it in " + release.IgnoreFile)
	}
	if format := formats.Sniff(base, head); format != nil {
		return format.Name, nil
	}
	return opaque.Name, nil
}

// holdsTweets reports whether the start of a file would be refused even as bytes.
func holdsTweets(formats check.Formats, name string, head []byte) bool {
	subject := check.Subject{Path: name, Size: int64(len(head)), Format: opaque.Name}
	if len(head) == headSize {
		subject.Size++ // there is more
	}
	return len(formats.Screen(subject, head)) > 0
}

const headSize = 16 << 10

// headOf returns the first text of a file. That it may be damaged is for check to say.
func headOf(name string) ([]byte, error) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(table.Text(f), headSize))
	return head, nil
}
