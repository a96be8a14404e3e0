package reproduce

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/research/corpus"
)

const maxExamples = 5

// examples counts the cases of one kind of contradiction, and words the first few.
type examples struct {
	count int64
	first []string
}

func (e *examples) add(format string, args ...any) {
	e.count++
	if e.count <= maxExamples {
		e.first = append(e.first, fmt.Sprintf(format, args...))
	}
}

func (e examples) lines() []string {
	if e.count <= maxExamples {
		return e.first
	}
	return append(slices.Clone(e.first), "and "+humanize.Comma(e.count-maxExamples)+" more like these")
}

// tokenCounts says how often each token is in the tweets found.
type tokenCounts interface {
	Count(word string) corpus.Count
	All() iter.Seq2[string, corpus.Count]
}

// sums is the tokenCounts of ALL.
type sums map[string]corpus.Count

func (s sums) Count(word string) corpus.Count       { return s[word] }
func (s sums) All() iter.Seq2[string, corpus.Count] { return maps.All(s) }

// sumOf adds up regions' counts of the tokens that each has in enough tweets.
func sumOf(parts []*region, minDocuments int64) sums {
	s := sums{}
	for _, part := range parts {
		for word, c := range part.tally.All() {
			if sum := s[word]; c.Documents >= minDocuments {
				s[word] = corpus.Count{Occurrences: sum.Occurrences + c.Occurrences, Documents: sum.Documents + c.Documents}
			}
		}
	}
	return s
}

// bounds tests a file against what is certain of a region with a full list:
// the lost tweets can add to each count, by only so much, and never take from it.
type bounds struct {
	region *region
	model  bool
	found  tokenCounts
	tokens int64 // in the tweets found
	// unseen is the number of tweets that may hold a token beyond those in found.
	unseen int64

	listed                map[string]bool // of the tokens found
	rows                  int64
	wrongCounts, weighted examples
}

func boundsOf(r *region, model bool) *bounds {
	b := &bounds{region: r, model: model, found: &r.tally, tokens: r.tally.Tokens, unseen: r.lost(), listed: map[string]bool{}}
	for _, part := range r.parts {
		b.tokens += part.tally.Tokens
	}
	switch {
	case r.parts == nil:
	case model:
		b.found = sumOf(r.parts, 1)
	default:
		// ALL sums only what the regions list. One lost tweet may have lifted a token
		// over a region's threshold, and so brought in that region's other tweets with it.
		b.found = sumOf(r.parts, corpus.MinDocuments)
		b.unseen += min(r.lost(), int64(len(r.parts))) * (corpus.MinDocuments - 1)
	}
	return b
}

func (b *bounds) visit(e vocabulary.Entry) {
	found := b.found.Count(e.Token)
	b.rows++
	if b.listed[e.Token] {
		b.wrongCounts.add("%q is listed twice", e.Token)
	} else if found.Documents > 0 {
		b.listed[strings.Clone(e.Token)] = true
	}
	occurrences, documents := e.Occurrences-found.Occurrences, e.Documents-found.Documents // left to the lost tweets
	switch {
	case b.model:
		if occurrences < 0 || occurrences > 0 && b.unseen == 0 {
			b.wrongCounts.add("%q has the count %d, and the tweets found give %d", e.Token, e.Occurrences, found.Occurrences)
		}
	case !b.lostCanGive(occurrences, documents) || e.Documents < corpus.MinDocuments:
		b.wrongCounts.add("%q has occs %d and ndocs %d, and the tweets found give %d and %d", e.Token, e.Occurrences, e.Documents, found.Occurrences, found.Documents)
	case b.region.parts != nil && b.unseen == 0 && e.Regions != "" && e.Regions != b.regionsOf(e.Token):
		b.wrongCounts.add("%q is said to be in %s, and the tweets give %s", e.Token, e.Regions, b.regionsOf(e.Token))
	}
	if want := vocabulary.Weight(b.region.result.IDs, e.Documents); !b.model && e.Weight != want {
		b.weighted.add("%q has the weight %v, and its ndocs give %v", e.Token, e.Weight, want)
	}
}

// lostCanGive reports whether the tweets that were not found could hold a token so often, in so many of them.
func (b *bounds) lostCanGive(occurrences, documents int64) bool {
	if documents == 0 {
		return occurrences == 0
	}
	return 0 < documents && documents <= b.unseen && documents <= occurrences
}

func (b *bounds) regionsOf(word string) string {
	var codes []string
	for _, part := range b.region.parts {
		if part.tally.Count(word).Documents >= corpus.MinDocuments {
			codes = append(codes, part.code)
		}
	}
	slices.Sort(codes)
	return strings.Join(codes, ":")
}

// documents returns the number of tweets that the file says it was built from.
// One wrong weight must not change that.
func (b *bounds) documents(c counts) int64 {
	if !b.model && b.weighted.count < b.rows/2+1 {
		return b.region.result.IDs
	}
	return c.documents
}

// contradictions ends the test, once every entry has been visited.
func (b *bounds) contradictions(c counts) (lines []string) {
	if documents, listed := b.documents(c), b.region.result.IDs; documents != listed {
		lines = append(lines, fmt.Sprintf("it was built from %s tweets, and source-ids lists %s", humanize.Comma(documents), humanize.Comma(listed)))
	} else {
		lines = b.weighted.lines()
	}
	if b.model && (c.tokens < b.tokens || c.tokens > b.tokens && b.unseen == 0) {
		lines = append(lines, fmt.Sprintf("it was trained on %s tokens, and the tweets found have %s", humanize.Comma(c.tokens), humanize.Comma(b.tokens)))
	}
	var absent []string
	for word, found := range b.found.All() {
		due := found.Documents >= corpus.MinDocuments
		if b.model {
			due = found.Occurrences >= c.minCount
		}
		if due && !b.listed[word] {
			absent = append(absent, word)
		}
	}
	slices.SortFunc(absent, func(x, y string) int {
		return cmp.Or(cmp.Compare(b.found.Count(y).Documents, b.found.Count(x).Documents), strings.Compare(x, y))
	})
	var missing examples
	for _, word := range absent {
		missing.add("%q is not listed, and is in %d of the tweets found", word, b.found.Count(word).Documents)
	}
	return slices.Concat(b.wrongCounts.lines(), lines, missing.lines())
}
