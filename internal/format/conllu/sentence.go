package conllu

import (
	"hash/maphash"
	"strconv"
	"strings"
	"unicode"
)

func (v *validator) checkSentence() {
	tokens, ok := v.checkIDs()
	if !ok {
		return
	}
	v.Tokens += int64(len(tokens))
	v.Words += int64(len(v.words))
	v.checkTree()
	v.checkGraph()
	for _, word := range v.words {
		v.checkWord(word)
	}
	v.checkID()
	v.checkParallelID()
	v.checkText(tokens)
	v.visit(v.sentence())
}

// number reads a whole number with no sign and no leading zero, or gives -1.
func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || text[0] < '1' && text != "0" {
		return -1
	}
	return n
}

// checkIDs fills v.words, and returns the surface tokens: ranges, and the words outside them.
func (v *validator) checkIDs() (tokens []*row, ok bool) {
	v.words, tokens = v.words[:0], make([]*row, 0, len(v.rows))
	rangeEnd, emptyNodes, afterRange := 0, 0, false
	for i := range v.rows {
		r, next := &v.rows[i], len(v.words)+1
		if from, to, isRange := strings.Cut(r.cells[id], "-"); isRange {
			ok = number(from) == next && number(to) > next && rangeEnd < next
			rangeEnd, afterRange, tokens = number(to), true, append(tokens, r)
			v.checkRange(r)
		} else if word, node, isEmpty := strings.Cut(r.cells[id], "."); isEmpty {
			emptyNodes++
			ok = number(word) == next-1 && number(node) == emptyNodes && !afterRange
			v.checkEmptyNode(r)
		} else {
			ok = number(r.cells[id]) == next
			v.words, emptyNodes, afterRange = append(v.words, r), 0, false
			if next > rangeEnd {
				tokens = append(tokens, r)
			} else if !r.spaceAfter() {
				v.flag(BadLabel, r.line, "SpaceAfter belongs on the range, not on a word inside it")
			}
		}
		if !ok {
			v.flag(BadID, r.line, "the ID %.20q is out of place, where the next word is %d", r.cells[id], next)
			return nil, false
		}
	}
	if len(v.words) < max(rangeEnd, 1) {
		v.flag(BadID, v.rows[len(v.rows)-1].line, "the sentence ends before word %d", max(rangeEnd, 1))
		return nil, false
	}
	return tokens, true
}

func (v *validator) checkTree() {
	heads, blank := make([]int, len(v.words)+1), 0
	for i, word := range v.words {
		if heads[i+1] = number(word.cells[head]); word.cells[head] == none {
			blank++
		}
	}
	if blank == len(v.words) {
		v.flag(NoTree, v.words[0].line, "no word of the sentence has a HEAD")
		return
	}
	root := 0
	for i, word := range v.words {
		switch h := heads[i+1]; {
		case h < 0 || h > len(v.words):
			v.flag(BadTree, word.line, "the HEAD %.20q is neither 0 nor one of the sentence's %d words", word.cells[head], len(v.words))
			return
		case h == 0 && root != 0:
			v.flag(BadTree, word.line, "words %d and %d are both roots, with HEAD 0", root, i+1)
			return
		case h == 0:
			root = i + 1
		}
	}
	// Each word is marked by the first climb to reach it; a climb that meets its own mark has gone round.
	marks := make([]int, len(heads))
	for start := 1; start < len(heads); start++ {
		at := start
		for ; at != 0 && marks[at] == 0; at = heads[at] {
			marks[at] = start
		}
		if marks[at] == start {
			v.flag(BadTree, v.words[at-1].line, "the heads form a cycle through word %d, which never reaches a root", at)
			return
		}
	}
}

// comment returns the value of the sentence's one comment "key = value".
func (v *validator) comment(key string) (found comment, ok bool) {
	count := 0
	for _, c := range v.comments {
		if name, value, _ := strings.Cut(c.text, "="); strings.TrimSpace(name) == key {
			found, count = comment{strings.TrimSpace(value), c.line}, count+1
		}
	}
	if ok = count == 1 && found.text != ""; !ok {
		v.flag(BadComment, v.rows[0].line, "the sentence needs exactly one comment \"# %s = …\"", key)
	}
	return found, ok
}

func (v *validator) checkID() {
	c, ok := v.comment("sent_id")
	if !ok {
		return
	}
	hash := maphash.String(v.seed, c.text)
	if _, seen := v.ids[hash]; seen {
		v.flag(BadComment, c.line, "an earlier sentence has the sent_id %.80q", c.text)
	} else if strings.ContainsFunc(c.text, unicode.IsSpace) {
		v.flag(BadComment, c.line, "the sent_id holds a space")
	}
	v.ids[hash] = struct{}{}
}

func (v *validator) checkText(tokens []*row) {
	c, ok := v.comment("text")
	if !ok {
		return
	}
	rest := c.text
	for i, token := range tokens {
		after, ok := strings.CutPrefix(rest, token.cells[form])
		rest = strings.TrimLeftFunc(after, unicode.IsSpace)
		spaced, last := len(rest) < len(after), i == len(tokens)-1
		if !ok || last && rest != "" || !last && spaced != token.spaceAfter() {
			v.flag(BadComment, token.line, "the text on line %d differs from the FORM and SpaceAfter of token %s", c.line, token.cells[id])
			return
		}
	}
}

func (r *row) spaceAfter() bool {
	for item := range strings.SplitSeq(r.cells[misc], "|") {
		if item == "SpaceAfter=No" {
			return false
		}
	}
	return true
}
