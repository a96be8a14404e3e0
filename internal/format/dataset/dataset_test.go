package dataset_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

const grid = `
name: lab
regions: [DZ, MA]
kinds:
  - name: data
    format: jsonl
    variants: [{name: train, path: "{region}-train-*.jsonl"}, {name: test, path: "{region}-test-*.jsonl"}]
`

// rows fills a pattern with each number in a range.
func rows(pattern string, from, to int) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintf(&text, pattern+"\n", n)
	}
	return text.String()
}

const usual = `{"id": %[1]d, "text": "año %[1]d", "label": 1}`

var lab = checktest.Texts{
	".grid.yaml":                    grid,
	"DZ-train-00000-of-00002.jsonl": rows(usual, 0, 50),
	"DZ-train-00001-of-00002.jsonl": rows(usual, 50, 100),
	"DZ-test-0.jsonl":               rows(usual, 100, 120),
	"MA-train-0.jsonl":              rows(usual, 100, 200),
}

func only(name, text string) checktest.Texts { return checktest.Texts{".grid.yaml": grid, name: text} }

func TestShardsMustBeOneWholeExport(t *testing.T) {
	for names, want := range map[string]string{
		"00000-of-00002 00001-of-00002":                "",
		"1-of-2 2-of-2":                                "",
		"00000-of-00002-ab12 00001-of-00002-cd34":      "",
		"00000-of-00003 00002-of-00003":                "the shard numbered 00001 is missing",
		"00001-of-00003 00002-of-00003":                "the shard numbered 00000 is missing",
		"0-of-2 2-of-2":                                "the shard numbered 1 is missing",
		"1-of-3 3-of-3":                                "the shard numbered 2 is missing",
		"00000-of-00001 00000-of-00002 00001-of-00002": "of different exports",
		"00000-of-00001-ab12 00000-of-00001-cd34":      "have the same number",
	} {
		files := checktest.Texts{".grid.yaml": grid}
		for i, name := range strings.Fields(names) {
			files["DZ-train-"+name+".jsonl"] = rows(usual, i, i+1)
		}
		if want == "" {
			files.Give(t, nil)
		} else {
			files.Give(t, nil, want+"…dataset/shards")
		}
	}
	only("DZ-train-0.jsonl", "\n").Give(t, nil, "dataset/no-rows")
}

func TestColumnsMustAgree(t *testing.T) {
	lab.Give(t, nil)
	for pattern, want := range map[string]string{
		`{"label": null, "text": "b", "id": %d}`:      "",
		`{"id": %d, "text": "b", "label": 1.0}`:       "",
		`{"id": %d, "text": "b", "label": "si"}`:      `the column "label" is string, not int64`,
		`{"id": %d, "sentence": "b", "label": 1}`:     `it lacks the column "text", and it adds the column "sentence"`,
		`{"id": %d, "text": ["b", "c"], "label": 10}`: `the column "text" is list<string>, not string`,
	} {
		var findings []string
		if want != "" {
			findings = []string{"MA-test-0.jsonl…unlike DZ-…" + want + "…dataset/columns"}
		}
		odd := only("MA-test-0.jsonl", rows(pattern, 0, 3))
		lab.With(odd).Give(t, nil, findings...)
		odd.Give(t, lab.Folder(t), findings...)
	}
}

func TestSharedRows(t *testing.T) {
	// Another ID, order of keys and spelling hide nothing, but another label does.
	test := rows(`{"label": 1.0, "text": "a\u00f1o %[1]d", "id": 9%[1]d}`, 45, 55) + rows(`{"id": %[1]d, "text": "año %[1]d", "label": 2}`, 0, 30)
	const want = "DZ-test-*.jsonl…it shares 10 rows with DZ-train-*.jsonl, out of its 40…dataset/shared-rows"
	lab.With(only("DZ-test-0.jsonl", test)).Give(t, nil, want)
	only("DZ-test-0.jsonl", test).Give(t, lab.Folder(t), want)
	only("DZ-train-0.jsonl", rows(usual, 0, 101)).Give(t, lab.Folder(t), "DZ-train-*.jsonl…it holds 1 row of DZ-test-*.jsonl")

	const labelled = `{"id": %d, "label": "positive"}`
	only("DZ-train-0.jsonl", rows(labelled, 0, 50)).With(only("DZ-test-0.jsonl", rows(labelled, 50, 60))).Give(t, nil)
}

func TestSharedRowsPastWhatMemoryHolds(t *testing.T) {
	const short = `{"n":%d}`
	files := only("DZ-train-0.jsonl", rows(short, 0, 2_300_000)).With(only("DZ-test-0.jsonl", rows(short, 2_299_000, 2_301_000)))
	folder := &checktest.Watched{Folder: files.Folder(t)}
	findings, err := check.Run(t.Context(), folder, nil)
	if err != nil || len(findings) != 1 || !strings.Contains(findings[0].Message, "shares 1,000 rows") {
		t.Fatal(findings, err)
	}
	if folder.Opened.Load() != 0 {
		t.Error("the files were read a second time")
	}
}

func TestGate(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{rows(usual, 500, 595), ""},
		{rows(usual, 0, 60), "gate/rows-lost: 60 rows, 40% fewer than the 100"},
		{rows(`{"id": %d, "text": "b"}`, 0, 100), `gate/columns-changed: lacks the column "label"`},
		{rows(`{"id": %d, "text": "b", "label": "si"}`, 0, 100), "gate/columns-changed: is string, not int64"},
		{rows(`{"id": %d, "text": "b", "label": 1, "email": "x"}`, 0, 100), "gate/columns-added"},
	} {
		gating, err := check.Gate(t.Context(), only("DZ-train-0.jsonl", c.text).Folder(t), lab.Folder(t))
		if err != nil {
			t.Fatal(err)
		}
		checktest.ExpectFindings(t, c.want, check.Inspection{Findings: gating.Findings}, c.want)
	}
}

func TestTextBesideTweetIDs(t *testing.T) {
	const secret = "hoy fui al mercado con mi abuela"
	const id = "105011862119892%04[1]d"
	for _, c := range []struct {
		format collection.Format
		text   string
	}{
		{"jsonl", rows(`{"id": `+id+`, "text": "`+secret+`"}`, 0, 3)},
		{"jsonl", rows(`{"data": {"frase": "`+secret+`", "id": "`+id+`"}}`, 0, 3000)},
		{"jsonl", rows(`{"id": %d}`, 0, 1001) + rows(`{"id": `+id+`, "frase": "`+secret+`"}`, 0, 9999)},
		{"csv", "frase;tweet_id\n" + rows(secret+";"+id, 0, 100)},
		{"csv", rows(id+","+secret, 0, 100)},
		{"json", "[" + rows(`{"id_str": "`+id+`", "full_text": "`+secret+`"},`, 0, 100) + "{}]"},
		{"text", rows(id+"\t"+secret, 0, 100)},
	} {
		for tweets, want := range map[string][]string{"": {"dataset/tweet-text"}, "tweets: {first_year: 2016, last_year: 2019}\n": {"table/tweet-text", "table/unproven"}} {
			definition := fmt.Sprintf("name: lab\n%skinds: [{name: data, format: %s, path: data}]", tweets, c.format)
			findings, err := check.Run(t.Context(), checktest.Texts{".grid.yaml": definition, "data": c.text}.Folder(t), nil)
			if err != nil || len(findings) == 0 {
				t.Fatalf("%.80s: got %v", c.text, err)
			}
			last := findings[len(findings)-1]
			if !slices.Contains(want, last.Rule) || last.Absolute != (tweets != "") || strings.Contains(fmt.Sprint(findings), "abuela") {
				t.Errorf("%.80s: got %v", c.text, findings)
			}
		}
	}
}

func TestWhatIsNoTweetPasses(t *testing.T) {
	var hashed strings.Builder
	for n := range int64(5000) {
		fmt.Fprintf(&hashed, "{\"id\": %d, \"text\": \"una frase de muchas palabras\"}\n", bounded.Scramble(n)>>1)
	}
	ofTweets := checktest.Texts{".grid.yaml": grid + "tweets: {first_year: 2016, last_year: 2019}\n"}
	for _, text := range []string{hashed.String(), rows(`{"tweet_id": 105011862119892%04d, "label": "positive"}`, 0, 2000)} {
		ofTweets.With(checktest.Texts{"DZ-train-0.jsonl": text}).Give(t, nil)
	}
}

func TestACollectionOfTweetsStoresNothingUnvetted(t *testing.T) {
	subject := check.Subject{Path: "a.jsonl", Format: "jsonl", Size: 1 << 30, Tweets: collection.Tweets{FirstYear: 2016}}
	tweets := rows(`{"id": 105011862119892%04d, "text": "hola"}`, 0, 2000)
	if format.All().Screen(subject, []byte(tweets[:check.ScreenSize])) == nil {
		t.Error("the start of a file of tweets passed")
	}
	if got := format.All().Screen(subject, []byte(rows(usual, 0, 2000)[:check.ScreenSize])); got != nil {
		t.Errorf("the start of a sound file: %v", got)
	}
	got, _ := format.All().Inspect(subject, strings.NewReader(rows(usual, 0, 5)+"1050118621198921728 hola\n"), nil)
	checktest.ExpectFindings(t, "a bad row", got, "jsonl/bad-row dataset/unread")
}
