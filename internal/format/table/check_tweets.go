package check

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
)

var (
	ruleTweetText = absoluteRule("table/tweet-text", "A table holds the text of tweets or names their authors, which may not be redistributed.",
		"remove those columns, or list the file in "+release.IgnoreFile)
	// A waiver of a table's other errors would otherwise publish what no rule has looked at.
	ruleUnread = absoluteRule("table/unread", "A table could not be read to its end, or a line that is no sound row holds words, so it may hide tweet text. `check` shows this only where it is the file's one error.",
		"make it a plain or gzipped table of sound rows, or list it in "+release.IgnoreFile)
)

var (
	// tweetColumn matches what table.Name makes of the headings of Twitter's
	// APIs, of twarc, Hydrator, rtweet, snscrape and twint, and of Spanish speakers.
	tweetColumn = lazy.Regexp(`^((.*[._])?(text|texto|screen_?name|user_?name)|tweet|tuit|(raw|rendered|tweet)?_?content|contenido|(tweet_?)?body|cuerpo|message|mensaje|post|comment|comentario|` +
		`(from_|in_reply_to_)?(user|author|usuario|autor)(\..*|_?(id|id_str|name|handle))?|handle|display_?name|(tweet|status)_url|permalink)$`)
	tweetField = lazy.Regexp(`"(text|full_text|screen_name|username|user|user_id|author_id)"\s*:`)
	tweetID    = lazy.Regexp(`(^|[^\d.])\d{15,19}\b`)
	userName   = lazy.Regexp(`[\t,;| ]"?@\w{2,15}\b|(twitter|x)\.com/\w+/status`)
)

const (
	proseWords = 5 // in a row make a line prose
	proseLines = 5 // make a table one of texts, where fewer may be notes
	strayWords = 2 // in a row make a line that is no sound row a possible tweet
)

// A tweetGuard watches a table for tweet text and user names. Each method
// reports whether it found some. Its findings quote no cell but a heading, and
// replace all others, which might.
type tweetGuard struct {
	report *report
	prose  int
	first  int64 // line of prose
}

// inHead looks at a table's header or, if its format found none, at each of
// its first lines that might be one.
func (g *tweetGuard) inHead(head []table.Line, columns []string) bool {
	for _, line := range head {
		if tweetField().MatchString(line.Text) {
			return g.found(line.Number, "the file holds tweets in JSON")
		}
		for _, separator := range []byte(table.Separators) {
			names := table.Split(nil, line.Text, separator)
			for i, cell := range names {
				names[i] = table.Name(cell)
			}
			isHeader := slices.Equal(names, columns) || len(columns) > 1 && columns[0] == "" && slices.Equal(names, columns[1:])
			if len(columns) == 0 {
				isHeader = (separator != ' ' || strings.HasPrefix(line.Text, `"`)) && !slices.ContainsFunc(names, isNumber)
			}
			if name := forbiddenColumn(names); isHeader && name != "" {
				return g.found(line.Number, "the column %s holds tweet text or names users", table.Show(name))
			}
		}
		if g.isTweet(line) {
			return true
		}
	}
	return false
}

func forbiddenColumn(names []string) string {
	// A name beside a tweet's ID is its author's; beside an emoji it is not.
	ofTweets := slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "id") })
	for _, name := range names {
		if tweetColumn().MatchString(name) || ofTweets && (name == "name" || name == "nombre") {
			return name
		}
	}
	return ""
}

func isNumber(cell string) bool {
	_, ok := table.Float32(cell)
	return ok
}

// inRow looks at a row, for a table whose header is absent or gives nothing away.
func (g *tweetGuard) inRow(line table.Line) bool {
	if !strings.Contains(line.Text, " ") && !strings.Contains(line.Text, "@") && !strings.Contains(line.Text, "/status") {
		return false // nearly every row, so it must be quick
	}
	if hasWordsInRow(line.Text, proseWords) {
		g.prose, g.first = g.prose+1, cmp.Or(g.first, line.Number)
	}
	return g.isTweet(line) || g.prose >= proseLines && g.found(g.first, "the rows hold running text, as of tweets")
}

func (g *tweetGuard) isTweet(line table.Line) bool {
	return (hasWordsInRow(line.Text, proseWords) || userName().MatchString(line.Text)) && tweetID().MatchString(line.Text) &&
		g.found(line.Number, "the row holds a tweet's ID with its text or a user's name")
}

// inRest looks at the rows of a table that its format could not open.
func (g *tweetGuard) inRest(t *table.Reader) bool {
	for {
		_, err := t.Read()
		if _, bad := errors.AsType[*table.RowError](err); err != nil && !bad {
			return false
		}
		if g.inRow(t.Line()) {
			return true
		}
	}
}

func (g *tweetGuard) found(line int64, format string, args ...any) bool {
	*g.report = report{}
	g.report.add(ruleTweetText, line, format, args...)
	return true
}

// A vetting is how far a table was read as rows.
type vetting struct {
	ended bool
	stray int64 // the first line that is no sound row and holds words
}

func (v *vetting) passOver(line table.Line) {
	if v.stray == 0 && hasWordsInRow(line.Text, strayWords) {
		v.stray = line.Number
	}
}

// reportUnread comes last in a table's inspection.
func reportUnread(f *file) {
	switch {
	case f.forbidden(), f.broke(ruleEmpty):
	case !f.vetting.ended:
		f.add(ruleUnread, 0, "it could not be read as a table, so it may hold tweet text")
	case f.vetting.stray > 0:
		f.add(ruleUnread, f.vetting.stray, "the line is no sound row, and its words may be a tweet's")
	}
}

// Certain leaves out the findings which say only that a table may hold tweet text.
func Certain(findings []release.Finding) []release.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f release.Finding) bool { return f.Rule == ruleUnread.ID })
}

// hasWordsInRow reports whether enough words follow one another in one cell.
func hasWordsInRow(line string, enough int) bool {
	words := 0
	for piece := range strings.SplitSeq(line, " ") {
		switch {
		case strings.ContainsAny(piece, "\t|;"):
			words = 1
		case strings.ContainsFunc(piece, unicode.IsDigit):
			words = 0
		case strings.ContainsFunc(piece, unicode.IsLetter):
			words++
		}
		if words >= enough {
			return true
		}
	}
	return false
}
