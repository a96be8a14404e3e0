package sync

import (
	"fmt"
	"path"
	"slices"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Limits say what a mirror can take. Zero is no limit.
type Limits struct {
	FileSize      int64
	FolderEntries int // files and folders
	// FreeSpace is what the service holds without payment. Whether the account pays is not known.
	FreeSpace int64
}

// Admit refuses a release that some mirror could never take: that mirror's index
// would wait for it for ever. It warns of one that a mirror may have no room for.
func (s *Syncer) Admit(c *collection.Collection, artifacts []release.Artifact) (warnings []string, _ error) {
	files := make([]File, len(artifacts))
	for i, a := range artifacts {
		files[i] = File{Path: a.Path, Ref: a.Ref}
	}
	for _, name := range release.OwnFiles {
		if _, isArtifact := release.Find(artifacts, name); !isArtifact {
			files = append(files, File{Path: name})
		}
	}
	size := distinctSize(files)
	mirrors := slices.DeleteFunc(slices.Clone(s.Mirrors), func(m Named) bool {
		return !m.MayHold(c.Name, c.Private) || m.Suits != nil && !m.Suits(c)
	})
	if len(mirrors) == 0 && len(s.Mirrors) > 0 {
		warnings = append(warnings, fmt.Sprintf("no mirror takes %s, so the daemon has the only copy; name it under a mirror's `collections`", c.Name))
	}
	for _, m := range mirrors {
		limits := m.About(c.Name).Limits
		if err := limits.check(m.Name, files); err != nil {
			return nil, err
		}
		if limits.FreeSpace > 0 && size > limits.FreeSpace {
			warnings = append(warnings, fmt.Sprintf("the release has %s, and the mirror %s holds %s on a free account; make sure that yours has room",
				words.Bytes(size), m.Name, words.Bytes(limits.FreeSpace)))
		}
	}
	return warnings, nil
}

// check gives a fault.Rejected if the files of one release pass a hard limit.
func (l Limits) check(mirror string, files []File) error {
	seen := map[string]bool{".": true}
	entries := map[string]int{} // by folder
	for _, f := range files {
		if l.FileSize > 0 && f.Size > l.FileSize {
			return fault.Rejected.Errorf("%s has %s, and the mirror %s takes files of up to %s; split the file, or take the mirror out of the daemon's settings",
				f.Path, words.Bytes(f.Size), mirror, words.Bytes(l.FileSize))
		}
		for name := f.Path; !seen[name]; name = path.Dir(name) {
			seen[name] = true
			folder := path.Dir(name)
			entries[folder]++
			if l.FolderEntries > 0 && entries[folder] > l.FolderEntries {
				return fault.Rejected.Errorf("%s/ holds more than the %s that the mirror %s takes in a folder; spread them over subfolders, or take the mirror out of the daemon's settings",
					folder, words.Count(l.FolderEntries, "file"), mirror)
			}
		}
	}
	return nil
}

func distinctSize(files []File) (total int64) {
	counted := map[digest.Digest]bool{}
	for _, f := range files {
		if !counted[f.Digest] {
			counted[f.Digest] = true
			total += f.Size
		}
	}
	return total
}
