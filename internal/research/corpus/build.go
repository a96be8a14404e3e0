package corpus

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// sampleSize is that of the published samples.
const sampleSize = 50_000

// A Build turns tweets into a folder that is ready to publish.
type Build struct {
	Reading
	Collection *collection.Collection
	Out        string
	Messages   string // where to write the training text, if anywhere
	Seed       uint64 // of the samples
}

// A Result says what a Build read and wrote.
type Result struct {
	*corpusstats.Stats
	Read    tweet.Summary `json:"read"`
	Repeats int64         `json:"repeats"`           // copies of tweets that were counted once
	IDsDir  string        `json:"ids_dir,omitempty"` // where the full lists are, if they may not be published
	// Unlisted are the regions with too few tweets for a vocabulary.
	Unlisted []string `json:"no_vocabulary,omitempty"`
}

// A builder is a Build under way.
type builder struct {
	Build
	out, messages *staging
	ids           *staging // takes the full lists, until it is known whether they may be published

	mu      sync.Mutex
	regions map[string]*region
}

// A region is what is left to write of one, once its tweets have gone by.
type region struct {
	figures    corpusstats.Figures
	vocabulary Vocabulary
	sample     []int64 // in the order of the draw
	ids        digest.Ref
}

// Run builds the folder, or leaves nothing. Result.Read is good after an error too.
func (b Build) Run(ctx context.Context) (result Result, err error) {
	rules, err := RulesOf(b.Collection)
	if err != nil {
		return result, err
	}
	w := &builder{Build: b, regions: map[string]*region{}}
	defer w.discard()
	if err := w.stage(); err != nil {
		return result, err
	}
	sorter, err := NewSorter(w.out.hidden)
	if err != nil {
		return result, err
	}
	defer sorter.Close()
	result.Read, err = sorter.AddTweets(ctx, b.Reading, func(t *tweet.Tweet, tokenizer *token.Tokenizer) (Message, bool) {
		return rules.Select(t, tokenizer), true
	})
	if err != nil {
		return result, err
	}

	var counts [len(outcomes)]int64
	err = sorter.Distribute(ctx, b.Display, func(m Message, send func(int32)) {
		counts[m.Outcome]++
		if m.Outcome == Kept {
			send(m.Region)
		}
	}, w.count)
	sorter.Close() // the rest needs the disk
	if err != nil {
		return result, err
	}
	stats := &corpusstats.Stats{Pipeline: token.Pipeline, Regions: map[string]corpusstats.Figures{}, Dropped: map[string]int64{}, Seed: &b.Seed}
	result.Repeats = result.Read.Tweets + counts[Unparsable]
	for outcome, n := range counts {
		result.Repeats -= n
		if n > 0 && Outcome(outcome) != Kept {
			stats.Dropped[Outcome(outcome).String()] = n
		}
	}
	if counts[Kept] == 0 {
		return result, nothingKept(result.Read.Tweets, stats.Dropped)
	}
	for _, code := range slices.Sorted(maps.Keys(w.regions)) {
		stats.Regions[code] = w.regions[code].figures
		if len(w.regions[code].vocabulary.Entries) == 0 {
			result.Unlisted = append(result.Unlisted, code)
		}
	}
	if result.IDsDir, err = w.placeIDs(stats, counts[Kept]); err != nil {
		return result, err
	}
	if err := w.writeTables(ctx, stats); err != nil {
		return result, err
	}
	result.Stats = stats
	return result, w.commit()
}

func nothingKept(tweets int64, dropped map[string]int64) error {
	if tweets == 0 {
		return fault.Rejected.Errorf("the input holds no tweets; give tweets or responses in JSON, or a CSV export")
	}
	return fault.Rejected.Errorf("no tweet was kept (%s); a tweet needs its language, its author and the country code of its place, which Hydrator's CSV, for one, leaves out",
		Reasons(dropped))
}

// Reasons spells out the counts of dropped tweets.
func Reasons(dropped map[string]int64) string {
	var parts []string
	for _, reason := range slices.Backward(outcomes[:]) {
		if dropped[reason] > 0 {
			parts = append(parts, fmt.Sprintf("%s %s", reason, humanize.Comma(dropped[reason])))
		}
	}
	return strings.Join(parts, ", ")
}

func (w *builder) stage() (err error) {
	if w.Messages != "" && (within(w.Messages, w.Out) || within(w.Out, w.Messages)) {
		return fault.Invalid.Errorf("the training text may never be published; keep --messages and --out apart, neither inside the other")
	}
	if w.out, err = stage(w.Out, 0o755); err != nil {
		return err
	}
	if w.ids, err = stage(w.out.name+"-source-ids", 0o755); err != nil {
		return err
	}
	if w.Messages != "" {
		w.messages, err = stage(w.Messages, 0o700)
	}
	return err
}

func within(name, dir string) bool {
	name, _ = filepath.Abs(name)
	dir, _ = filepath.Abs(dir)
	rel, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(rel)
}

// commit puts the output folder in place last, so that if it is there, the others are too.
func (w *builder) commit() error {
	for _, s := range []*staging{w.messages, w.ids, w.out} {
		if s != nil {
			if err := s.commit(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *builder) discard() {
	for _, s := range []*staging{w.messages, w.ids, w.out} {
		if s != nil {
			s.discard()
		}
	}
}

// count takes in a region's kept tweets, and writes the files that have a row for each.
func (w *builder) count(number int32, messages iter.Seq[Message]) error {
	code := w.Collection.Regions[number].Code
	var tally Tally
	draw := Draw[int64]{Size: sampleSize, Seed: w.Seed}
	ids, err := w.writeRows(code, func(yield func(Message) bool) {
		for m := range messages {
			tally.Add(m)
			draw.Offer(m.ID, func() int64 { return m.ID })
			if !yield(m) {
				return
			}
		}
	})
	r := &region{
		figures:    corpusstats.Figures{Users: new(tally.Users()), Tweets: new(tally.Tweets), Tokens: new(tally.Tokens), Basis: corpusstats.Measured},
		vocabulary: tally.Vocabulary(code), sample: draw.Picked(), ids: ids,
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.regions[code] = r
	return err
}

// placeIDs moves the full lists into the output if they are within the cap.
// Otherwise it records their digests, and returns the folder that they go to.
func (w *builder) placeIDs(stats *corpusstats.Stats, kept int64) (string, error) {
	limit := w.Collection.Tweets.MaxSharedIDs
	if limit > 0 && kept > limit {
		stats.SourceIDs = map[string]digest.Ref{}
		for code, r := range w.regions {
			stats.SourceIDs[code] = r.ids
			r.sample = r.sample[:min(len(r.sample), int(limit)/len(w.regions))]
		}
		return w.ids.name, nil
	}
	for code := range w.regions {
		if name, ok := w.pathOf(sample.SourceName, code); ok {
			from, to := w.ids.path(w.idsName(code)), w.out.path(name)
			if err := errors.Join(durable.MkdirAll(filepath.Dir(to)), os.Rename(from, to), durable.SyncDir(filepath.Dir(to))); err != nil {
				return "", err
			}
		}
	}
	w.ids.discard()
	w.ids = nil
	return "", nil
}
