package conllu

import (
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

// parallelID matches corpus/sentence, and then the number of an alternative translation, of a part, or both.
var parallelID = lazy.Regexp(`^parallel_id\s*=\s*([a-z]+/[-0-9a-z]+)(/(?:alt([1-9]\d*))?(?:part([1-9]\d*))?)?$`)

// parallelIDs holds, by the hash of corpus/sentence, the last of its instances.
type parallelIDs map[uint64]instance

// An instance is one of the translations of a sentence. A number that is not given is 0.
type instance struct{ alt, part int }

// follows reports whether an instance is the next part of the last one, or starts the next alternative.
func (next instance) follows(last instance) bool {
	if next.alt == last.alt {
		return last.part > 0 && next.part == last.part+1
	}
	return last.alt > 0 && next.alt == last.alt+1 && next.part <= 1
}

// checkParallelID looks at the optional comment that links a sentence to its translations in other treebanks.
func (v *validator) checkParallelID() {
	found := false
	for _, c := range v.comments {
		text := strings.TrimSpace(c.text)
		if !strings.HasPrefix(text, "parallel_id") {
			continue
		}
		match := parallelID().FindStringSubmatch(text)
		switch {
		case match == nil || match[2] == "/":
			v.flag(BadComment, c.line, "the parallel_id is not of the form corpus/sentence, in lower case")
		case found:
			v.flag(BadComment, c.line, "the sentence has more than one parallel_id")
		default:
			found = true
			v.checkInstance(match, c.line)
		}
	}
}

func (v *validator) checkInstance(match []string, line int64) {
	var next instance
	next.alt, _ = strconv.Atoi(match[3]) // 0 if it is not given
	next.part, _ = strconv.Atoi(match[4])
	hash := maphash.String(v.seed, match[1])
	last, seen := v.parallels[hash]
	if seen && !next.follows(last) || !seen && max(next.alt, next.part) > 1 {
		v.flag(BadComment, line, "the parallel_id %.80q is repeated, or its alt or part is out of order", match[1]+match[2])
	}
	v.parallels[hash] = next
}
