package vocabulary_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func TestVocabularyRows(t *testing.T) {
	const header = "token\toccs\tndocs\tweight\n"
	sound := strings.TrimPrefix(checktest.VocabularyText(1000, "el 9 5", "la 8 6", "de 7 7"), header)
	for rows, want := range map[string]string{
		sound + sound:                    `:5: error: the token "el" repeats an earlier row (the first of 3)…[vocabulary/repeated-token]`,
		sound + "y\t4\t5\t7.507\n":       ":5: error: …cannot occur 4 times in 5 documents…[vocabulary/impossible-counts]",
		sound + "y\t0\t0\t7.507\n":       "[vocabulary/impossible-counts]",
		sound + "y\t2000\t2000\t-1.0\n":  "more documents than there are…[vocabulary/impossible-counts]",
		sound + "y\t1,234\t5\t7.507\n":   `:5: error: occs is "1,234"…[vocabulary/bad-row]`,
		sound + "a\xf1o\t9\t5\t7.507\n":  "not in UTF-8…[vocabulary/bad-row]",
		sound + "y\t9\t5\tNaN\n":         ":5: error: …has the weight NaN…[vocabulary/weights]",
		"y\t9\t9\t1.0\n" + sound:         `:2: error: the token "y" has the weight 1, but the 1,000 documents that fit the other rows give 6.718578…[vocabulary/weights]`,
		"el\t9\t5\t7.51\nla\t8\t6\t7.27": "warning: the weights are rounded, and fit about 1,002 documents…[vocabulary/rounded-weights]",
		"el\t9\t5\t7.51\nla\t8\t6\t7.37": "even half of the 2 weights…[vocabulary/weights]",
	} {
		checktest.Texts{"GT.tsv": header + rows}.Give(t, nil, want)
	}
	checktest.Texts{"GT.tsv": "token\toccs\tndocs\tweight\tndocs\n" + sound}.Give(t, nil, ":1: error: two columns are named ndocs…[table/header]")
}

func TestAllIsTheMerge(t *testing.T) {
	regions := checktest.Texts{"GT.tsv": checktest.VocabularyText(100, "el 9 5", "patojo 6 6"), "HN.tsv": checktest.VocabularyText(50, "cipote 7 5", "el 8 7")}
	const el, patojo, cipote = "el 17 12 GT:HN", "patojo 6 6 GT", "cipote 7 5 HN"
	whole := regions.With(checktest.Texts{"ALL.tsv": checktest.VocabularyText(150, cipote, el, patojo)})

	source := &checktest.Watched{Folder: whole.Folder(t)}
	if findings, err := check.Run(t.Context(), source, nil); err != nil || len(findings) > 0 || source.Opened.Load() > 0 {
		t.Errorf("a sound merge gave %v, %v, and %d files were read again", findings, err, source.Opened.Load())
	}
	regions.With(checktest.Texts{"ALL.tsv": checktest.VocabularyText(150, "el 17 12", "patojo 6 6", "cipote 7 5")}).Give(t, nil)

	for all, want := range map[string]string{
		checktest.VocabularyText(150, patojo, "el 18 12 GT:HN", cipote):     `ALL.tsv:3: error: …in 1 of its tokens: "el" occurs 18 times in 12 documents, and in the regions 17 times in 12`,
		checktest.VocabularyText(150, el, patojo):                           `ALL.tsv: error: …"cipote" is absent`,
		checktest.VocabularyText(150, el, patojo, cipote, "che 5 5 GT"):     `ALL.tsv:5: error: …"che" is in no region`,
		checktest.VocabularyText(150, el, "patojo 6 6 HN", "cipote 7 5 GT"): `ALL.tsv:3: error: …in 2 of its tokens: "patojo" lists the wrong regions`,
		checktest.VocabularyText(151, el, patojo, cipote):                   "are for 151 documents, and its regions have 150",
		checktest.VocabularyText(150, el, "patojo 7 5 GT", "cipote 6 6 HN"): "in 2 of its tokens",
	} {
		regions.With(checktest.Texts{"ALL.tsv": all}).Give(t, nil, want+"…[vocabulary/not-the-merge]")
	}

	// With a region absent nothing can be said; with one changed, it is told so.
	checktest.Texts{"GT.tsv": regions["GT.tsv"], "ALL.tsv": whole["ALL.tsv"]}.Give(t, nil)
	many := make([]string, 3000)
	for i := range many {
		many[i] = fmt.Sprintf("w%d 5 5", i)
	}
	checktest.Texts{"HN.tsv": checktest.VocabularyText(50, many...)}.Give(t, whole.Folder(t), "HN.tsv: error: ALL.tsv differs from the sum of its regions in about ")
}

func TestEmojiTable(t *testing.T) {
	const header = "emoji\tcountry_code\tndocs\n"
	base := checktest.Texts{"GT.tsv": checktest.VocabularyText(100, "😂 9 5", "😂😂❤ 6 6", "año 7 7")}.Folder(t)
	checktest.Texts{"emojis.tsv": header + "❤\tGT\t6\n😂\tgt\t17\n😂\tHN\t5\n"}.Give(t, base)
	for rows, want := range map[string]string{
		"❤\tGT\t6\n😂\tGT\t11\n": "the counts of GT in emojis.tsv do not follow from GT.tsv…[emojis/stale]",
		"😂\tHN\t5\n😂\tHN\t6\n":  ":3: error: …[emojis/repeated-row]",
		"😂\tHN\t5\n😂\tXX\t6\n":  `:3: error: "XX" is not a region of small…[emojis/unknown-region]`,
		"??\tHN\t5\n":           `"??" is not an emoji…[emojis/bad-row]`,
		"😂\tHN\t0\n":            "[emojis/bad-row]",
		"😂\t\t5\n":              "[emojis/bad-row]",
	} {
		checktest.Texts{"emojis.tsv": header + rows}.Give(t, base, want)
	}
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, vocabulary.Format, checktest.Texts{
		"sound.tsv":  checktest.VocabularyText(100, "el 9 5", "la 7 5", "😂 6 6"),
		"faults.tsv": checktest.VocabularyText(100, "el 9 5", "el 7 5", "de 2 6"),
	})
}
