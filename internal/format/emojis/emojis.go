// Package emojis checks a table of emoji counts by region. Its columns are emoji,
// country_code and ndocs, and it is read as any table is.
package emojis

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleEmojiRow = check.ErrorRule("emojis/bad-row", "A row of the emoji table is not an emoji, a region's code and a positive count.",
		"correct the row, or export the table again as UTF-8")
	ruleRepeatedEmoji = check.ErrorRule("emojis/repeated-row", "An emoji has more than one row for a region.", "build the table again")
	ruleEmojiRegion   = check.ErrorRule("emojis/unknown-region", "The emoji table names a region that the collection lacks.",
		"correct the code, or add the region to the collection")
	ruleStaleEmojis = check.WarningRule("emojis/stale", "A region's rows in the emoji table are not the ones that its vocabulary gives.",
		"build the table from these vocabularies")
)

// Name is the format of such a table.
const Name collection.Format = "emojis"

// Format is its entry in the table of formats.
var Format = table.Format(check.Format{
	Name:    Name,
	Version: 4,
	Rules: []*check.Rule{
		ruleEmojiRow, ruleRepeatedEmoji, ruleEmojiRegion, ruleStaleEmojis,
	},
	Inspect: inspectEmojis,
	Between: emojisFitVocabularies,
	Sniff:   table.HasColumns("emoji", "ndocs"),
	// Words such as "null" and "nan" must stay words.
	Loaders: []check.Loader{{Tool: "pandas", Code: "import pandas as pd\n" + `table = pd.read_csv(%q, sep="\t", keep_default_na=False)`}},
})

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

// OnlyDescribes tells an emoji's name from a tweet that was kept as an example, which has the emoji in it.
func (r emojiReader) OnlyDescribes() bool {
	line := r.t.Line()
	emoji := r.t.Split(line)[r.at[0]]
	return strings.Count(line.Text, emoji) == 1 && !strings.Contains(line.Text, "@") && !strings.Contains(line.Text, "://")
}

func inspectEmojis(f *check.File) {
	seen := table.SeenSetFor(f.Subject)
	regions := map[string]emojiRegion{}
	whole := table.Inspect(f, newEmojiReader, ruleEmojiRow, func(row emojiRow, line int64) {
		if !seen.Add(xxhash.Sum64String(row.emoji + "\t" + row.region)) {
			f.Add(ruleRepeatedEmoji, line, "the row of %s for %s repeats an earlier one", table.Show(row.emoji), table.Show(row.region))
		}
		if region, known := regions[row.region]; known || len(regions) < maxEmojiRegions {
			regions[row.region] = emojiRegion{cmp.Or(region.Line, line), region.Sum + vocabulary.EmojiSum(row.emoji, row.documents)}
		}
	})
	if whole {
		f.Sketch = emojiSketch{regions}
	}
}

func emojisFitVocabularies(ctx context.Context, s *check.Set) error {
	for _, it := range s.Of(Name) {
		if !it.Fresh && !check.AnyFresh(s.Of(vocabulary.Name)...) {
			continue
		}
		sketch, err := check.SketchOf[emojiSketch](ctx, it)
		if err != nil {
			return err
		}
		if sketch == nil {
			continue
		}
		if it.Fresh {
			if err := check.Prefetch(ctx, s.Of(vocabulary.Name)...); err != nil {
				return err
			}
		}
		for _, code := range slices.Sorted(maps.Keys(sketch.Regions)) {
			rows := sketch.Regions[code]
			region, known := s.Collection.Region(code)
			if !known && it.Fresh {
				it.Add(ruleEmojiRegion, rows.Line, "%s is not a region of %s", table.Show(code), s.Collection.Name)
			}
			// Only the pipeline says what counts as an emoji, and how.
			partners := s.In(region.Code, vocabulary.Name)
			if !known || s.Collection.Tweets.Pipeline != token.Pipeline || len(partners) != 1 || !check.AnyFresh(it, partners[0]) {
				continue
			}
			words, err := check.SketchOf[vocabulary.Sketch](ctx, partners[0])
			if err != nil {
				return err
			}
			if words != nil && words.Emojis != rows.Sum {
				check.FirstFresh(it, partners[0]).Add(ruleStaleEmojis, 0, "the counts of %s in %s do not follow from %s", region.Code, it.Path, partners[0].Path)
			}
		}
	}
	return nil
}
