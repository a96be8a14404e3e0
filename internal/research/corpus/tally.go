package corpus

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
)

// A Tally counts one region's kept tweets. Its zero value has seen none.
type Tally struct {
	Tweets, Tokens int64

	users  map[int64]struct{}
	index  map[string]int
	counts []count
}

// A Count is how often a token occurs, and in how many tweets.
type Count struct{ Occurrences, Documents int64 }

type count struct {
	Count
	lastTweet int64
}

// Add counts a kept message.
func (t *Tally) Add(m Message) {
	t.Tweets++
	if t.index == nil {
		t.users, t.index = map[int64]struct{}{}, map[string]int{}
	}
	if m.User != 0 {
		t.users[m.User] = struct{}{}
	}
	for word := range token.In(m.Line) {
		i, known := t.index[string(word)]
		if !known {
			i = len(t.counts)
			t.index[string(word)] = i
			t.counts = append(t.counts, count{})
		}
		c := &t.counts[i]
		c.Occurrences++
		if c.lastTweet != t.Tweets {
			c.Documents++
			c.lastTweet = t.Tweets
		}
		t.Tokens++
	}
}

// Users returns the number of distinct authors.
func (t *Tally) Users() int64 { return int64(len(t.users)) }

// Count returns a token's count.
func (t *Tally) Count(word string) Count {
	if i, ok := t.index[word]; ok {
		return t.counts[i].Count
	}
	return Count{}
}

// All yields every token, however rare, in no order.
func (t *Tally) All() iter.Seq2[string, Count] {
	return func(yield func(string, Count) bool) {
		for word, i := range t.index {
			if !yield(word, t.counts[i].Count) {
				return
			}
		}
	}
}

// A Vocabulary is the listed tokens of one region, or of several merged.
type Vocabulary struct {
	Documents int64
	Entries   map[string]vocabulary.Entry // with no weights
}

// Vocabulary returns the tokens that are in enough tweets to be listed.
func (t *Tally) Vocabulary(region string) Vocabulary {
	v := Vocabulary{t.Tweets, map[string]vocabulary.Entry{}}
	for word, c := range t.All() {
		if c.Documents >= MinDocuments {
			v.Entries[word] = vocabulary.Entry{Token: word, Occurrences: c.Occurrences, Documents: c.Documents, Regions: region}
		}
	}
	return v
}

// Merge adds up regions' vocabularies as they are listed, so that it
// undercounts a token that is rare in some, as the original does.
func Merge(byRegion map[string]Vocabulary) Vocabulary {
	all := Vocabulary{Entries: map[string]vocabulary.Entry{}}
	for _, region := range slices.Sorted(maps.Keys(byRegion)) {
		all.Documents += byRegion[region].Documents
		for word, e := range byRegion[region].Entries {
			if sum, ok := all.Entries[word]; ok {
				e.Occurrences += sum.Occurrences
				e.Documents += sum.Documents
				e.Regions = sum.Regions + ":" + region
			}
			all.Entries[word] = e
		}
	}
	return all
}

// rows returns the entries with their weights, the most frequent first.
func (v Vocabulary) rows() []vocabulary.Entry {
	rows := make([]vocabulary.Entry, 0, len(v.Entries))
	for _, e := range v.Entries {
		e.Weight = vocabulary.Weight(v.Documents, e.Documents)
		rows = append(rows, e)
	}
	slices.SortFunc(rows, func(a, b vocabulary.Entry) int {
		if a.Occurrences != b.Occurrences {
			return cmp.Compare(b.Occurrences, a.Occurrences)
		}
		return strings.Compare(a.Token, b.Token)
	})
	return rows
}
