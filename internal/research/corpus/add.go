package corpus

import (
	"context"

	"github.com/cespare/xxhash/v2"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/tweet"
)

// Reading says which tweets to read, and how.
type Reading struct {
	Input     *tweet.Input
	MaxBroken float64 // the percentage of lines, or of files, that may be damaged
	Display   *progress.Display
}

// A Selector makes a message of a tweet, or passes over it. It is called on every core.
type Selector func(*tweet.Tweet, *token.Tokenizer) (m Message, wanted bool)

// AddTweets adds what selector makes of each tweet, and an Unparsable
// message for each distinct line that is blank or broken. The summary is good
// even if there is too much damage, which is an error.
func (s *Sorter) AddTweets(ctx context.Context, r Reading, selector Selector) (tweet.Summary, error) {
	if !(0 <= r.MaxBroken && r.MaxBroken <= 100) {
		return tweet.Summary{}, fault.Invalid.Errorf("--max-broken is %v; give a percentage from 0 to 100", r.MaxBroken)
	}
	var tweetAdders []*tweetAdder
	bar := r.Display.Bar("reading", r.Input.Size)
	summary, err := r.Input.Read(ctx, bar, func() tweet.Visitor {
		tweetAdders = append(tweetAdders, &tweetAdder{runWriter: runWriter{sorter: s}, selector: selector})
		return tweetAdders[len(tweetAdders)-1]
	})
	bar.Done()
	if err != nil {
		return summary, err
	}
	for _, g := range tweetAdders {
		if err := g.flush(); err != nil {
			return summary, err
		}
	}
	return summary, summary.Check(r.MaxBroken)
}

type tweetAdder struct {
	runWriter
	selector  Selector
	tokenizer token.Tokenizer
}

func (g *tweetAdder) Tweet(t *tweet.Tweet) error {
	if m, wanted := g.selector(t, &g.tokenizer); wanted {
		return g.add(m)
	}
	return nil
}

// Unparsable gives a line a negative ID, which no tweet has, so that it too
// counts once where files overlap.
func (g *tweetAdder) Unparsable(line []byte) error {
	return g.add(Message{ID: int64(xxhash.Sum64(line) | 1<<63), Region: NoRegion, Outcome: Unparsable})
}
