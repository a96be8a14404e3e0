package dataset

import (
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	// Numbers of the size of tweet IDs may be anything in a collection that is not of tweets.
	ruleBesideIDs = check.ErrorRule("dataset/tweet-text",
		"Text or users stand beside what look like tweet IDs, and tweets may not be redistributed. In a collection with `tweets` this is `table/tweet-text` or `table/unproven`, which cannot be waived.",
		"remove those columns, or if the numbers are not tweet IDs, waive this")
	ruleUnread = check.UnreadRule("dataset/unread",
		"In a collection with `tweets`, part of a file could not be read, so it may hide tweet text. `check` shows this only where it is the file's one error.",
		"repair the file, or list it in "+release.IgnoreFile)
)

// Guarded completes a format that calls Table.RefusesTweets, or Table.Finish.
func Guarded(format check.Format) *check.Format {
	format.Rules = append(format.Rules, ruleBesideIDs, ruleUnread, table.RuleTweetText, table.RuleUnproven)
	format.Guard = &check.Guard{Suspects: func([]byte) bool { return false }, Conclude: reportUnread}
	return &format
}

func ofTweets(f *check.File) bool { return f.Tweets != collection.Tweets{} }

// RefusesTweets reports text beside tweet IDs among the values so far, and
// returns whether that forbids storing the file.
func (t *Table) RefusesTweets() bool {
	if ofTweets(t.file) {
		return t.guard.Refuses(t.file)
	}
	if line, fault := t.guard.Fault(); fault != "" {
		t.file.Add(ruleBesideIDs, line, "%s", fault)
	}
	return false
}

// MayHoldIDs reports whether a field's name is one that tweet IDs have. A reader
// that goes by columns gives Vet such fields first.
func (t *Table) MayHoldIDs(field *Field) bool { return t.guard.MayHoldIDs(field.guarded) }

// Skip reports a row that cannot be read, and so cannot be vetted.
func (t *Table) Skip(rule *check.Rule, line int64, format string, args ...any) {
	t.file.Add(rule, line, format, args...)
	if t.file.Vetting.DoubtfulLine == 0 {
		t.file.Vetting.DoubtfulLine = line
	}
}

func reportUnread(f *check.File) {
	if ofTweets(f) && (!f.Vetting.ReachedEnd || f.Vetting.DoubtfulLine > 0) {
		f.Add(ruleUnread, f.Vetting.DoubtfulLine, "it could not be read whole, so it may hold tweet text")
	}
}
