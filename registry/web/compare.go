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
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/research/compare"
)

// Comparable reports whether the release has anything for the comparison pages.
func (r Release) Comparable() bool {
	return slices.ContainsFunc(r.Artifacts, func(a release.Artifact) bool {
		format := r.Definition.FormatOf(a.Cell)
		return a.Region != collection.All && (format == collection.Vocabulary || format == collection.FastTextVec)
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

// Rate rounds a rate per million to about three digits.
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

// Word is a word's page. It may have rates while the neighbours are pending.
type Word struct {
	Comparing
	Status
	Result *compare.Word
}

// Template implements Page.
func (Word) Template() string { return "word.html" }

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
}

// Template implements Page.
func (Location) Template() string { return "locate.html" }

// Pull returns the command that downloads the model, which must be present.
func (l Location) Pull() []render.Snippet {
	a, _ := l.Artifact(l.Result.Model.Path)
	return l.Fetches([]release.Artifact{a}, pull.FilterOf(a.Cell).Flags())[:1]
}

// Percent gives a probability in tenths of a percent.
func (Location) Percent(probability float64) float64 { return math.Round(1000*probability) / 10 }

// Cloud is the page of a region's cloud of words, which its script fetches.
type Cloud struct {
	Comparing
	Status
}

// Template implements Page.
func (Cloud) Template() string { return "cloud.html" }
