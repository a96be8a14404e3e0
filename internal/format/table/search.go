package table

import (
	"bytes"
	"errors"
	"slices"

	"github.com/ingeotec/acervo/internal/base/batch"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/check"
)

// maxHeadings tells a header from a long line of something else.
const maxHeadings = 1000

var (
	tweetIDField = lazy.Regexp(`"(id|id_str|tweet_?[iI]d|status_id)"\s*:\s*"?(\d+)`)
	authorField  = lazy.Regexp(`"screen_?[nN]ame"\s*:\s*"`)
	textField    = lazy.Regexp(`"(full_)?text"\s*:\s*"`)
)

// SearchGuard is the guard of files that no format reads.
var SearchGuard = &check.Guard{Suspects: holdsTweetFields, Search: search}

var heads batch.Buffers

// search refuses a file of no known layout if it is tweets in JSON, or a table
// that an IDGuard refuses. It reads on only if the first lines show such a table.
// Releases exist that hold such files, so its rule is the one that lets a restore go on.
func search(f *check.File) {
	start, _ := f.Reader.Peek(check.HeadSize)
	buffer, giveBack := heads.Borrow(check.HeadSize)
	defer giveBack()
	text, _ := fanout.Fill(Text(bytes.NewReader(start)), buffer)
	if bytes.IndexByte(text, 0) >= 0 {
		return // binary
	}
	if isJSONOfTweets(text) {
		forbid(&f.Report, RuleUnproven, 0, "the file holds tweets in JSON")
		return
	}
	t := NewReader(f.Reader)
	guard := guardFor(t)
	if guard == nil {
		return
	}
	for {
		cells, err := t.Read()
		if err != nil || !guard.Add(cells, t.Line().Number) {
			if errors.Is(err, ErrLongLine) {
				f.Add(check.RuleNotInspected, t.Line().Number, "%v, so the rest was not searched for tweet text", err)
			}
			guard.refusesUnder(RuleUnproven, f)
			return
		}
	}
}

func isJSONOfTweets(text []byte) bool {
	text = bytes.TrimSpace(text)
	if !bytes.HasPrefix(text, []byte("{")) && !bytes.HasPrefix(text, []byte("[")) {
		return false
	}
	if authorField().Match(text) && textField().Match(text) {
		return true
	}
	var fields, ids int
	for _, match := range tweetIDField().FindAllSubmatch(text, -1) {
		fields++
		if IsTweetID(string(match[2])) {
			ids++
		}
	}
	// A tweet's author has an ID too, which may be short.
	return ids > 0 && tweetField().Match(text) && (ids*10 >= fields*9 || bytes.Contains(text, []byte(`"created_at"`)))
}

// guardFor finds a header with a heading for IDs or authors, or else a first row
// with a tweet's ID, and leaves t at the rows. It returns nil if there is neither.
func guardFor(t *Reader) *IDGuard {
	isHeader := func(cells []string) bool {
		// A sentence with the word "id" in it is no header.
		return len(cells) > 1 && len(cells) <= maxHeadings && !slices.ContainsFunc(cells, IsNumber) && NewIDGuard(cells).Watching()
	}
	first := t.head
	if t.startWithin("\t,;|", isHeader) {
		headings, _ := t.Read()
		t.columns = slices.Clone(headings)
		t.allowRowNames()
		guard := NewIDGuard(t.columns)
		t.columns = nil // so that a row with more cells is judged too
		return guard
	}
	// With no header, the IDs must open the file and their rows. Elsewhere they may be anything's.
	if len(first) == 0 {
		return nil
	}
	for _, separator := range []byte(Separators) {
		if cells := Split(nil, first[0].Text, separator); len(cells) > 1 && IsTweetID(cells[0]) {
			t.separator = separator
			return NewIDGuard(nil)
		}
	}
	return nil
}
