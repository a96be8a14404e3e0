package web

import (
	"cmp"
	"errors"
	"math"
	"net/url"
	"path"
	"slices"
	"strconv"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/client/pull"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/research/compare"
)

// Comparable reports whether the release has anything for the comparison pages.
func (r Release) Comparable() bool {
	return slices.ContainsFunc(r.Artifacts, func(a release.Artifact) bool {
		format := r.Definition.FormatOf(a.Cell)
		return a.Region != collection.All && (format == vocabulary.Name || format == fasttext.VecName)
	})
}

// Comparing is what the pages that compare a release's regions share.
type Comparing struct {
	render.Published
	compare.Choices
	Region, Query string // as the visitor asked
}

// Page returns the URL of one of these pages, with pairs of a query's names and values.
func (c Comparing) Page(name string, query ...string) string {
	return c.link(releaseURL(c.Collection, c.Release), name, query)
}

// Data returns the URL of a result in the API.
func (c Comparing) Data(name string, query ...string) string {
	return c.link(api.Prefix+"/collections/"+c.Collection+"/releases/"+c.Release, name, query)
}

func (c Comparing) link(base, name string, query []string) string {
	u := url.URL{Path: path.Join(base, "compare", name)}
	values := url.Values{}
	if len(c.Dims) > 0 && c.Dim != c.Dims[0] {
		values.Set("dim", strconv.Itoa(c.Dim))
	}
	for pair := range slices.Chunk(query, 2) {
		values.Set(pair[0], pair[1])
	}
	u.RawQuery = values.Encode()
	return u.String()
}

// A Picture is a result's SVG, with a layout for phones and a link to save it.
type Picture struct{ Wide, Narrow, Alt string }

// Picture returns the picture of a result in the API.
func (c Comparing) Picture(alt, name string, query ...string) Picture {
	query = append(query, "format", "svg")
	return Picture{Wide: c.Data(name, query...), Narrow: c.Data(name, append(query, "layout", "narrow")...), Alt: alt}
}

// ByName orders regions' codes by their names for the reader.
func (c Comparing) ByName(codes []string) []string {
	return byRegionName(c.Published, codes, func(code string) string { return code })
}

// Names lists regions by their names for the reader.
func (c Comparing) Names(codes []string) string {
	return compare.View{Collection: c.Definition, Language: c.Language.Code}.Names(c.ByName(codes))
}

// Rate rounds a rate or a distance to about three digits.
func (Comparing) Rate(rate float64) float64 {
	scale := 1.0
	if rate > 0 {
		scale = math.Pow(10, max(0, 2-math.Floor(math.Log10(rate))))
	}
	return math.Round(rate*scale) / scale
}

// Share gives a bar's length.
func (Comparing) Share(part, whole float64) string {
	return percent(int64(1e6*part), int64(1e6*whole))
}

// A Status says why a result is not there, if it is not.
type Status struct{ Err error }

// Pending reports whether the result is being computed.
func (s Status) Pending() bool { return errors.Is(s.Err, compare.ErrPending) }

// Is reports whether the error is of the named class.
func (s Status) Is(class string) bool { return s.Err != nil && fault.Of(s.Err).Name == class }

// Unexpected returns an error that is not for the page to explain.
func (s Status) Unexpected() error {
	if s.Err != nil && fault.Of(s.Err) == fault.Internal {
		return s.Err
	}
	return nil
}

// Affinities is the page of the matrices and their pictures.
type Affinities struct {
	Comparing
	Matrices []Affinity
}

// An Affinity is one matrix.
type Affinity struct {
	Status
	Method string
	Matrix *compare.Matrix
}

// Template implements Page.
func (Affinities) Template() string { return "affinities.html" }

// Pictures lists those of a matrix, which may be nil.
func (a Affinities) Pictures(m *compare.Matrix) []string {
	if m == nil {
		return nil
	}
	return compare.View{Collection: a.Definition}.PicturesOf(m)
}

// ParticularWords is the page of a region's own words.
type ParticularWords struct {
	Comparing
	Status
	Result *compare.Particular
}

// Template implements Page.
func (ParticularWords) Template() string { return "particular.html" }

// Oddity explains a token that nobody would have typed so.
func (ParticularWords) Oddity(token string) compare.Reason { return compare.OddityOf(token) }

// Word is a word's page. It may have rates while the neighbours are pending.
type Word struct {
	Comparing
	Status
	Result *compare.Word
}

// Template implements Page.
func (Word) Template() string { return "word.html" }

// Parts lists the tokens of a query that is several.
func (w Word) Parts() []string {
	if several, ok := errors.AsType[*compare.SeveralTokens](w.Err); ok {
		return several.Tokens
	}
	return nil
}

// Oddity explains a token that was asked for as it stands, though nobody would have typed it so.
func (w Word) Oddity() compare.Reason {
	if len(w.Result.Reasons) > 0 {
		return ""
	}
	return compare.OddityOf(w.Result.Token)
}

// Users lists the regions that use the word, by its rate. Those that give it no neighbours come last.
func (w Word) Users() []compare.Usage {
	users := slices.DeleteFunc(slices.Clone(w.Result.Regions), func(u compare.Usage) bool { return u.Occurrences == 0 && u.Neighbours == nil })
	slices.SortStableFunc(users, func(a, b compare.Usage) int {
		return cmp.Or(min(1, len(b.Neighbours))-min(1, len(a.Neighbours)), cmp.Compare(b.PerMillion, a.PerMillion))
	})
	return users
}

// Peculiar reports whether a token is the word's neighbour in only one of several regions.
func (w Word) Peculiar(token string) bool {
	var regions, with int
	for _, u := range w.Result.Regions {
		regions += min(1, len(u.Neighbours))
		if slices.ContainsFunc(u.Neighbours, func(n compare.Neighbour) bool { return n.Token == token }) {
			with++
		}
	}
	return regions > 2 && with == 1
}

// Location is the page that ranks the regions for a text.
type Location struct {
	Comparing
	Status
	Result *compare.Location
	Posted bool // the text is too long for an address
}

// Template implements Page.
func (Location) Template() string { return "locate.html" }

// Pull returns the command that downloads the model, which must be present.
func (l Location) Pull() []render.Snippet {
	a, _ := l.Artifact(l.Result.Model.Path)
	return l.Fetches([]release.Artifact{a}, pull.FilterOf(a.Cell).Flags())[:1]
}

// Leading lists the regions that any word speaks for.
func (l Location) Leading() []compare.Fit {
	return slices.DeleteFunc(slices.Clone(l.Result.Regions), func(f compare.Fit) bool { return len(f.Evidence) == 0 })
}

// Percent gives a probability as a whole percentage, since it is no more exact than that.
func (Location) Percent(probability float64) int { return int(math.Round(100 * probability)) }

// Cloud is the page of a region's cloud of words, which its script fetches.
type Cloud struct {
	Comparing
	Status
}

// Template implements Page.
func (Cloud) Template() string { return "cloud.html" }
