package check

import (
	"cmp"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Format is all that acervo knows of one type of file. Only Name and Version are required.
type Format struct {
	// Name is what a collection's kinds call it.
	Name collection.Format
	// Version starts at 1. Raise it whenever Inspect would yield something else
	// for the same bytes, so that cached inspections are made again.
	Version int
	// Rules lists every rule that its functions apply, for the manual.
	Rules []*Rule

	// Inspect reads one file, and gives it findings, facts and a sketch. It need
	// not read to the end, nor tell a failing disk from bad data: the engine sees
	// to both. If it is nil, the files are opaque, and may be archives of any sort.
	Inspect func(*File)
	// Between compares the format's artifacts with their partners in the set.
	Between func(context.Context, *Set) error
	// GateCell compares a cell with the one that it would replace, unless they hold the same files.
	GateCell func(ctx context.Context, limits collection.Gate, old, replacement *Cell) error
	// Gate does so for a format whose files stand alone. Among many, each is
	// compared with the one that had its place.
	Gate func(ctx context.Context, limits collection.Gate, old, replacement *Item) error
	// Stale is set if the files are cards, which give metrics for the artifacts
	// of the same stem. It is the rule for one that stays while those change.
	Stale *Rule
	// Card is, for a format of folders that has Stale, the place of a folder's card.
	// It describes the files in that folder which may not repeat, and no others.
	Card string

	// Gzip says that a file may be gzipped. Inspect is then given what is inside.
	Gzip bool
	// Guard is set if a file may hold something that must never be stored.
	Guard *Guard
	// Memory estimates the bytes that Inspect needs, if they grow with the file.
	Memory func(Subject) int64
	// MayEqual names a format whose file may rightly have the same bytes as this one's in a region.
	MayEqual collection.Format

	// MayRepeat reports whether the file at a place in a folder, such as a config
	// or a tokenizer, may rightly have the same bytes as any other. Weights and data may not.
	MayRepeat func(place string) bool
	// Blank reports whether a file's facts show it to hold nothing, as a shard
	// without rows does. Such files may have the same bytes too.
	Blank func(release.Facts) bool
	// Mixed says that its cells are folders with files of many types. Inspect is
	// then given archives and pickles as they are, and answers for them itself.
	Mixed bool

	// Table says that its files hold rows under named columns, which the Hub's clients load as a dataset.
	Table bool

	// Magic reports whether a file's first bytes prove it to be of this format, whatever its name.
	Magic func(head []byte) bool
	// Sniff reports whether `collection init` should propose this format for a
	// file. The name is in lower case, and name and head are without any gzip.
	Sniff func(name string, head []byte) bool
	// Layout says which of a file's bytes are which, for packing it in transit. It
	// is tried on files of any format, so it returns nil unless head, their first
	// 512 bytes, is one of its own. Without one, a file goes in zstd.
	Layout func(head []byte, file io.ReaderAt, size int64) pack.Layout
	// Habits tell `collection init` more of how such files are kept.
	Habits Habits
	// MediaTypes gives, by extension, those that release.ContentType does not know.
	// None may be a type that a browser would run.
	MediaTypes map[string]string

	// Total gives the facts of a cell as a whole, such as the rows of all its
	// shards, from those of its files. If it is nil, a cell of many files has none.
	Total func(release.Files) release.Facts
	// Summary gives a file's or a cell's main facts, a short phrase each.
	Summary func(release.Facts) []string
	// Describe gives a model's generated card its tables. It is nil unless the
	// files are models. all lists the artifacts of the release.
	Describe func(a release.Artifact, all []release.Artifact) Description
	// Preview returns the glimpse of a file that its inspection kept.
	Preview func(Inspection) (Preview, error)
	// Loaders are the ways to open a file that has been downloaded.
	Loaders []Loader
}

// Habits are how people name and keep a format's files.
type Habits struct {
	// Folder is set if a cell is a whole folder. It reports whether one that has files of these names is such a cell.
	Folder func(names []string) bool
	// Dimensions says that a word such as 32d in a name is a dimension, which a variant can promise.
	Dimensions bool
	// ServesAll says that a file named for ALL serves every region, as a vocabulary does each one's model.
	ServesAll bool
}

// A Guard keeps what may not be redistributed out of the store. A guarded file
// is inspected even if it is misnamed, and its start is screened before any of it is stored.
type Guard struct {
	// Suspects reports whether a small JSON object may hold such content, and so
	// is not to be dismissed as a server's error message.
	Suspects func(text []byte) bool
	// Search is for a format with no Inspect. It looks through a file, without its gzip.
	Search func(*File)
	// Conclude is for any other. It runs last on a file that is neither empty nor
	// already forbidden, even if Inspect was never reached. It refuses one that was
	// not vetted whole, under an UnreadRule.
	Conclude func(*File)
}

// Formats is the table of formats, which the program's top hands to all that checks or shows files.
type Formats []*Format

// Get returns the format of that name. One that this program does not know, as
// in a release made by a later one, is empty and has Version 0.
func (formats Formats) Get(name collection.Format) *Format {
	for _, format := range formats {
		if format.Name == name {
			return format
		}
	}
	return &Format{Name: name}
}

// Of returns the format of the file that fills a cell.
func (formats Formats) Of(c *collection.Collection, cell collection.Cell) *Format {
	return formats.Get(c.FormatOf(cell))
}

// Names lists the formats' names.
func (formats Formats) Names() []collection.Format {
	var names []collection.Format
	for _, format := range formats {
		names = append(names, format.Name)
	}
	return names
}

// Models returns the formats whose files are models, in the table's order.
func (formats Formats) Models() Formats {
	return slices.DeleteFunc(slices.Clone(formats), func(format *Format) bool { return !format.IsModel() })
}

// IsModel reports whether the format's files are models, which have cards.
func (f *Format) IsModel() bool { return f.Describe != nil }

// Rules lists by ID every rule of the engine and of the formats.
func (formats Formats) Rules() []*Rule {
	rules := slices.Clone(engineRules)
	for _, format := range formats {
		rules = append(rules, format.Rules...)
	}
	slices.SortFunc(rules, func(a, b *Rule) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(rules) // formats may share a rule
}

// Recognise returns the format that a file's first bytes prove it to have, or nil.
func (formats Formats) Recognise(head []byte) *Format {
	for _, format := range formats {
		if format.Magic != nil && format.Magic(head) {
			return format
		}
	}
	return nil
}

// Sniff returns the first format that would be proposed for a file, or nil.
func (formats Formats) Sniff(name string, head []byte) *Format {
	for _, format := range formats {
		if format.Sniff != nil && format.Sniff(name, head) {
			return format
		}
	}
	return nil
}

// HasSuffix returns a Format.Sniff that goes by the end of the name alone.
func HasSuffix(suffix string) func(name string, head []byte) bool {
	return func(name string, _ []byte) bool { return strings.HasSuffix(name, suffix) }
}

// ContentType returns the media type with which a release's file is served.
func (formats Formats) ContentType(name string) string {
	extension := strings.ToLower(path.Ext(name))
	for _, format := range formats {
		if mediaType, ok := format.MediaTypes[extension]; ok {
			return mediaType
		}
	}
	return release.ContentType(name)
}

// suspect reports whether any format's guard should see a small JSON object.
func (formats Formats) suspect(text []byte) bool {
	return slices.ContainsFunc(formats, func(format *Format) bool { return format.Guard != nil && format.Guard.Suspects(text) })
}
