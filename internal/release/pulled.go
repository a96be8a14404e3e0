package release

import (
	"os"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// hasGeneratedReadme reports whether a folder is a copy of a release, with the
// README that acervo wrote for it. One that has been edited is the maintainer's.
func hasGeneratedReadme(dir string) bool {
	read := func(name string) []byte {
		data, _ := os.ReadFile(filepath.Join(dir, name)) // most folders are no copy, and lack it
		return data
	}
	sums, err := ParseSums(read(SumsFile))
	if err != nil || sums[ReadmeFile] != digest.Of(read(ReadmeFile)) {
		return false
	}
	m, err := ParseManifest(read(ManifestFile))
	return err == nil && m.GeneratesReadme()
}
