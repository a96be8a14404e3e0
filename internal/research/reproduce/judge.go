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
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/verdict"
)

// nearlyAll is the share of a sample that must be of its region, and of ALL's
// tweets that must be in the regions at hand.
const nearlyAll = 0.95

// A ruling is a verdict on one thing, and why.
type ruling struct {
	verdict  verdict.Verdict
	evidence []string
	needed   int64
	fit      *verdict.Fit
}

func rule(v verdict.Verdict, format string, args ...any) ruling {
	return ruling{verdict: v, evidence: []string{fmt.Sprintf(format, args...)}}
}

// enter makes a ruling part of the region's verdict. path is its file, if it has one.
func (r *region) enter(path string, ruled ruling) {
	r.result.Verdict = verdict.Worst(r.result.Verdict, ruled.verdict)
	if r.result.Needed = max(r.result.Needed, ruled.needed); r.result.Verdict != verdict.Inconclusive {
		r.result.Needed = 0
	}
	if path != "" {
		r.result.Files = append(r.result.Files, verdict.File{Path: path, Verdict: ruled.verdict, Fit: ruled.fit})
		path += ": "
	}
	for _, line := range ruled.evidence {
		r.result.Evidence = append(r.result.Evidence, path+line)
	}
}

func (h *hearing) judge(ctx context.Context, r *region) error {
	if r.result.Evidence = []string{}; r.hasFullList() {
		r.documents = r.result.IDs
	}
	r.enter("", r.judgeList())
	jury := sync.OnceValue(func() *jury { return juryOf(r.witnesses) })
	for _, a := range r.files {
		ruled, err := h.judgeFile(ctx, r, a, jury)
		if err != nil {
			return err
		}
		r.enter(a.Path, ruled)
	}
	// The pipeline makes no vocabulary of a few tweets.
	if len(r.files) == 0 && (!r.hasFullList() || r.lost() > 0 || len(r.tally.Vocabulary(r.code).Entries) > 0) {
		r.enter("", rule(verdict.Inconclusive, "there is no vocabulary or model to set against the tweets"))
	}
	// Declared figures may count anything, so only measured ones are held to account.
	if figures, _ := h.stats.Region(r.code); figures.Basis == corpusstats.Measured && r.hasFullList() && r.parts == nil {
		r.enter(release.OfFormat(h.Source, collection.CorpusStats)[0].Path, r.judgeFigures(figures))
	}
	return nil
}

// judgeList asks whether the tweets found belong in the list. Nobody knows how
// the published samples were drawn, so one may hold tweets that are dropped.
func (r *region) judgeList() ruling {
	ruled := ruling{verdict: verdict.Reproduced}
	switch {
	case r.result.List == "":
		return rule(verdict.Inconclusive, "no IDs of this region are published")
	case r.rounded.Load() >= maxExamples:
		return rule(verdict.Diverged, "the list has been through a float64: %s tweets at hand are in it only with their IDs rounded, and would pass for lost",
			humanize.Comma(r.rounded.Load()))
	case r.hasFullList():
		ruled.evidence = slices.Concat(r.misplaced.lines(), r.dropped.lines(), r.strays.lines())
	case r.misplaced.count >= maxExamples && float64(r.misplaced.count) > (1-nearlyAll)*float64(r.result.Found):
		ruled.evidence = r.misplaced.lines()
	}
	if len(ruled.evidence) > 0 {
		ruled.verdict = verdict.Diverged
	} else if unused := r.misplaced.count + r.dropped.count; unused > 0 {
		ruled.evidence = append(ruled.evidence, humanize.Comma(unused)+" of the tweets found are not ones that the pipeline keeps here, and were left out")
	}
	if r.cut > 0 {
		ruled.evidence = append(ruled.evidence, humanize.Comma(r.cut)+" of the tweets found lack the end of their text, and count as lost; fetch them with tweet_mode=extended")
	}
	return ruled
}

func (h *hearing) judgeFile(ctx context.Context, r *region, a release.Artifact, jury func() *jury) (ruling, error) {
	exact := r.hasFullList() && r.lost() == 0
	var certain *bounds
	var weights vocabulary.Fit
	var misweighted examples
	model := isModel(h.Source, a)
	if r.hasFullList() {
		certain = boundsOf(r, model)
	}
	c, err := readCounts(ctx, h.Source, a, func(word string) bool { return !exact && jury().heard(word) }, func(e vocabulary.Entry) {
		if certain != nil {
			certain.visit(e)
		} else if !model && !weights.Add(e) {
			misweighted.add("the weight and ndocs of %q do not fit the rows above it", e.Token)
		}
	})
	if err != nil {
		return ruling{}, err
	}

	documents, contradictions, covered := c.documents, misweighted.lines(), nearlyAll
	if certain != nil {
		documents, contradictions, covered = certain.documents(c), certain.contradictions(c), 1
	}
	if r.parts != nil && float64(r.documents) < covered*float64(documents) {
		return rule(verdict.Inconclusive, "it pools %s tweets, and the regions here have only %s", humanize.Comma(documents), humanize.Comma(r.documents)), nil
	}
	if r.documents == 0 {
		r.documents = documents
	}
	switch {
	case r.result.List == "":
		return ruling{verdict: verdict.Inconclusive}, nil
	case len(contradictions) > 0:
		return ruling{verdict: verdict.Diverged, evidence: contradictions}, nil
	case exact:
		return rule(verdict.Reproduced, "the tweets give all %s counts exactly", humanize.Comma(certain.rows)), nil
	}

	ruled := jury().quorum(minTweets)
	if ruled.verdict != verdict.Inconclusive {
		rivals, err := h.rivals.to(c)
		if err != nil {
			return ruling{}, err
		}
		ruled = jury().judge(c.Profile, rivals)
	}
	if certain == nil || ruled.verdict == verdict.Diverged {
		return ruled, nil
	}
	// With half of a corpus at hand, the bounds are the sharper test.
	if toHalf := (r.result.IDs+1)/2 - r.result.Used; toHalf <= 0 && ruled.verdict == verdict.Inconclusive {
		ruled = ruling{verdict: verdict.Consistent}
	} else if toHalf > 0 && toHalf < ruled.needed {
		ruled = tooFew(toHalf, "too few tweets were found")
	}
	ruled.evidence = append(ruled.evidence, "no count is out of reach of the "+humanize.Comma(r.lost())+" tweets lost")
	return ruled, nil
}

func (r *region) judgeFigures(f corpusstats.Figures) ruling {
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
		return ruling{verdict: verdict.Diverged, evidence: wrong}
	case unknownAuthors > 0:
		return ruling{verdict: verdict.Consistent}
	}
	return rule(verdict.Reproduced, "the tweets give the same users, tweets and tokens")
}

// maxTokens is more than the longest post can have.
const maxTokens = 100_000
