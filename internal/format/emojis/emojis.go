package check

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleEmojiRow = errorRule("emojis/bad-row", "A row of the emoji table is not an emoji, a region's code and a positive count.",
		"correct the row, or export the table again as UTF-8")
	ruleRepeatedEmoji = errorRule("emojis/repeated-row", "An emoji has more than one row for a region.", "build the table again")
	ruleEmojiRegion   = errorRule("emojis/unknown-region", "The emoji table names a region that the collection lacks.",
		"correct the code, or add the region to the collection")
	ruleStaleEmojis = warningRule("emojis/stale", "A region's rows in the emoji table are not the ones that its vocabulary gives.",
		"build the table from these vocabularies")
)

var emojisChecker = checker{inspect: inspectEmojis, between: emojisFitVocabularies}

type emojiSketch struct {
	Regions map[string]emojiRegion `json:"regions"`
}

type emojiRegion struct {
	Line int64  `json:"line"` // of its first row
	Sum  uint64 `json:"sum"`
}

const (
	maxEmojiRegions = 1000
	longestCode     = 32
)

type emojiRow struct {
	emoji, region string
	documents     int64
}

type emojiReader struct {
	t  *table.Reader
	at []int
}

func newEmojiReader(t *table.Reader) (emojiReader, error) {
	at, err := t.Header("emoji", "country_code", "ndocs")
	return emojiReader{t, at}, err
}

func (r emojiReader) Read() (emojiRow, error) {
	cells, err := r.t.Read()
	if err != nil {
		return emojiRow{}, err
	}
	emoji, region, count := cells[r.at[0]], cells[r.at[1]], cells[r.at[2]]
	documents, _ := table.Int(count)
	switch {
	case utf8.RuneCountInString(emoji) == len(emoji): // ASCII, or bytes of another encoding
		err = r.t.Errorf("%s is not an emoji", table.Show(emoji))
	case region == "" || len(region) > longestCode:
		err = r.t.Errorf("%s is not a region's code", table.Show(region))
	case documents < 1:
		err = r.t.Errorf("ndocs is %s, not a positive whole number", table.Show(count))
	}
	return emojiRow{emoji, strings.ToUpper(region), documents}, err
}

func inspectEmojis(f *file) {
	seen, regions := seenSetFor(f.Subject), map[string]emojiRegion{}
	whole := inspectTable(f, newEmojiReader, ruleEmojiRow, func(row emojiRow, line int64) {
		if !seen.add(xxhash.Sum64String(row.emoji + "\t" + row.region)) {
			f.add(ruleRepeatedEmoji, line, "the row of %s for %s repeats an earlier one", table.Show(row.emoji), table.Show(row.region))
		}
		if region, known := regions[row.region]; known || len(regions) < maxEmojiRegions {
			regions[row.region] = emojiRegion{cmp.Or(region.Line, line), region.Sum + emojiSum(row.emoji, row.documents)}
		}
	})
	if whole {
		f.sketch = emojiSketch{regions}
	}
}

// emojiSum hashes what a token adds to the emoji table: its documents, once for
// each emoji in it. A region's tokens and its rows there have the same total.
func emojiSum(text string, documents int64) (sum uint64) {
	for _, r := range text {
		if r >= utf8.RuneSelf && token.IsEmoji(r) {
			sum += scramble(int64(r)) * uint64(documents)
		}
	}
	return sum
}

func emojisFitVocabularies(ctx context.Context, s *set) error {
	for _, it := range s.of(collection.Emojis) {
		if !it.fresh && !anyFresh(s.of(collection.Vocabulary)...) {
			continue
		}
		sketch, err := sketchOf[emojiSketch](ctx, it)
		if err != nil {
			return err
		}
		if sketch == nil {
			continue
		}
		for _, code := range slices.Sorted(maps.Keys(sketch.Regions)) {
			rows := sketch.Regions[code]
			region, known := s.collection.Region(code)
			if !known && it.fresh {
				it.add(ruleEmojiRegion, rows.Line, "%s is not a region of %s", table.Show(code), s.collection.Name)
			}
			// Only the pipeline says what counts as an emoji, and how.
			partners := s.in(region.Code, collection.Vocabulary)
			if !known || s.collection.Tweets.Pipeline != token.Pipeline || len(partners) != 1 || !anyFresh(it, partners[0]) {
				continue
			}
			words, err := sketchOf[vocabularySketch](ctx, partners[0])
			if err != nil {
				return err
			}
			if words != nil && words.Emojis != rows.Sum {
				firstFresh(it, partners[0]).add(ruleStaleEmojis, 0, "the counts of %s in %s do not follow from %s", region.Code, it.Path, partners[0].Path)
			}
		}
	}
	return nil
}
