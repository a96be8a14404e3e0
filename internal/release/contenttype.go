package release

import (
	"path"
	"strings"
)

// ContentType returns the media type of a file whose extension belongs to no one
// format; check.Formats knows the others. It is never one that a browser would
// run, and a .gz file stays compressed.
func ContentType(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".json":
		return "application/json"
	case ".gz":
		return "application/gzip"
	case ".zst":
		return "application/zstd"
	case ".md":
		return "text/markdown; charset=utf-8"
	case ".tsv":
		return "text/tab-separated-values; charset=utf-8"
	case ".txt", SignatureSuffix:
		return "text/plain; charset=utf-8"
	}
	if path.Base(name) == SumsFile {
		return "text/plain; charset=utf-8"
	}
	return "application/octet-stream"
}
