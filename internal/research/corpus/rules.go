// Package corpus turns raw tweets into a release's vocabularies, lists of IDs
// and statistics, by the rules of the original pipeline.
//
// Tweets come in any order and any number of times. They are judged and
// tokenized on every core, sorted by ID on disk (Sorter), and only then counted,
// a region to a goroutine (Distribute). So the result depends on the set of tweets
// alone, and memory on the distinct words and users alone.
package corpus

import (
	"bytes"
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/release/collection"
)

const (
	minBlanks = 7
	// MinDocuments is the number of tweets that a token must be in to be listed.
	MinDocuments = 5
)

// An Outcome is Kept, or the reason why a tweet was dropped. Of the copies of
// a tweet, the one with the least Outcome stands for all.
type Outcome uint8

// The outcomes, from the last rule that is applied to the first.
const (
	Kept Outcome = iota
	NoUser
	Short
	CheckIn
	Retweet
	URL
	NoBox
	OtherCountry
	NoPlace
	OtherLanguage
	CutShort // only where tweets are looked for by ID: the copy at hand lacks the end of the text
	Unparsable
)

var outcomes = [...]string{
	"kept", "no-user", "short", "check-in", "retweet", "url", "no-box", "country", "no-place", "language", "cut", "unparsable",
}

func (o Outcome) String() string { return outcomes[o] }

// NoRegion is the Region of a message whose tweet names no region of the collection.
const NoRegion = -1

// A Message is what the pipeline makes of a tweet.
type Message struct {
	ID      int64
	User    int64 // 0 if unknown
	Region  int32 // its place among the collection's regions
	Outcome Outcome
	Line    []byte // of the training text, if it is Kept
}

// Rules decide which tweets are kept. They are safe for concurrent use.
type Rules struct {
	languages []string
	regions   map[string]int32
}

// RulesOf returns the rules that a collection names.
func RulesOf(c *collection.Collection) (*Rules, error) {
	if c.Tweets.Pipeline != token.Pipeline || len(c.Language) == 0 {
		return nil, fault.Invalid.Errorf("%s names no rules for tweets that this acervo has; its YAML needs a language, and `pipeline: %s` under tweets",
			c.Name, token.Pipeline)
	}
	r := &Rules{c.Language, map[string]int32{}}
	for i, region := range c.Regions {
		if region.Code != collection.All {
			r.regions[region.Code] = int32(i)
		}
	}
	return r, nil
}

// Select applies the pipeline to a tweet. The line is good until the tokenizer is used again.
func (r *Rules) Select(t *tweet.Tweet, tokenizer *token.Tokenizer) Message {
	m := r.messageOf(t)
	switch {
	case !t.Rewritten && !slices.Contains(r.languages, t.Language):
		m.Outcome = OtherLanguage
	case !t.Placed:
		m.Outcome = NoPlace
	case m.Region == NoRegion:
		m.Outcome = OtherCountry
	case t.BadBox:
		m.Outcome = NoBox
	default:
		m.Line, m.Outcome = lineOf(t, tokenizer)
		if m.Outcome == Kept && t.User == 0 {
			m.Line, m.Outcome = nil, NoUser
		}
	}
	return m
}

// Reselect is Select for a tweet that a list says was kept. Exports leave out
// fields, and authors erase places, so what the copy lacks is not held against it.
func (r *Rules) Reselect(t *tweet.Tweet, tokenizer *token.Tokenizer) Message {
	m := r.messageOf(t)
	switch {
	case t.Language != "" && !slices.Contains(r.languages, t.Language):
		m.Outcome = OtherLanguage
	case t.Country != "" && m.Region == NoRegion:
		m.Outcome = OtherCountry
	default:
		m.Line, m.Outcome = lineOf(t, tokenizer)
		if m.Outcome != Kept && t.Cut {
			m.Outcome = CutShort
		}
	}
	return m
}

func (r *Rules) messageOf(t *tweet.Tweet) Message {
	region, ok := r.regions[t.Country]
	if !ok {
		region = NoRegion
	}
	return Message{ID: t.ID, User: t.User, Region: region}
}

func lineOf(t *tweet.Tweet, tokenizer *token.Tokenizer) ([]byte, Outcome) {
	text := []byte(t.Text)
	if !t.Rewritten {
		text = tokenizer.Rewrite(text)
	}
	switch {
	case bytes.Contains(text, []byte("_url")):
		return nil, URL
	case bytes.HasPrefix(text, []byte("RT")):
		return nil, Retweet
	case bytes.HasPrefix(text, []byte("I'm at")):
		return nil, CheckIn
	case bytes.Count(text, []byte{' '}) < minBlanks:
		return nil, Short
	}
	return tokenizer.Line(text), Kept
}
