package blob

import (
	"cmp"
	"fmt"
	"os"

	"github.com/ingeotec/acervo/internal/base/stamp"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/s3"
)

// A Version tells, without reading a blob, whether its file has been written to.
type Version struct {
	Size    int64
	Changed int64 // in Unix nanoseconds; on a disk, the change time that no program can put back
	ETag    string
}

// VersionOf returns the version of a file that a Store has opened.
func VersionOf(file release.File) (Version, error) {
	switch file := file.(type) {
	case *s3.Object:
		return Version{Size: file.Size, Changed: file.Modified.UnixNano(), ETag: file.ETag}, nil
	case *os.File:
		info, err := file.Stat()
		if err != nil {
			return Version{}, err
		}
		s := stamp.Of(info)
		return Version{Size: s.Size, Changed: cmp.Or(s.Changed, s.Modified)}, nil
	default:
		return Version{}, fmt.Errorf("a %T is no store's file", file)
	}
}
