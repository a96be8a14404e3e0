package table

import "unsafe"

// rowsAlwaysJudged is how many rows AddCell judges before it has seen a tweet ID.
const rowsAlwaysJudged = 1000

// smallestTweetID is the least number that IsTweetID accepts.
const smallestTweetID = 1e16

// MayHoldIDs reports whether a column's heading is one that tweet IDs have.
func (g *IDGuard) MayHoldIDs(at int) bool { return g.columns[at].mayBeIDs }

// Wants reports whether AddCell would look at a column's cell in a line.
func (g *IDGuard) Wants(at int, line int64) bool {
	return g.suspicious || g.columns[at].mayBeIDs || g.alert && line <= rowsAlwaysJudged
}

// PassSmallNumbers stands for AddCell on many whole numbers, from a line on, of
// which none is larger than highest. It returns false if the guard must see them.
func (g *IDGuard) PassSmallNumbers(at int, count, highest, line int64) bool {
	if g.suspicious || line <= rowsAlwaysJudged || highest >= smallestTweetID {
		return false
	}
	g.columns[at].cells += count
	return true
}

// AddCell takes the place of Add for huge tables, and for those that are read a
// column at a time. Give it the cells that the guard Wants, with the columns
// that MayHoldIDs first. Until half of some column are tweet IDs, it only counts them.
func (g *IDGuard) AddCell(at int, text []byte, line int64) {
	if len(text) == 0 {
		return
	}
	c := g.columns[at]
	cell := unsafe.String(&text[0], len(text)) // a column clones what it keeps
	if g.suspicious || line <= rowsAlwaysJudged {
		c.add(cell, line, line)
	} else {
		c.count(cell)
	}
	if 2*c.ids >= c.cells && (c.ids >= rowsToTellIDs || line > rowsAlwaysJudged) {
		g.suspicious = true
	}
	if g.suspicious && c.mayBeIDs && !g.certain && line <= rowsAlwaysJudged {
		g.certain = g.offender((*column).condemned) >= 0
	}
}
