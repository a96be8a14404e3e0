package check

import (
	"context"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleStatsSyntax = errorRule("corpus/unreadable", "corpus.json is not JSON, or holds something other than counts by region.",
		`write it as {"regions": {"CODE": {"users": 1, "tweets": 1, "tokens": 1}}}`)
	ruleStatsRegion = errorRule("corpus/region", "corpus.json gives figures for a region that the collection does not have.",
		"correct the code")
	ruleStatsPipeline = errorRule("corpus/pipeline", "corpus.json was measured under other rules than the collection names.",
		"build the corpus again, or correct tweets.pipeline in the collection")
	ruleStatsMeasured = errorRule("corpus/measured", "Measured figures contradict the region's vocabulary.",
		"take both files from one run of `acervo corpus build`")
	ruleStatsDeclared = warningRule("corpus/declared", "Declared figures disagree with the region's vocabulary, beyond rounding.",
		"correct them, or say beside the table what they count")
)

var corpusStatsChecker = checker{inspect: inspectCorpusStats, between: corpusStatsAgainstVocabularies}

func inspectCorpusStats(f *file) {
	stats, err := corpusstats.Read(f.r)
	if err != nil {
		f.add(ruleStatsSyntax, 0, "%v", err)
		return
	}
	if stats.Pipeline != "" && f.Tweets.Pipeline != "" && stats.Pipeline != f.Tweets.Pipeline {
		f.add(ruleStatsPipeline, 0, "it names the pipeline %.40q, and the collection %q", stats.Pipeline, f.Tweets.Pipeline)
	}
	f.sketch = stats
}

func corpusStatsAgainstVocabularies(ctx context.Context, s *set) error {
	for _, it := range s.of(collection.CorpusStats) {
		stats, err := sketchOf[corpusstats.Stats](ctx, it)
		if err != nil {
			return err
		}
		if stats == nil {
			continue
		}
		for _, code := range slices.Sorted(maps.Keys(stats.Regions)) {
			region, ok := s.collection.Region(code)
			if !ok {
				if it.fresh {
					it.add(ruleStatsRegion, 0, "%.40q is no region of %s", code, s.collection.Name)
				}
				continue
			}
			figures, rule := stats.Regions[code], ruleStatsDeclared
			if figures.Basis == corpusstats.Measured {
				rule = ruleStatsMeasured
			}
			for _, vocabulary := range s.in(region.Code, collection.Vocabulary) {
				if !anyFresh(it, vocabulary) {
					continue
				}
				facts, err := vocabulary.facts(ctx)
				if err != nil {
					return err
				}
				if problem := Disagreement(region.Code, figures, facts); problem != "" {
					it.add(rule, 0, "%s", problem)
				}
			}
		}
	}
	return nil
}

// Disagreement shows both sides where a region's figures do not fit the facts
// of its vocabulary. It is empty where they do.
func Disagreement(region string, f corpusstats.Figures, vocabulary release.Facts) string {
	slack := func(n int64) int64 {
		if f.Basis == corpusstats.Measured {
			return 0
		}
		return roundingOf(n)
	}
	given := func(n int64) string { return region + " has " + humanize.Comma(n) + " " + string(f.Basis) }
	switch documents := vocabulary.Documents; {
	case documents == 0:
		return ""
	case f.Tweets != nil && max(*f.Tweets-documents, documents-*f.Tweets) > slack(*f.Tweets):
		return given(*f.Tweets) + " tweets, but its vocabulary was built from " + humanize.Comma(documents)
	case f.Tokens != nil && *f.Tokens+slack(*f.Tokens) < vocabulary.Occurrences:
		return given(*f.Tokens) + " tokens, but its vocabulary alone counts " + humanize.Comma(vocabulary.Occurrences)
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

// CorpusFigures returns what the corpus table is made of: a source's
// vocabularies with their facts, and its corpus.json, which is nil if it has none.
func CorpusFigures(ctx context.Context, source Source) (vocabularies []release.Artifact, stats *corpusstats.Stats, err error) {
	vocabularies = release.OfFormat(source, collection.Vocabulary)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	for i, a := range vocabularies {
		if a.Facts.Words == 0 {
			group.Go(func() error {
				inspection, err := source.Inspection(groupCtx, a)
				vocabularies[i].Facts = inspection.Facts
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	stats, err = corpusstats.Of(ctx, source)
	return vocabularies, stats, err
}
