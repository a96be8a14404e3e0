package sample_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func TestSampleRows(t *testing.T) {
	for rows, want := range map[string]string{
		"":                           "[table/no-rows]",
		"1.05012E+18\n1.05013E+18\n": `:2: error: a number in scientific notation is not a tweet ID (the first of 2)…[sample/not-an-id]`,
		"710338394438512641\t5\n":    ":2: error: the row has 2 cells",
		"20\n":                       ":2: warning: the ID is from before November 2010",
		"682803437368246271\n":       ":2: warning: …from 2015-12…[sample/outside-years]",
		"1212252109009846272\n":      ":2: warning: …from 2020-01…[sample/outside-years]",
		strings.Repeat("710338394438512641\n", 4): ":3: warning: …(the first of 3)…[sample/duplicate-id]",
	} {
		checktest.Texts{"sample-GT.tsv": "id\n" + rows}.Give(t, nil, want)
	}
	// The first and last IDs of the years, in UTC-6.
	checktest.Texts{"sample-GT.tsv": "id\n682803437368246272\n1212252109009846271\n"}.Give(t, nil)
}

// A finding outlives its file, in the signed manifest.
func TestFindingsQuoteNoID(t *testing.T) {
	const id = "710338394438512641"
	list := "id\n" + id + "\n" + id + "\n" + id + ".0\n'" + id + "\n1212252109009846272\n"
	folder := checktest.Texts{"sample-GT.tsv": list, "sample-HN.tsv": list + "20\n", "ids-GT.tsv": list + "21\n", "ids-HN.tsv": list + "22\n"}.Folder(t)
	findings, err := check.Run(t.Context(), folder, nil)
	if text := fmt.Sprint(findings); err != nil || len(findings) < 14 || regexp.MustCompile(`\d{8}`).MatchString(text) {
		t.Errorf("%s, %v", text, err)
	}
}

func TestRoundedIDs(t *testing.T) {
	parse := func(text string) int64 { id, _ := strconv.ParseInt(text, 10, 64); return id }
	routes := map[string]func(int64) int64{
		"are exact as a float64": func(id int64) int64 { return int64(float64(id)) },
		"end in 00":              func(id int64) int64 { return parse(strconv.FormatFloat(float64(id), 'f', -1, 64)) },
		"zeros after their 15th": func(id int64) int64 {
			digits := strconv.FormatInt(id, 10)
			return parse(digits[:15] + strings.Repeat("0", len(digits)-15))
		},
	}
	run := func(t *testing.T, sound []int64) {
		checktest.Texts{"sample-GT.tsv": checktest.IDList(sound)}.Give(t, nil)
		scattered := slices.Clone(sound)
		for i := 0; i < len(scattered); i += 10 {
			scattered[i] = routes["zeros after their 15th"](scattered[i])
		}
		checktest.Texts{"sample-GT.tsv": checktest.IDList(scattered)}.Give(t, nil, "scattered among the others…[sample/some-rounded-ids]")
		for says, damage := range routes {
			for _, part := range []struct{ size, from, to int }{{len(sound), 0, len(sound)}, {50, 0, 50}, {len(sound), 1500, 1600}, {3000, 2900, 3000}} {
				ids := slices.Clone(sound[:part.size])
				for i := part.from; i < part.to; i++ {
					ids[i] = damage(ids[i])
				}
				checktest.Texts{"sample-GT.tsv": checktest.IDList(ids)}.Give(t, nil, says+"…[sample/rounded-ids]")
			}
		}
	}
	short := []int64{912345678901234000, 912345678971231000, 913345678971237000, 1050118621198920000}
	checktest.Texts{"sample-GT.tsv": checktest.IDList(short)}.Give(t, nil, "4 of 4 distinct IDs…as a spreadsheet leaves them")
	checktest.Texts{"sample-GT.tsv": checktest.IDList(append(short, 1050118621198921733))}.Give(t, nil)
	t.Run("made up", func(t *testing.T) { run(t, checktest.MadeUpIDs(1, 5000)) })
	t.Run("published", func(t *testing.T) {
		data, err := os.ReadFile(testbed.Reference(t, "data/regional-spanish/messages/sample/sample-id-MX.tsv.gz"))
		if err != nil {
			t.Fatal(err)
		}
		var ids []int64
		if err := sample.Each(bytes.NewReader(data), func(id int64) { ids = append(ids, id) }); err != nil {
			t.Fatal(err)
		}
		run(t, ids)
	})
}

func TestOneIDInTwoRegions(t *testing.T) {
	gt, hn := checktest.MadeUpIDs(1, 5000), checktest.MadeUpIDs(2, 100)
	shared := checktest.IDList(slices.Concat(hn, gt[7:9], gt[7:8]))
	base := checktest.Texts{"sample-GT.tsv": checktest.IDList(gt)}.Folder(t)
	checktest.Texts{"sample-HN.tsv": checktest.IDList(hn)}.Give(t, base)
	checktest.Texts{"sample-HN.tsv": shared}.Give(t, base,
		"sample-HN.tsv:102: error: the ID is also in line 9 of sample-GT.tsv (the first of 2)…[sample/two-regions]",
		"[sample/duplicate-id]")
	checktest.Texts{"sample-HN.tsv": "<html>"}.Give(t, base, "[file/web-page]")

	checktest.Texts{"ids-GT.tsv": checktest.IDList(gt), "ids-HN.tsv": checktest.IDList(hn), "sample-GT.tsv": checktest.IDList(gt[:50])}.Give(t, nil)
	checktest.Texts{"ids-GT.tsv": checktest.IDList(gt), "ids-HN.tsv": checktest.IDList(slices.Concat(hn, gt[:20]))}.Give(t, nil, "ids-GT.tsv: error: it shares IDs…[sample/two-regions]")
}

func TestSourceIDsAreAsManyAsTheDocuments(t *testing.T) {
	base := checktest.Texts{"ids-GT.tsv": checktest.IDList(checktest.MadeUpIDs(1, 100))}.Folder(t)
	checktest.Texts{"GT.tsv": checktest.VocabularyText(100, "el 9 5")}.Give(t, base)
	checktest.Texts{"GT.tsv": checktest.VocabularyText(101, "el 9 5")}.Give(t, base, "GT.tsv: warning: ids-GT.tsv lists 100 tweets, but GT.tsv was built from 101")
}

func TestPreviews(t *testing.T) {
	folder := checktest.Texts{
		"GT.tsv":        checktest.VocabularyText(100, "la 7 5", "el 9 5", "de 7 6"),
		"sample-GT.tsv": "id\n1050118621198921733\n1212252109009846271\n1050118621198921734\n",
	}.Folder(t)
	var got []check.Preview
	for _, a := range folder.Artifacts() {
		inspection, _ := folder.Inspection(t.Context(), a)
		preview, err := folder.Formats().Of(folder.Collection(), a.Cell).Preview(inspection)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, preview)
	}
	if want := []check.WordCount{{Word: "el", Count: 9}, {Word: "de", Count: 7}, {Word: "la", Count: 7}}; !slices.Equal(got[0].Words, want) {
		t.Errorf("got %v, want %v", got[0].Words, want)
	}
	if want := []check.MonthCount{{Month: "2018-10", Count: 2}, {Month: "2019-12", Count: 1}}; !slices.Equal(got[1].Months, want) {
		t.Errorf("got %v, want %v", got[1].Months, want)
	}
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	samples := checktest.Texts{
		"sound.tsv":   checktest.IDList(checktest.MadeUpIDs(1, 50)),
		"faults.csv":  "id,note\n710338394438512641,hola\n710338394438512641,hola\n1.05012E+18,\n",
		"rounded.tsv": "id\n710338394438510000\n710338394438520000\n710338394438530000\n710338394438540000\n",
		"tweets.csv":  "id,text\n710338394438512641,hola\n",
	}
	checktest.Pin(t, sample.Format, samples)
	checktest.Pin(t, sample.SourceFormat, samples)
}
