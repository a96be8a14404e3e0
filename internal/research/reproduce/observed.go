package reproduce

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/research/fit"
)

// The thresholds. TestCalibration measures the error rates that follow from
// them, and docs/contributing/methods.md gives both.
const (
	maxObserved = 10_000 // tweets; more would not change a verdict

	minTweets      = 200
	minTweetsAlone = 1000 // where no other region's file is there to compare with
	minTweetsTwin  = 5000 // where another region has the same counts, so that the ranking is blind
	minUsers       = 20

	// A user, or a day, counts for at most this many times the median one.
	maxGroupWeight = 3
	// A tweet favours one region over another by at most this many nats.
	maxTweetLead = 3
	// A rival's lead, in nats a tweet, that is too small to mean anything.
	negligibleLead = 0.03
	// The standard errors by which a rival's lead must be over, or under, that.
	toDiverge, toAgree = 4, 2

	maxDistance = 0.3
	commonCount = 10 // occurrences expected among the observed tweets, for a token to count in the distance

	// The tweets' time is cut into periods. A token is overused if, without its
	// busiest periods, more people use it for the first time
	// than overuse times all the
	// occurrences that the file predicts, plus a margin.
	periods, busiestPeriods = 48, 12
	overuse, overuseMargin  = 3, 8
)

// A foundTweet is a listed tweet that was found, and that the pipeline keeps.
type foundTweet struct {
	id, user int64
	line     []byte
}

// observed is a draw of a region's tweets, made ready to test any number of files.
// Tweets are not independent draws: some people write thousands, and some days
// everyone writes the same. So each has a weight, and errors are measured between users.
type observed struct {
	tweets []weightedTweet // by rising ID
	users  int
	words  []string
	index  map[string]int
	tokens int
	// shares is each word's weighted share of the tokens.
	shares []float64
	// firstUses is the number of people who first use each word in each period.
	firstUses [][periods]uint16
}

type weightedTweet struct {
	user   int
	weight float64
	words  []int
}

func observe(drawn []foundTweet) *observed {
	drawn = slices.SortedFunc(slices.Values(drawn), func(a, b foundTweet) int { return cmp.Compare(a.id, b.id) })
	// A tweet with no author counts as the only one of its user.
	authorOf := func(w foundTweet) int64 { return cmp.Or(w.user, -w.id) }
	byUser := groupWeights(drawn, authorOf)
	byDay := groupWeights(drawn, func(w foundTweet) int64 {
		sent, _ := sample.Time(w.id)
		return sent.Unix() / (24 * 3600)
	})

	o := &observed{index: map[string]int{}}
	users := map[int64]int{}  // numbered from 0
	used := map[[2]int]bool{} // by word and user
	weighted := 0.0           // the tokens, each with its tweet's weight
	for _, w := range drawn {
		if _, known := users[authorOf(w)]; !known {
			users[authorOf(w)] = len(users)
		}
		tweet := weightedTweet{user: users[authorOf(w)], weight: byUser(w) * byDay(w)}
		first, last := drawn[0].id, drawn[len(drawn)-1].id
		period := (w.id - first) / ((last-first)/periods + 1)
		for text := range token.In(w.line) {
			word := o.intern(text)
			tweet.words = append(tweet.words, word)
			o.shares[word] += tweet.weight
			if key := [2]int{word, tweet.user}; !used[key] {
				used[key] = true
				o.firstUses[word][period]++
			}
		}
		o.tweets = append(o.tweets, tweet)
		o.tokens += len(tweet.words)
		weighted += tweet.weight * float64(len(tweet.words))
	}
	for word := range o.shares {
		o.shares[word] /= weighted
	}
	o.users = len(users)
	return o
}

// groupWeights weighs tweets so that no group counts for more than maxGroupWeight times the median one.
func groupWeights(drawn []foundTweet, groupOf func(foundTweet) int64) func(foundTweet) float64 {
	sizes := map[int64]float64{}
	for _, w := range drawn {
		sizes[groupOf(w)]++
	}
	sorted := slices.Sorted(maps.Values(sizes))
	return func(w foundTweet) float64 { return min(1, maxGroupWeight*sorted[len(sorted)/2]/sizes[groupOf(w)]) }
}

func (o *observed) intern(text []byte) int {
	word, known := o.index[string(text)]
	if !known {
		word = len(o.words)
		o.words = append(o.words, string(text))
		o.shares = append(o.shares, 0)
		o.firstUses = append(o.firstUses, [periods]uint16{})
		o.index[o.words[word]] = word
	}
	return word
}

func (o *observed) has(word string) bool {
	_, ok := o.index[word]
	return ok
}

func tooFew(needed int64, format string, args ...any) assessment {
	assessed := assess(verdict.Inconclusive, "%s; about %s more are needed", fmt.Sprintf(format, args...), humanize.Comma(needed))
	assessed.needed = needed
	return assessed
}

// requireEnough is Inconclusive if there are too few tweets or users, and otherwise has no grade.
func (o *observed) requireEnough(tweets int) assessment {
	have := len(o.tweets)
	if o.users > 0 && o.users < minUsers {
		return tooFew(int64(max(tweets, have*minUsers/o.users+1)-have), "the %d tweets at hand are by only %d users", have, o.users)
	}
	if have < tweets {
		return tooFew(int64(tweets-have), "%d tweets are too few", have)
	}
	return assessment{}
}

// judge tests a file's counts against the tweets, by themselves and against the other regions'.
func (o *observed) judge(own fit.Profile, rivals []fit.Profile) assessment {
	if assessed := o.requireEnough(minTweetsAlone); len(rivals) == 0 && assessed.grade != "" {
		return assessed
	}
	measured := &verdict.Fit{Distance: round(o.distance(own)), Rank: 1, Of: 1 + len(rivals)}
	against := o.overused(own)
	if measured.Distance > maxDistance {
		against = append(against, fmt.Sprintf("the frequencies of common tokens are %.0f%% away from the tweets', and loss explains at most %.0f%%", 100*measured.Distance, 100*maxDistance))
	}
	var undecided assessment
	leads := o.leads(own, rivals)
	for i, l := range slices.Backward(leads) {
		if l.mean > 0 {
			measured.Rank++
		}
		if i == 0 {
			measured.Rival, measured.Lead = l.region, round(-l.mean)
		}
		if short := minTweetsTwin - len(o.tweets); l.mean == 0 && l.err == 0 && short > 0 && own.Region != collection.All {
			undecided = tooFew(max(undecided.needed, int64(short)), "%s has the same counts, so one file is a copy, and the tweets do not tell which", l.region)
		}
		if l.mean+toAgree*l.err > negligibleLead {
			undecided = tooFew(max(undecided.needed, l.needed(len(o.tweets))), "the tweets do not tell this region from %s", l.region)
		}
	}
	if i := slices.IndexFunc(leads, func(l lead) bool { return l.mean-toDiverge*l.err > negligibleLead }); i >= 0 {
		against = slices.Insert(against, 0, fmt.Sprintf("the tweets fit %s's counts better, by %.2f ± %.2f nats a tweet; this file ranks %d of %d",
			leads[i].region, leads[i].mean, leads[i].err, measured.Rank, measured.Of), o.tokensFavouring(own, rivals, leads[i].region))
	}

	var assessed assessment
	switch {
	case len(against) > 0:
		assessed = assessment{grade: verdict.Diverged, evidence: against}
	case undecided.grade != "":
		assessed = undecided
	case len(rivals) == 0:
		assessed = assess(verdict.Consistent, "its distance from the tweets is %.2f; no other region is here to compare with", measured.Distance)
	default:
		assessed = assess(verdict.Consistent, "it ranks %d of %d, with a lead of %.2f nats a tweet over %s; its distance from the tweets is %.2f",
			measured.Rank, measured.Of, measured.Lead, measured.Rival, measured.Distance)
	}
	assessed.fit = measured
	return assessed
}

func round(x float64) float64 { return math.Round(x*1000) / 1000 }
