package corpusstats

import (
	"context"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleStatsSyntax = check.ErrorRule("corpus/unreadable", "corpus.json is not JSON, or holds something other than counts by region.",
		`write it as {"regions": {"CODE": {"users": 1, "tweets": 1, "tokens": 1}}}`)
	ruleStatsRegion = check.ErrorRule("corpus/region", "corpus.json gives figures for a region that the collection does not have.",
		"correct the code")
	ruleStatsPipeline = check.ErrorRule("corpus/pipeline", "corpus.json was measured under other rules than the collection names.",
		"build the corpus again, or correct tweets.pipeline in the collection")
	ruleStatsMeasured = check.ErrorRule("corpus/measured", "Measured figures contradict the region's vocabulary.",
		"take both files from one run of `acervo corpus build`")
	ruleStatsDeclared = check.WarningRule("corpus/declared", "Declared figures disagree with the region's vocabulary, beyond rounding.",
		"correct them, or say beside the table what they count")
)

// Name is the format of corpus.json.
const Name collection.Format = "corpus-stats"

// Format is its entry in the table of formats.
var Format = &check.Format{
	Name:    Name,
	Version: 1,
	Rules: []*check.Rule{
		ruleStatsSyntax, ruleStatsRegion, ruleStatsPipeline, ruleStatsMeasured, ruleStatsDeclared,
	},
	Inspect: inspectCorpusStats,
	Between: corpusStatsAgainstVocabularies,
	Sniff:   func(name string, _ []byte) bool { return name == "corpus.json" },
}

func inspectCorpusStats(f *check.File) {
	stats, err := Read(f.Reader)
	if err != nil {
		f.Add(ruleStatsSyntax, 0, "%v", err)
		return
	}
	if stats.Pipeline != "" && f.Tweets.Pipeline != "" && stats.Pipeline != f.Tweets.Pipeline {
		f.Add(ruleStatsPipeline, 0, "it names the pipeline %.40q, and the collection %q", stats.Pipeline, f.Tweets.Pipeline)
	}
	f.Sketch = stats
}

func corpusStatsAgainstVocabularies(ctx context.Context, s *check.Set) error {
	for _, it := range s.Of(Name) {
		stats, err := check.SketchOf[Stats](ctx, it)
		if err != nil {
			return err
		}
		if stats == nil {
			continue
		}
		if it.Fresh {
			if err := check.Prefetch(ctx, s.Of(vocabulary.Name)...); err != nil {
				return err
			}
		}
		for _, code := range slices.Sorted(maps.Keys(stats.Regions)) {
			region, ok := s.Collection.Region(code)
			if !ok {
				if it.Fresh {
					it.Add(ruleStatsRegion, 0, "%.40q is no region of %s", code, s.Collection.Name)
				}
				continue
			}
			figures, rule := stats.Regions[code], ruleStatsDeclared
			if figures.Basis == Measured {
				rule = ruleStatsMeasured
			}
			for _, partner := range s.In(region.Code, vocabulary.Name) {
				if !check.AnyFresh(it, partner) {
					continue
				}
				facts, err := check.FactsOf[vocabulary.Facts](ctx, partner)
				if err != nil {
					return err
				}
				if problem := Disagreement(region.Code, figures, facts); problem != "" {
					it.Add(rule, 0, "%s", problem)
				}
			}
		}
	}
	return nil
}

// Disagreement shows both sides where a region's figures do not fit the facts
// of its vocabulary. It is empty where they do.
func Disagreement(region string, f Figures, facts vocabulary.Facts) string {
	slack := func(n int64) int64 {
		if f.Basis == Measured {
			return 0
		}
		return roundingOf(n)
	}
	given := func(n int64) string { return region + " has " + humanize.Comma(n) + " " + string(f.Basis) }
	switch documents := facts.Documents; {
	case documents == 0:
		return ""
	case f.Tweets != nil && max(*f.Tweets-documents, documents-*f.Tweets) > slack(*f.Tweets):
		return given(*f.Tweets) + " tweets, but its vocabulary was built from " + humanize.Comma(documents)
	case f.Tokens != nil && *f.Tokens+slack(*f.Tokens) < facts.Occurrences:
		return given(*f.Tokens) + " tokens, but its vocabulary alone counts " + humanize.Comma(facts.Occurrences)
	default:
		return ""
	}
}

// roundingOf returns how far a typed figure may be from the count behind it:
// half of its last digit that is not zero, and at most 5%.
func roundingOf(n int64) int64 {
	unit := int64(1)
	for n > 0 && n%(10*unit) == 0 {
		unit *= 10
	}
	return min(unit/2, n/20)
}
