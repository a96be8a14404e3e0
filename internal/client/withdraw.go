package client

import (
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// FilesToWithdraw returns the file at a path, or those of a cell. Of a folder it
// spares a tokenizer or the like that other cells share, since they would lose it too.
func (r *Release) FilesToWithdraw(path string, say func(format string, args ...any)) (release.Files, error) {
	m := r.Manifest
	if artifact, ok := m.Artifact(path); ok {
		return release.Files{artifact}, nil
	}
	filling, ok := m.FillingAt(path)
	if !ok {
		return nil, m.NoFile(path)
	}
	elsewhere := map[digest.Digest]string{}
	for _, other := range m.Artifacts {
		if other.Cell != filling.Cell {
			elsewhere[other.Digest] = other.Path
		}
	}
	var files release.Files
	for _, file := range filling.Files {
		other, shared := elsewhere[file.Digest]
		switch {
		case r.client.Formats.IsBlank(m.Definition, file): // other cells may have it too
		case shared && r.client.Formats.MayRepeat(m.Definition, file):
			say("%s stays, since %s has the same bytes; to erase both, withdraw it by its own path", file.Path, other)
		default:
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, fault.Invalid.Errorf("nothing was withdrawn, since %s has no bytes of its own", path)
	}
	return files, nil
}
