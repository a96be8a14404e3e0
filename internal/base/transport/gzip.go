package transport

import (
	"bufio"
	"bytes"
	"path"
	"strings"
)

// NamedGzip reports whether a file's name says that the file itself is gzip.
func NamedGzip(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".gz" || ext == ".tgz"
}

// AcceptEncoding returns the value of that header which gets a file as it is
// stored. Some hosts, Google Cloud Storage among them, unpack a gzip file for a
// client that does not accept gzip.
func AcceptEncoding(name string) string {
	if NamedGzip(name) {
		return "gzip"
	}
	return "identity"
}

// StartsAsGzip looks at a reader's first bytes, and leaves them to be read.
func StartsAsGzip(r *bufio.Reader) bool {
	magic := []byte{0x1f, 0x8b, 8}
	head, _ := r.Peek(len(magic))
	return bytes.Equal(head, magic)
}
