// Package tweet reads tweets as researchers hold them, and gives every shape
// as the same Tweet.
//
// Shapes: JSON, in lines or indented, of API v1.1, of API v2 responses or of
// twarc2's flattened tweets, and the CSV of twarc, twarc-csv and Hydrator.
// Containers: gzip, zstd, bzip2, tar and zip. Both are told by content, never by name.
//
// Damage does not stop the reading. It is counted in a Summary, with its place,
// and never quoted, since it may be someone's text.
package tweet

import (
	"errors"
	"strconv"
	"unicode/utf8"
)

// A Tweet is what the corpus pipeline needs of a tweet. Its strings may share
// the memory of a whole line, so clone those that are kept.
type Tweet struct {
	ID       int64
	User     int64  // 0 if the shape leaves it out
	Text     string // with &amp;, &lt; and &gt; still escaped
	Language string // empty if the shape leaves it out
	Country  string // of the place that the author tagged

	Placed    bool // it has a Country, though perhaps an empty one
	BadBox    bool // its shape gives places a box, and this one has none
	Cut       bool // API v1.1 put a link in place of the end of Text
	Rewritten bool // it comes from the original pipeline's own messages/CODE.tsv.gz
}

var (
	errNoID    = errors.New("the tweet's ID is missing or is not all digits")
	errNotUTF8 = errors.New("the text is not in UTF-8")
)

// setIDs completes a tweet, and checks what every shape must have.
func (t *Tweet) setIDs(id, user string) error {
	t.ID, t.User = parseID(id), parseID(user)
	switch {
	case t.ID == 0:
		return errNoID
	case !utf8.ValidString(t.Text):
		return errNotUTF8
	}
	return nil
}

func parseID(text string) int64 {
	id, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0
	}
	return int64(id)
}
