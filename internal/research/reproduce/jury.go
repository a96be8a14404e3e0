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
// them, and docs/reproduce.md gives both.
const (
	jurySize = 10_000 // tweets; more would not change a verdict

	minTweets      = 200
	minTweetsAlone = 1000 // where no other region's file is there to compare with
	minTweetsTwin  = 5000 // where another region has the same counts, so that the ranking is blind
	minUsers       = 20

	// A user, or a day, counts for at most this many times the median one.
	maxSay = 3
	// A tweet favours one region over another by at most this many nats.
	maxTestimony = 3
	// A rival's lead, in nats a tweet, that is too small to mean anything.
	negligibleLead = 0.03
	// The standard errors by which a rival's lead must be over, or under, that.
	toDiverge, toAgree = 4, 2

	maxDistance = 0.3
	commonCount = 10 // expected in the jury, for a token to count in the distance

	// The jury's time is cut into periods. A token is overused if, without its
	// busiest periods, more people take it up than overuse times all the
	// occurrences that the file predicts, plus a margin.
	periods, busiestPeriods = 48, 12
	overuse, overuseMargin  = 3, 8
)

// A witness is one of the tweets found.
type witness struct {
	id, user int64
	line     []byte
}

// A jury is a region's witnesses, made ready to test any number of files.
// Tweets are not independent draws: some people write thousands, and some days
// everyone writes the same. So each has a weight, and errors are measured between users.
type jury struct {
	jurors []juror // by rising ID
	users  int
	words  []string
	index  map[string]int
	tokens int
	// shares is each word's weighted share of the tokens.
	shares []float64
	// speakers is the number of people who first use each word in each period.
	speakers [][periods]uint16
}

type juror struct {
	user   int
	weight float64
	words  []int
}

func juryOf(witnesses []witness) *jury {
	witnesses = slices.SortedFunc(slices.Values(witnesses), func(a, b witness) int { return cmp.Compare(a.id, b.id) })
	authorOf := func(w witness) int64 { return cmp.Or(w.user, -w.id) }
	byUser := says(witnesses, authorOf)
	byDay := says(witnesses, func(w witness) int64 {
		sent, _ := sample.Time(w.id)
		return sent.Unix() / (24 * 3600)
	})

	j := &jury{index: map[string]int{}}
	users, spoken, weighted := map[int64]int{}, map[[2]int]bool{}, 0.0
	for _, w := range witnesses {
		if _, known := users[authorOf(w)]; !known {
			users[authorOf(w)] = len(users)
		}
		juror := juror{user: users[authorOf(w)], weight: byUser(w) * byDay(w)}
		first, last := witnesses[0].id, witnesses[len(witnesses)-1].id
		period := (w.id - first) / ((last-first)/periods + 1)
		for text := range token.In(w.line) {
			word := j.intern(text)
			juror.words = append(juror.words, word)
			j.shares[word] += juror.weight
			if key := [2]int{word, juror.user}; !spoken[key] {
				spoken[key] = true
				j.speakers[word][period]++
			}
		}
		j.jurors, j.tokens = append(j.jurors, juror), j.tokens+len(juror.words)
		weighted += juror.weight * float64(len(juror.words))
	}
	for word := range j.shares {
		j.shares[word] /= weighted
	}
	j.users = len(users)
	return j
}

// says returns the weight of each witness that holds every group to maxSay.
func says(witnesses []witness, groupOf func(witness) int64) func(witness) float64 {
	sizes := map[int64]float64{}
	for _, w := range witnesses {
		sizes[groupOf(w)]++
	}
	sorted := slices.Sorted(maps.Values(sizes))
	return func(w witness) float64 { return min(1, maxSay*sorted[len(sorted)/2]/sizes[groupOf(w)]) }
}

func (j *jury) intern(text []byte) int {
	word, known := j.index[string(text)]
	if !known {
		word = len(j.words)
		j.words, j.shares, j.speakers = append(j.words, string(text)), append(j.shares, 0), append(j.speakers, [periods]uint16{})
		j.index[j.words[word]] = word
	}
	return word
}

func (j *jury) heard(word string) bool {
	_, ok := j.index[word]
	return ok
}

func tooFew(needed int64, format string, args ...any) ruling {
	ruled := rule(verdict.Inconclusive, "%s; about %s more are needed", fmt.Sprintf(format, args...), humanize.Comma(needed))
	ruled.needed = needed
	return ruled
}

// quorum rules Inconclusive on a jury that is too small, and otherwise nothing.
func (j *jury) quorum(tweets int) ruling {
	have := len(j.jurors)
	if j.users > 0 && j.users < minUsers {
		return tooFew(int64(max(tweets, have*minUsers/j.users+1)-have), "the %d tweets at hand are by only %d users", have, j.users)
	}
	if have < tweets {
		return tooFew(int64(tweets-have), "%d tweets are too few", have)
	}
	return ruling{}
}

// judge tests a file's counts against the jury, by themselves and against the other regions'.
func (j *jury) judge(own fit.Profile, rivals []fit.Profile) ruling {
	if ruled := j.quorum(minTweetsAlone); len(rivals) == 0 && ruled.verdict != "" {
		return ruled
	}
	measured := &verdict.Fit{Distance: round(j.distance(own)), Rank: 1, Of: 1 + len(rivals)}
	against := j.overused(own)
	if measured.Distance > maxDistance {
		against = append(against, fmt.Sprintf("the frequencies of common tokens are %.0f%% away from the tweets', and loss explains at most %.0f%%", 100*measured.Distance, 100*maxDistance))
	}
	var undecided ruling
	leads := j.leads(own, rivals)
	for i, l := range slices.Backward(leads) {
		if l.mean > 0 {
			measured.Rank++
		}
		if i == 0 {
			measured.Rival, measured.Lead = l.region, round(-l.mean)
		}
		if short := minTweetsTwin - len(j.jurors); l.mean == 0 && l.err == 0 && short > 0 && own.Region != collection.All {
			undecided = tooFew(max(undecided.needed, int64(short)), "%s has the same counts, so one file is a copy, and the tweets do not tell which", l.region)
		}
		if l.mean+toAgree*l.err > negligibleLead {
			undecided = tooFew(max(undecided.needed, l.needed(len(j.jurors))), "the tweets do not tell this region from %s", l.region)
		}
	}
	if i := slices.IndexFunc(leads, func(l lead) bool { return l.mean-toDiverge*l.err > negligibleLead }); i >= 0 {
		against = slices.Insert(against, 0, fmt.Sprintf("the tweets fit %s's counts better, by %.2f ± %.2f nats a tweet; this file ranks %d of %d",
			leads[i].region, leads[i].mean, leads[i].err, measured.Rank, measured.Of), j.telling(own, rivals, leads[i].region))
	}

	var ruled ruling
	switch {
	case len(against) > 0:
		ruled = ruling{verdict: verdict.Diverged, evidence: against}
	case undecided.verdict != "":
		ruled = undecided
	case len(rivals) == 0:
		ruled = rule(verdict.Consistent, "its distance from the tweets is %.2f; no other region is here to compare with", measured.Distance)
	default:
		ruled = rule(verdict.Consistent, "it ranks %d of %d, with a lead of %.2f nats a tweet over %s; its distance from the tweets is %.2f",
			measured.Rank, measured.Of, measured.Lead, measured.Rival, measured.Distance)
	}
	ruled.fit = measured
	return ruled
}

func round(x float64) float64 { return math.Round(x*1000) / 1000 }
