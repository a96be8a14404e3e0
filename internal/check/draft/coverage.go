package draft

import (
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Coverage returns an error if the draft leaves cells empty that the maintainer
// has not agreed to. It needs only the files' names.
func (d *Draft) Coverage() error {
	if len(d.Artifacts) == 0 {
		return fault.Rejected.Errorf("the release would hold no file")
	}
	wasFilled := release.ByCell(artifactsOf(d.latest))
	absent := unreplaced(slices.Concat(artifactsOf(d.latest), artifactsOf(d.from)), d.Artifacts)
	var missing []string
	for _, cell := range release.Missing(d.Collection, d.Artifacts) {
		path, _ := d.Collection.PathOf(cell)
		old, inLatest := wasFilled[cell]
		if inLatest && d.Collection.ShapeOf(cell) == collection.OneFile {
			path = old.Path
		}
		absent = append(absent, path)
		if !d.AllowMissing && (inLatest || d.latest == nil) && !drops(d.Drop, path) {
			missing = append(missing, path)
		}
	}

	for _, pattern := range d.Drop {
		if !slices.ContainsFunc(absent, func(path string) bool { return release.MatchPath(pattern, path) }) {
			return fault.Invalid.Errorf("--drop %s leaves nothing out; give a path as `acervo ls` prints it, "+
				"and keep a file that is in the folder out with %s", pattern, release.IgnoreFile)
		}
	}
	if d.latest != nil && !d.NoLatest {
		wayOut := "keep them with --from " + d.latest.Release + ", give them up with --drop PATH, or publish with --no-latest"
		if err := keepsFiles(d.Release, d.Artifacts, d.latest.Release, d.latest.Artifacts, d.Drop, wayOut); err != nil {
			return err
		}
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
