package tweet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/format/table"
)

// A layout says where a CSV export keeps each field; -1 is nowhere.
type layout struct {
	above     int // lines before the header
	separator byte
	spaced    bool // a space follows each separator
	width     int

	id, text, user, language, country int
	retweeted                         int // the original's ID
	kind                              int // "retweet", in twarc's CSV

	escapedNewlines, rewritten bool
}

// findLayout looks among a file's first lines for a header with an ID and a text.
func findLayout(head string) (layout, bool) {
	lines := strings.SplitN(head, "\n", table.HeadLines+1)
	for above, line := range lines[:min(len(lines), table.HeadLines)] {
		if strings.HasPrefix(line, "{") {
			break
		}
		for _, separator := range []byte("\t,;|") {
			names := table.Split(nil, strings.TrimSuffix(line, "\r"), separator)
			for i := range names {
				names[i] = table.Name(names[i])
			}
			if l := layoutOf(names); l.id >= 0 && l.text >= 0 {
				l.above = above
				l.separator = separator
				l.spaced = separator != '\t' && strings.Contains(line, string(separator)+" ")
				return l, true
			}
		}
	}
	return layout{}, false
}

func layoutOf(names []string) layout {
	column := func(choices ...string) int {
		for _, name := range choices {
			if i := slices.Index(names, name); i >= 0 {
				return i
			}
		}
		return -1
	}
	return layout{
		width:           len(names),
		id:              column("id_str", "tweet_id", "status_id", "id"),
		text:            column("full_text", "text"),
		user:            column("author_id", "user_id_str", "user_id"),
		language:        column("lang"),
		country:         column("geo.country_code", "place.country_code", "country_code"),
		retweeted:       column("referenced_tweets.retweeted.id", "retweet_id"),
		kind:            column("tweet_type"),
		escapedNewlines: column("author_id") >= 0, // twarc-csv
		rewritten:       strings.Join(names, " ") == "id user_id screen_name country_code long lat timestamp_ms text",
	}
}

func (l layout) tweet(row []string) (Tweet, error) {
	if len(row) < l.width || strings.Join(row[l.width:], "") != "" {
		return Tweet{}, fmt.Errorf("the row has %d cells, and the header %d", len(row), l.width)
	}
	cell := func(i int) string {
		if i < 0 {
			return ""
		}
		return strings.TrimSpace(row[i])
	}
	t := Tweet{Text: row[l.text], Language: strings.ToLower(cell(l.language)), Country: strings.ToUpper(cell(l.country)), Rewritten: l.rewritten}
	t.Placed = t.Country != ""
	if l.escapedNewlines {
		t.Text = strings.ReplaceAll(t.Text, `\n`, "\n")
	}
	// Exports put the original's text in a retweet's row. Any other mark for
	// "none" than an empty cell (NA, nan, null) has no digit.
	if strings.ContainsAny(cell(l.retweeted), "123456789") || cell(l.kind) == "retweet" {
		t.Text = "RT @: " + t.Text
	}
	err := t.setIDs(cell(l.id), cell(l.user))
	return t, err
}

// rows passes each row below the header to visit, with its line.
func (l layout) rows(r io.Reader, visit func(line int64, row []string) error) error {
	limited := &io.LimitedReader{R: r}
	reader := csv.NewReader(limited)
	reader.Comma = rune(l.separator)
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = l.spaced
	for {
		limited.N = MaxLine
		row, err := reader.Read()
		switch {
		case limited.N == 0:
			return errLongLine
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		line, _ := reader.FieldPos(0)
		empty := !slices.ContainsFunc(row, func(cell string) bool { return strings.TrimSpace(cell) != "" })
		if line <= l.above+1 || empty || l.isHeader(row) {
			continue
		}
		if err := visit(int64(line), row); err != nil {
			return err
		}
	}
}

// isHeader tells the header where it comes again, as it does in files that were joined.
func (l layout) isHeader(row []string) bool {
	return len(row) > l.id && parseID(row[l.id]) == 0 && layoutOf(row).id == l.id
}
