package token

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// The original ran on Unicode 14. These tables record what it did with every
// code point, so that tokens do not change with Go's version of Unicode.
var (
	//go:embed classes.tsv
	classesTable string
	//go:embed fold.tsv
	foldTable string
)

type class uint8

const (
	space class = 1 << iota
	digit
	punct
	emoji
	erased
	folded
)

type tables struct {
	classes   [unicode.MaxRune + 1]class
	folds     map[rune][]rune
	asciiFold [utf8.RuneSelf]rune
}

func (t *tables) is(c rune, k class) bool { return t.classes[c]&k != 0 }

var loadTables = sync.OnceValue(func() *tables {
	t := &tables{folds: map[rune][]rune{}}
	named := map[string]class{"space": space, "digit": digit, "punct": punct, "emoji": emoji, "erased": erased}
	for _, row := range rowsOf(classesTable) {
		name, bounds, _ := strings.Cut(row, "\t")
		for span := codePoints(bounds); span[0] <= span[1]; span[0]++ {
			t.classes[span[0]] |= named[name]
		}
	}
	for _, row := range rowsOf(foldTable) {
		points := codePoints(row)
		from, to := points[0], points[1:]
		t.classes[from] |= folded
		t.folds[from] = to
		if from < utf8.RuneSelf {
			t.asciiFold[from] = to[0]
		}
	}
	return t
})

func rowsOf(table string) []string { return strings.Split(strings.TrimSpace(table), "\n")[1:] }

func codePoints(row string) (points []rune) {
	for field := range strings.FieldsSeq(row) {
		point, _ := strconv.ParseInt(field, 16, 32)
		points = append(points, rune(point))
	}
	return points
}

// IsEmoji reports whether the emoji table counts a character.
func IsEmoji(c rune) bool { return loadTables().is(c, emoji) }
