package table

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
)

var (
	// RuleTweetText is for what a heading or a row gives away. It stops a restore too, so it
	// must never grow to refuse a table that has been published: new tests belong to RuleUnproven.
	RuleTweetText = check.AbsoluteRule("table/tweet-text", "A table holds the text of tweets or names their authors, which may not be redistributed.",
		"remove those columns, or list the file in "+release.IgnoreFile)
	// RuleUnproven is for anything else that is not shown to be harmless.
	RuleUnproven = check.DoubtRule("table/unproven", "What stands with tweet IDs is not shown to be harmless. Only times, codes, small numbers, a few short labels and a short title are.",
		"remove it, or list the file in "+release.IgnoreFile)
	// A waiver of a table's other errors would otherwise publish what no rule has looked at.
	ruleUnread = check.UnreadRule("table/unread", "A table could not be read to its end, or a line that is no sound row holds words, so it may hide tweet text. `check` shows this only where it is the file's one error.",
		"make it a plain or gzipped table of sound rows, or list it in "+release.IgnoreFile)
)

var (
	// tweetColumn matches what Name makes of the headings of Twitter's
	// APIs, of twarc, Hydrator, rtweet, snscrape and twint, and of Spanish speakers.
	tweetColumn = lazy.Regexp(`^((.*[._])?(text|texto|screen_?name|user_?name)|tweet|tuit|(raw|rendered|tweet)?_?content|contenido|(tweet_?)?body|cuerpo|message|mensaje|post|comment|comentario|` +
		`(from_|in_reply_to_)?(user|author|usuario|autor)(\..*|_?(id|id_str|name|handle))?|handle|display_?name|(tweet|status)_url|permalink)$`)
	tweetField = lazy.Regexp(`"(text|full_text|screen_name|username|user|user_id|author_id)"\s*:`)
	tweetID    = lazy.Regexp(`(^|[^\d.])\d{15,19}\b`)
	mention    = lazy.Regexp(`^"?(# *)?(RT )?@\w{2,15}\b`)
	userName   = lazy.Regexp(`[\t,;| ]"?@\w{2,15}\b|(twitter|x)\.com/\w+/status`)
)

const (
	proseWords = 5 // a line with this many words in a row is prose
	proseLines = 5 // a table with this many lines of prose holds texts; fewer may be notes
	strayWords = 2 // a line that is no sound row, with this many words in a row, may be a tweet
)

const noBreakSpace = "\u00a0"

// A tweetGuard watches the lines of a table that no IDGuard judges: its title, its
// header, and rows that are unsound or have no ID. Each method
// reports whether it found some. Its findings quote no cell but a heading, and
// replace all others, which might.
type tweetGuard struct {
	report *check.Report
	prose  int
	first  int64 // line of prose
	joined int   // lines whose words only no-break spaces part
}

// inHead looks at a table's header or, if its format found none, at each of
// its first lines that might be one.
func (g *tweetGuard) inHead(head []Line, columns []string) bool {
	for _, line := range head {
		if tweetField().MatchString(line.Text) {
			return g.found(line.Number, "the file holds tweets in JSON")
		}
		for _, separator := range []byte(Separators) {
			names := Split(nil, line.Text, separator)
			for i, cell := range names {
				names[i] = Name(cell)
			}
			isHeader := slices.Equal(names, columns) || len(columns) > 1 && columns[0] == "" && slices.Equal(names, columns[1:])
			if len(columns) == 0 {
				isHeader = (separator != ' ' || strings.HasPrefix(line.Text, `"`)) && !slices.ContainsFunc(names, IsNumber)
			}
			if name := forbiddenColumn(names); isHeader && name != "" {
				return g.found(line.Number, "the column %s holds tweet text or names users", Show(name))
			}
		}
	}
	return false
}

// inTitle looks at the lines above a table. There may be a few, and any number
// of comments, but none may open as a tweet does.
func (g *tweetGuard) inTitle(title []Line) bool {
	var notes []Line
	for _, line := range title {
		if g.isTweet(line) || g.inJoinedWords(line) {
			return true
		}
		if mention().MatchString(line.Text) {
			return forbid(g.report, RuleUnproven, line.Number, "a line above the table opens with a user's name")
		}
		if !isComment(line) && strings.ContainsFunc(line.Text, unicode.IsLetter) {
			notes = append(notes, line)
		}
	}
	if len(notes) < proseLines {
		return false
	}
	return forbid(g.report, RuleUnproven, notes[0].Number, `%d lines stand above the table, too many for a title; if they are comments, start each with "# "`, len(notes))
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

// IsNumber reports whether a cell holds a number.
func IsNumber(cell string) bool {
	_, ok := Float32(cell)
	return ok
}

// inRow looks at a row, for a table whose header is absent or gives nothing away.
func (g *tweetGuard) inRow(line Line) bool {
	if !hasAny(line.Text, " ", noBreakSpace, "@", "/status") {
		return false // nearly every row, so it must be quick
	}
	if hasWordsInRow(line.Text, proseWords) && !isComment(line) {
		g.prose++
		g.first = cmp.Or(g.first, line.Number)
	}
	if g.isTweet(line) {
		return true
	}
	if g.prose >= proseLines {
		return g.found(g.first, "the rows hold running text, as of tweets")
	}
	return g.inJoinedWords(line)
}

// inJoinedWords looks at a row that is prose only if no-break spaces count as spaces.
func (g *tweetGuard) inJoinedWords(line Line) bool {
	if !strings.Contains(line.Text, noBreakSpace) || !hasWordsInRow(withPlainSpaces(line.Text), proseWords) || isComment(line) {
		return false
	}
	g.joined++
	if g.joined < proseLines && !tweetID().MatchString(line.Text) {
		return false
	}
	return forbid(g.report, RuleUnproven, line.Number, "the row holds running text with no-break spaces, which may be a tweet's")
}

func withPlainSpaces(text string) string { return strings.ReplaceAll(text, noBreakSpace, " ") }

func isComment(line Line) bool { return strings.HasPrefix(line.Text, "# ") }

func hasAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func (g *tweetGuard) isTweet(line Line) bool {
	hasTextOrName := hasWordsInRow(line.Text, proseWords) || userName().MatchString(line.Text)
	if !hasTextOrName || !tweetID().MatchString(line.Text) {
		return false
	}
	return g.found(line.Number, "the row holds a tweet's ID with its text or a user's name")
}

// inRest looks at the rows of a table that its format could not open.
func (g *tweetGuard) inRest(t *Reader) bool {
	for {
		_, err := t.Read()
		if _, bad := errors.AsType[*RowError](err); err != nil && !bad {
			return false
		}
		if g.inRow(t.Line()) {
			return true
		}
	}
}

func (g *tweetGuard) found(line int64, format string, args ...any) bool {
	return forbid(g.report, RuleTweetText, line, format, args...)
}

// forbid replaces a file's findings with one, and returns true.
func forbid(report *check.Report, rule *check.Rule, line int64, format string, args ...any) bool {
	*report = check.Report{}
	report.Add(rule, line, format, args...)
	return true
}

// doubt notes a line that is no sound row, if it holds words that could be a tweet's.
func doubt(f *check.File, line Line) {
	if f.Vetting.DoubtfulLine == 0 && hasWordsInRow(withPlainSpaces(line.Text), strayWords) {
		f.Vetting.DoubtfulLine = line.Number
	}
}

func holdsTweetFields(text []byte) bool { return tweetField().Match(text) }

// reportUnread refuses a table of which some part was not read as rows.
func reportUnread(f *check.File) {
	switch {
	case !f.Vetting.ReachedEnd:
		f.Add(ruleUnread, 0, "it could not be read as a table, so it may hold tweet text")
	case f.Vetting.DoubtfulLine > 0:
		f.Add(ruleUnread, f.Vetting.DoubtfulLine, "the line is no sound row, and its words may be a tweet's")
	}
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
