package reproduce

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/verdict"
)

// nearlyAll is the share of a sample that must be of its region, and of ALL's
// tweets that must be in the regions at hand.
const nearlyAll = 0.95

// An assessment grades one of a region's files, or its list, on the scale of
// verdicts. The region's verdict is the worst of its grades.
type assessment struct {
	grade    verdict.Verdict
	evidence []string
	needed   int64
	fit      *verdict.Fit
}

func assess(v verdict.Verdict, format string, args ...any) assessment {
	return assessment{grade: v, evidence: []string{fmt.Sprintf(format, args...)}}
}

// include makes an assessment part of the region's verdict. path is its file, if it has one.
func (r *region) include(path string, assessed assessment) {
	r.result.Verdict = verdict.Worst(r.result.Verdict, assessed.grade)
	r.result.Needed = max(r.result.Needed, assessed.needed)
	if r.result.Verdict != verdict.Inconclusive {
		r.result.Needed = 0
	}
	if path != "" {
		r.result.Files = append(r.result.Files, verdict.File{Path: path, Grade: assessed.grade, Fit: assessed.fit})
		path += ": "
	}
	for _, line := range assessed.evidence {
		r.result.Evidence = append(r.result.Evidence, path+line)
	}
}

func (rn *runner) judge(ctx context.Context, r *region) error {
	r.result.Evidence = []string{}
	if r.hasFullList() {
		r.documents = r.result.IDs
	}
	r.include("", r.judgeList())
	tweets := sync.OnceValue(func() *observed { return observe(r.drawn) })
	for _, a := range r.files {
		assessed, err := rn.judgeFile(ctx, r, a, tweets)
		if err != nil {
			return err
		}
		r.include(a.Path, assessed)
	}
	if len(r.files) == 0 && !r.tooSmallForVocabulary() {
		r.include("", assess(verdict.Inconclusive, "there is no vocabulary or model to set against the tweets"))
	}
	// Declared figures may count anything, so only measured ones are held to account.
	if figures, _ := rn.stats.Region(r.code); figures.Basis == corpusstats.Measured && r.hasFullList() && r.parts == nil {
		r.include(release.OfFormat(rn.Source, corpusstats.Name)[0].Path, r.judgeFigures(figures))
	}
	return nil
}

// tooSmallForVocabulary reports whether the region is known to have no token
// common enough to be listed, so that the pipeline wrote no vocabulary for it.
func (r *region) tooSmallForVocabulary() bool {
	return r.hasFullList() && r.lost() == 0 && len(r.tally.Vocabulary(r.code).Entries) == 0
}

// judgeList asks whether the tweets found belong in the list. Nobody knows how
// the published samples were drawn, so one may hold tweets that are dropped.
func (r *region) judgeList() assessment {
	assessed := assessment{grade: verdict.Reproduced}
	switch {
	case r.result.List == "":
		return assess(verdict.Inconclusive, "no IDs of this region are published")
	case r.rounded.Load() >= maxExamples:
		return assess(verdict.Diverged, "the list has been through a float64: %s tweets at hand are in it only with their IDs rounded, and would pass for lost",
			humanize.Comma(r.rounded.Load()))
	case r.hasFullList():
		assessed.evidence = slices.Concat(r.misplaced.lines(), r.dropped.lines(), r.strays.lines())
	case r.misplaced.count >= maxExamples && float64(r.misplaced.count) > (1-nearlyAll)*float64(r.result.Found):
		assessed.evidence = r.misplaced.lines()
	}
	if len(assessed.evidence) > 0 {
		assessed.grade = verdict.Diverged
	} else if unused := r.misplaced.count + r.dropped.count; unused > 0 {
		assessed.evidence = append(assessed.evidence, humanize.Comma(unused)+" of the tweets found are not ones that the pipeline keeps here, and were left out")
	}
	if r.cut > 0 {
		assessed.evidence = append(assessed.evidence, humanize.Comma(r.cut)+" of the tweets found lack the end of their text, and count as lost; fetch them with tweet_mode=extended")
	}
	return assessed
}

func (rn *runner) judgeFile(ctx context.Context, r *region, a release.Artifact, tweets func() *observed) (assessment, error) {
	exact := r.hasFullList() && r.lost() == 0
	var certain *bounds
	var weights vocabulary.Fit
	var misweighted examples
	model := isModel(rn.Source, a)
	if r.hasFullList() {
		certain = boundsOf(r, model)
	}
	wanted := func(word string) bool { return !exact && tweets().has(word) }
	c, err := readCounts(ctx, rn.Source, a, wanted, func(e vocabulary.Entry) {
		if certain != nil {
			certain.visit(e)
		} else if !model && !weights.Add(e) {
			misweighted.add("the weight and ndocs of %q do not fit the rows above it", e.Token)
		}
	})
	if err != nil {
		return assessment{}, err
	}

	documents := c.documents
	contradictions := misweighted.lines()
	covered := nearlyAll // the share of ALL's tweets that the regions at hand must have
	if certain != nil {
		documents = certain.documents(c)
		contradictions = certain.contradictions(c)
		covered = 1
	}
	if r.parts != nil && float64(r.documents) < covered*float64(documents) {
		return assess(verdict.Inconclusive, "it pools %s tweets, and the regions here have only %s", humanize.Comma(documents), humanize.Comma(r.documents)), nil
	}
	if r.documents == 0 {
		r.documents = documents
	}
	switch {
	case r.result.List == "":
		return assessment{grade: verdict.Inconclusive}, nil
	case len(contradictions) > 0:
		return assessment{grade: verdict.Diverged, evidence: contradictions}, nil
	case exact:
		return assess(verdict.Reproduced, "the tweets give all %s counts exactly", humanize.Comma(certain.rows)), nil
	}

	assessed := tweets().requireEnough(minTweets)
	if assessed.grade != verdict.Inconclusive {
		rivals, err := rn.rivals.of(c)
		if err != nil {
			return assessment{}, err
		}
		assessed = tweets().judge(c.Profile, rivals)
	}
	if certain == nil || assessed.grade == verdict.Diverged {
		return assessed, nil
	}
	// With half of a corpus at hand, the bounds are the sharper test.
	if toHalf := (r.result.IDs+1)/2 - r.result.Used; toHalf <= 0 && assessed.grade == verdict.Inconclusive {
		assessed = assessment{grade: verdict.Consistent}
	} else if toHalf > 0 && toHalf < assessed.needed {
		assessed = tooFew(toHalf, "too few tweets were found")
	}
	assessed.evidence = append(assessed.evidence, "no count is out of reach of the "+humanize.Comma(r.lost())+" tweets lost")
	return assessed, nil
}

func (r *region) judgeFigures(f corpusstats.Figures) assessment {
	var wrong []string
	test := func(name string, given *int64, least, most int64) {
		if given != nil && (*given < least || *given > most) {
			wrong = append(wrong, fmt.Sprintf("it gives %s %s, and the list and the tweets found give %s", humanize.Comma(*given), name, humanize.Comma(least)))
		}
	}
	unknownAuthors := r.lost()
	if r.authorless {
		unknownAuthors = r.result.IDs
	}
	test("tweets", f.Tweets, r.result.IDs, r.result.IDs)
	test("users", f.Users, r.tally.Users(), r.tally.Users()+unknownAuthors)
	test("tokens", f.Tokens, r.tally.Tokens, r.tally.Tokens+r.lost()*maxTokens)
	switch {
	case len(wrong) > 0:
		return assessment{grade: verdict.Diverged, evidence: wrong}
	case unknownAuthors > 0:
		return assessment{grade: verdict.Consistent}
	}
	return assess(verdict.Reproduced, "the tweets give the same users, tweets and tokens")
}

// maxTokens is more than the longest post can have.
const maxTokens = 100_000
