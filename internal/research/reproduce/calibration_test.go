package reproduce

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/research/corpus"
	"github.com/ingeotec/acervo/internal/research/fit"
	"github.com/ingeotec/acervo/internal/testbed"
)

var (
	trials = flag.Int("trials", 0, "calibrate on every real vocabulary, with this many samples of each size")
	seed   = flag.Uint64("seed", 1, "of the calibration")
)

// TestCalibration measures how often honest samples are condemned, and wrong
// files believed. Tweets are drawn from the real vocabularies and then
// distorted in ways that the vocabularies know nothing of. By default it runs a
// few samples of three neighbours; docs/contributing/methods.md gives the figures of
//
//	go test ./internal/research/reproduce -run Calibration -v -trials 950
func TestCalibration(t *testing.T) {
	dir, codes, sizes, rounds := testbed.Reference(t, "data/regional-spanish/voc"), "GT,HN,SV", []int{5000}, 6
	c := must(collection.BuiltIn(collection.Default))
	folder := must(release.Scan(c, dir+"/GT.tsv.gz", dir+"/HN.tsv.gz", dir+"/SV.tsv.gz"))
	if *trials > 0 {
		folder, codes, sizes, rounds = must(release.Scan(c, dir)), "", []int{300, 1000, 5000}, *trials
		for _, a := range folder.Artifacts() {
			codes = strings.TrimPrefix(codes+","+a.Region, ",")
		}
	}
	pools, words := generate(t, c, dir, codes, len(folder.Artifacts())*poolSize)
	wanted := map[string]bool{}
	for _, word := range words {
		wanted[word] = true
	}
	var profiles []fit.Profile
	for _, a := range folder.Artifacts() {
		profiles = append(profiles, must(readCounts(t.Context(), folder, a, func(word string) bool { return wanted[word] }, func(vocabulary.Entry) {})).Profile)
	}
	rng := rand.New(rand.NewPCG(*seed, 0))

	for _, size := range sizes {
		const honest, nearest, other, absent = "honest", "swapped with the nearest region", "swapped with any region", "the nearest region's, and the right one absent"
		counts := map[string]map[verdict.Verdict]int{honest: {}, nearest: {}, other: {}, absent: {}}
		for round := range rounds {
			own := round % len(profiles)
			others := slices.Delete(slices.Clone(profiles), own, own+1)
			pool := pools[profiles[own].Region]
			neighbour := observe(pool[:1000]).leads(profiles[own], others)[0].region
			near := slices.IndexFunc(others, func(p fit.Profile) bool { return p.Region == neighbour })
			observed := observe(distort(rng, pool, pools[neighbour], topicsOf(others[near], profiles[own]), size))

			assessed := observed.judge(profiles[own], others)
			if counts[honest][assessed.grade]++; assessed.grade == verdict.Diverged {
				t.Logf("%s, %d tweets: %v", profiles[own].Region, size, assessed.evidence)
			}
			for name, wrong := range map[string]int{nearest: near, other: rng.IntN(len(others))} {
				swapped := slices.Clone(others)
				swapped[wrong] = profiles[own]
				counts[name][observed.judge(others[wrong], swapped).grade]++
			}
			counts[absent][observed.judge(others[near], slices.Delete(slices.Clone(others), near, near+1)).grade]++
		}
		for _, name := range []string{honest, nearest, other, absent} {
			share := func(v verdict.Verdict) float64 { return 100 * float64(counts[name][v]) / float64(rounds) }
			t.Logf("| %s | %d | %.1f%% | %.1f%% | %.1f%% |", name, size, share(verdict.Consistent), share(verdict.Inconclusive), share(verdict.Diverged))
			if name == honest && share(verdict.Diverged) > 1 || (name == nearest || name == other) && size == 5000 && share(verdict.Diverged) < 99 {
				t.Errorf("%s, %d tweets: %v", name, size, counts[name])
			}
		}
	}
}

const poolSize = 10_000

// generate returns tweets of each region, and every token in them.
func generate(t *testing.T, c *collection.Collection, vocabularies, codes string, n int) (map[string][]foundTweet, []string) {
	name := filepath.Join(t.TempDir(), "tweets.jsonl")
	output, err := exec.Command(testbed.Tool(t, "python"), testbed.Reference(t, "tools/make-tweets"), "--clean", "--n", strconv.Itoa(n),
		"--seed", fmt.Sprint(*seed), "--countries", codes, "--voc-dir", vocabularies, "--out", name).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	rules, sorter := must(corpus.RulesOf(c)), must(corpus.NewSorter(t.TempDir()))
	defer sorter.Close()
	must(sorter.AddTweets(t.Context(), corpus.Reading{Input: must(tweet.Find([]string{name}, nil))}, func(t *tweet.Tweet, tokenizer *token.Tokenizer) (corpus.Message, bool) {
		return rules.Select(t, tokenizer), true
	}))
	pools, words := map[string][]foundTweet{}, []string{}
	err = sorter.Distribute(t.Context(), nil, func(m corpus.Message, _ func(int32)) {
		code := c.Regions[m.Region].Code
		pools[code], words = append(pools[code], foundTweet{m.ID, m.User, bytes.Clone(m.Line)}), append(words, strings.Fields(string(m.Line))...)
	}, func(int32, iter.Seq[corpus.Message]) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return pools, words
}

// topicsOf returns the words that speak most for a neighbour: the worst that a burst can be about.
func topicsOf(neighbour, own fit.Profile) (words []string) {
	for word, count := range neighbour.Counts {
		if float64(count) > 1e-5*float64(neighbour.Total) && rateIn(neighbour, word) > 3*rateIn(own, word) {
			words = append(words, word)
		}
	}
	slices.SortFunc(words, func(a, b string) int {
		return cmp.Or(cmp.Compare(neighbour.Counts[b], neighbour.Counts[a]), cmp.Compare(a, b))
	})
	return words[:min(len(words), 100)]
}

// distort returns what is found of an honest sample once up to 60% of it is lost.
func distort(rng *rand.Rand, pool, foreign []foundTweet, topics []string, size int) []foundTweet {
	const day = 24 * time.Hour
	start, span := time.Date(2016, 1, 1, 0, 0, 0, 0, time.UTC), 1461*day
	within := func(from time.Time, length time.Duration) int64 {
		return sample.FirstID(from.Add(time.Duration(rng.Int64N(int64(length))))) + rng.Int64N(1<<22)
	}
	about := func(w foundTweet, words ...string) foundTweet {
		w.line = fmt.Appendf(slices.Clip(w.line), " %s", strings.Join(words, " "))
		return w
	}
	topic := func() string { return topics[rng.IntN(len(topics))] }
	loss := min(0.6, 0.75*rng.Float64()) // a fifth of the samples lose the most
	listed := int(float64(size) / (1 - loss))

	// The longest lists go through some of the pool twice.
	order, tweets := rng.Perm(len(pool)), make([]foundTweet, listed)
	pets := map[int64]string{}
	for i := range tweets {
		w := pool[order[i%len(order)]]
		// One user in ten has a pet word.
		if _, known := pets[w.user]; !known {
			if pets[w.user] = ""; rng.IntN(10) == 0 {
				pets[w.user] = fmt.Sprintf("pet%d", len(pets))
			}
		}
		tweets[i] = w
	}
	next := 0
	take := func(share float64) []foundTweet {
		from := next
		next += int(share * float64(listed))
		return tweets[from:next]
	}
	// Up to five bursts, of up to 5% of the sample and a fortnight each.
	for range rng.IntN(6) {
		from, length, words := start.Add(time.Duration(rng.Int64N(int64(span-14*day)))), time.Duration(1+rng.IntN(14))*day, []string{topic(), topic(), topic()}
		burst := take(0.05 * rng.Float64())
		for i := range burst {
			burst[i] = about(burst[i], words[:1+rng.IntN(3)]...)
			burst[i].id = within(from, length)
		}
	}
	// Up to five prolific users, of up to 6% each: robots, and people from the neighbouring region.
	for user := range int64(rng.IntN(6)) {
		robot, template := rng.IntN(2) == 0, about(foreign[rng.IntN(len(foreign))], topic(), topic())
		written := take(0.06 * rng.Float64())
		for i := range written {
			if written[i] = foreign[rng.IntN(len(foreign))]; robot {
				written[i] = template
			}
			written[i].id, written[i].user = within(start, span), 1+user
		}
	}

	// Loss takes whole accounts, and then some years far more than others.
	byAccount, gone := loss*rng.Float64(), map[int64]bool{}
	years := [4]float64{rng.ExpFloat64(), rng.ExpFloat64(), rng.ExpFloat64(), rng.ExpFloat64()}
	type candidate struct {
		foundTweet
		doom float64
	}
	var candidates []candidate
	for _, w := range tweets {
		if _, known := gone[w.user]; !known {
			gone[w.user] = rng.Float64() < byAccount
		}
		if pets[w.user] != "" {
			w = about(w, pets[w.user])
		}
		sent, _ := sample.Time(w.id)
		doom := rng.Float64() * years[max(0, min(sent.Year()-2016, 3))]
		if gone[w.user] {
			doom += 1e6 + float64(w.user%1000)*1e3
		}
		candidates = append(candidates, candidate{w, doom})
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.doom, b.doom) })
	found := make([]foundTweet, size)
	for i := range found {
		found[i] = candidates[i].foundTweet
	}
	return found
}
