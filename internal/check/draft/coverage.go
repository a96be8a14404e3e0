package draft

import (
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
)

// Coverage returns an error if the draft leaves cells empty that the maintainer
// has not agreed to. It needs only the files' names.
func (d *Draft) Coverage() error {
	if len(d.Artifacts) == 0 {
		return fault.Rejected.Errorf("the release would hold no file")
	}
	filled, wasFilled := release.ByCell(d.Artifacts), release.ByCell(artifactsOf(d.latest))
	var absent, lost, missing []string
	for _, a := range slices.Concat(artifactsOf(d.latest), artifactsOf(d.from)) {
		if _, ok := filled[a.Cell]; !ok {
			absent = append(absent, a.Path)
		}
	}
	for _, a := range artifactsOf(d.latest) {
		if _, ok := filled[a.Cell]; !ok && !d.NoLatest && !d.drops(a.Path) {
			lost = append(lost, a.Path)
		}
	}
	for _, cell := range release.Missing(d.Collection, d.Artifacts) {
		path, _ := d.Collection.PathOf(cell)
		old, inLatest := wasFilled[cell]
		if inLatest {
			path = old.Path
		}
		absent = append(absent, path)
		if !d.AllowMissing && (inLatest || d.latest == nil) && !d.drops(path) {
			missing = append(missing, path)
		}
	}

	for _, pattern := range d.Drop {
		if !slices.ContainsFunc(absent, func(path string) bool { return matches(pattern, path) }) {
			return fault.Invalid.Errorf("--drop %s leaves nothing out; give a path as `acervo ls` prints it, "+
				"and keep a file that is in the folder out with %s", pattern, release.IgnoreFile)
		}
	}
	if len(lost) > 0 {
		return fault.Rejected.Errorf("%s would become latest without %d of the files that %[3]s has (%[4]s); "+
			"keep them with --from %[3]s, give them up with --drop PATH, or publish with --no-latest",
			d.Release, len(lost), d.latest.Release, words.Some(lost))
	}
	if len(missing) > 0 && d.latest != nil {
		return fault.Rejected.Errorf("%s lacks %d of the files that %[3]s has (%[4]s); keep them with --from %[3]s, or publish with --allow-missing",
			d.Release, len(missing), d.latest.Release, words.Some(missing))
	}
	if len(missing) > 0 {
		return fault.Rejected.Errorf("%d of the collection's %d cells are missing (%s); add the files, or publish with --allow-missing",
			len(missing), len(d.Collection.Required()), words.Some(missing))
	}
	return nil
}
