package check

import (
	"fmt"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// engineVersion is added to each format's Version. Raise it when a change in
// this package would give another Inspection of the same bytes.
const engineVersion = 4

// A Subject is what a file claims to be. An inspection depends on the file's
// bytes, on this, and on nothing else.
type Subject struct {
	Path string
	collection.Cell
	Shape collection.Shape
	// Place is the file's path within its cell, such as "config.json" or
	// "1_Pooling/config.json". It is "" if the cell is of one file.
	Place    string
	Size     int64
	Format   collection.Format
	Tweets   collection.Tweets
	Language []string
	// Version is that of the code that inspects it: the engine's plus the format's.
	Version int
}

// Subject returns what a collection promises of an artifact.
func (formats Formats) Subject(c *collection.Collection, a release.Artifact) Subject {
	format := formats.Of(c, a.Cell)
	return Subject{
		Path:     a.Path,
		Cell:     a.Cell,
		Shape:    c.ShapeOf(a.Cell),
		Place:    c.PlaceOf(a.Cell, a.Path),
		Size:     a.Size,
		Format:   format.Name,
		Tweets:   c.Tweets,
		Language: c.Language,
		Version:  engineVersion + format.Version,
	}
}

// keyLayout is the text that a key hashes. It looks like Go, but follows no
// type: catalogs hold keys made from it, and to change it has every stored file
// read again. Append a new field of Subject to the text only when it is set.
const keyLayout = `check.Subject{Path:%q, Cell:collection.Cell{Region:%q, Kind:%q, Variant:%q}, Size:%d, Format:%q, ` +
	`Tweets:collection.Tweets{FirstYear:%d, LastYear:%d, UTCOffset:%d, Pipeline:%q, MaxSharedIDs:%d}, Language:%#v}`

// Key identifies an inspection in a cache, together with the file's digest.
func (s Subject) Key() string {
	text := fmt.Appendf(nil, keyLayout,
		s.Path, s.Region, s.Kind, s.Variant, s.Size, s.Format,
		s.Tweets.FirstYear, s.Tweets.LastYear, s.Tweets.UTCOffset, s.Tweets.Pipeline, s.Tweets.MaxSharedIDs,
		s.Language)
	if s.Shape != collection.OneFile || s.Place != "" {
		text = fmt.Appendf(text, " Shape:%d Place:%q", s.Shape, s.Place)
	}
	return fmt.Sprintf("%d-%s", s.Version, digest.Of(text).String()[:32])
}
