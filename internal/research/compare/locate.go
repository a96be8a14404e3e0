package compare

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/research/fit"
)

// A Text counts the tokens of some text, as the corpus would have them.
type Text map[string]int64

const maxLine = 64 << 20

// ReadText counts the tokens of a text, which may be gzipped, line by line.
func ReadText(r io.Reader) (Text, error) {
	text, lines := Text{}, bufio.NewScanner(table.Text(r))
	lines.Buffer(nil, maxLine)
	for n := 1; lines.Scan(); n++ {
		if !utf8.Valid(lines.Bytes()) {
			return nil, fault.Invalid.Errorf("line %d is not UTF-8; save the text in that encoding", n)
		}
		for _, word := range token.Split(lines.Text()) {
			text[word]++
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fault.TooLarge.Errorf("a line is longer than %s; break it up", humanize.IBytes(maxLine))
	}
	return text, lines.Err()
}

// A Location ranks the regions by how well their vocabularies fit a text.
type Location struct {
	Tokens  int64  `json:"tokens"`
	Known   int64  `json:"known_tokens"` // those that some region lists; the rest tell nothing
	Regions []Fit  `json:"regions"`
	Model   *Model `json:"model,omitempty"`
}

// A Fit says how well one region fits.
type Fit struct {
	Region      string   `json:"region"`
	Probability float64  `json:"probability"` // were the text from one of these regions, each as likely beforehand
	Score       float64  `json:"score"`       // the mean natural logarithm of a known token's probability
	Evidence    []string `json:"evidence"`    // the tokens that most favour this region
}

// A Model is the artifact to download.
type Model struct {
	collection.Cell
	Path    string `json:"path"`
	Present bool   `json:"present"` // in the source, and not only expected by its collection
}

const maxEvidence = 4

// Locate ranks a source's regions for a text.
func Locate(ctx context.Context, source release.Source, text Text) (*Location, error) {
	artifacts, err := vocabularies(source, 2)
	if err != nil {
		return nil, err
	}
	t, err := tallyOf(ctx, source, artifacts, slices.Collect(maps.Keys(text)))
	if err != nil {
		return nil, err
	}
	return t.locate(source, text)
}

func (t tally) profiles() []fit.Profile {
	profiles := make([]fit.Profile, len(t.regions))
	for i, region := range t.regions {
		profiles[i] = fit.Profile{Region: region.Region, Total: region.Occurrences + region.Unlisted, Counts: map[string]int64{}}
		for word, occurrences := range t.occurrences {
			if occurrences[i] > 0 {
				profiles[i].Counts[word] = occurrences[i]
			}
		}
	}
	return profiles
}

func (t tally) locate(source release.Source, text Text) (*Location, error) {
	l, profiles := new(Location), t.profiles()
	sums, evidence := make([]float64, len(profiles)), make([]ranking, len(profiles))
	for _, word := range slices.Sorted(maps.Keys(text)) {
		l.Tokens += text[word]
		scores := fit.Scores(profiles, word)
		if scores == nil {
			continue
		}
		l.Known += text[word]
		times, usual := float64(text[word]), slices.Sorted(slices.Values(scores))[(len(scores)-1)/2]
		for i, score := range scores {
			sums[i] += times * score
			if score-usual > math.Ln2 && profiles[i].Counts[word] > 0 {
				evidence[i].offer(word, times*(usual-score), maxEvidence)
			}
		}
	}
	if l.Known == 0 {
		return nil, fault.Rejected.Errorf("no region's vocabulary lists any word of the text; give a longer one, in the collection's language")
	}

	best, total := slices.Max(sums), 0.0
	for _, sum := range sums {
		total += math.Exp(sum - best)
	}
	for i, sum := range sums {
		l.Regions = append(l.Regions, Fit{profiles[i].Region, math.Exp(sum-best) / total, sum / float64(l.Known), evidence[i].tokens()})
	}
	slices.SortStableFunc(l.Regions, func(a, b Fit) int { return cmp.Compare(b.Score, a.Score) })
	l.Model = modelFor(source, l.Regions[0].Region)
	return l, nil
}

// modelFor prefers the region's own model to ALL's, and one that the source
// has to one that its collection only expects.
func modelFor(source release.Source, best string) *Model {
	c, filled := source.Collection(), release.ByCell(source.Artifacts())
	var models []Model
	for _, region := range []string{best, collection.All} {
		for _, format := range render.ModelFormats {
			for _, cell := range c.Required() {
				if cell.Region == region && c.FormatOf(cell) == format {
					a, present := filled[cell]
					path, _ := c.PathOf(cell)
					models = append(models, Model{cell, cmp.Or(a.Path, path), present})
				}
			}
		}
	}
	if len(models) == 0 {
		return nil
	}
	return &models[max(0, slices.IndexFunc(models, func(m Model) bool { return m.Present }))]
}

// A ranking keeps the tokens with the lowest figures, in order. Ties go to the earlier.
type ranking []ranked

type ranked struct {
	token  string
	figure float64
}

func (r *ranking) offer(token string, figure float64, limit int) {
	at := sort.Search(len(*r), func(i int) bool { return (*r)[i].figure > figure })
	if at < limit {
		*r = slices.Insert(*r, at, ranked{token, figure})[:min(limit, len(*r)+1)]
	}
}

func (r ranking) tokens() []string {
	tokens := make([]string, len(r))
	for i := range r {
		tokens[i] = r[i].token
	}
	return tokens
}
