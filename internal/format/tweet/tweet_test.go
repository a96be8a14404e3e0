package tweet

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

type collector struct {
	mu     sync.Mutex
	tweets []Tweet
}

func (c *collector) Tweet(t *Tweet) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tweets = append(c.tweets, *t)
	return nil
}

func (*collector) Unparsable([]byte) error { return nil }

func readFrom(t testing.TB, path string, stdin io.Reader) ([]Tweet, Summary, error) {
	in, err := Find([]string{path}, stdin)
	if err != nil {
		t.Fatal(err)
	}
	var c collector
	summary, err := in.Read(t.Context(), nil, func() Visitor { return &c })
	slices.SortFunc(c.tweets, func(a, b Tweet) int { return cmp.Compare(a.ID, b.ID) })
	return c.tweets, summary, err
}

func read(t testing.TB, data string) ([]Tweet, Summary) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "tweets")
	if err := os.WriteFile(name, []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	tweets, summary, err := readFrom(t, name, nil)
	if err != nil {
		t.Fatal(err)
	}
	return tweets, summary
}

const (
	v1Place = `"place":{"country_code":"MX","bounding_box":{"coordinates":[[[1,2],[3,4]]]}}`
	v1Rest  = `"user":{"id":9.1e17,"id_str":"900000000000000007","lang":"en"},"lang":"es",` + v1Place +
		`,"quoted_status":{"id_str":"5","text":"no","lang":"en","place":{"country_code":"US"}}`
	v1Start = `{"id":1050118621198921700,"id_str":"1050118621198921733",`
	v1      = v1Start + `"text":"a\u00f1o &amp; \"m\u00e1s\",\nya",` + v1Rest + `}`
	v2Start = `{"id":"1050118621198921733","author_id":"900000000000000007","lang":"es",`
	v2      = v2Start + `"text":"año &amp; \"más\",\nya","geo":{"place_id":"b"}}`
	v2Extra = `"includes":{"places":[{"id":"a","country_code":"GT"},{"id":"b","country_code":"MX"}],"tweets":[{"id":"5","text":"no"}]}`
	csvHead = "id,referenced_tweets.retweeted.id,author_id,text,lang,geo.country_code\n"
	csvRow  = `1050118621198921733,,900000000000000007,"año &amp; ""más"",\nya",es,MX` + "\n"
)

var sampleTweet = Tweet{ID: 1050118621198921733, User: 900000000000000007, Text: "año &amp; \"más\",\nya", Language: "es", Country: "MX", Placed: true}

func indent(value string) string {
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(value), "", "\t")
	return indented.String() + "\n"
}

func TestEveryShapeGivesTheSameTweet(t *testing.T) {
	const text = `"año &amp; \"más\",\nya"`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(v1 + "\r\n")
	for name, data := range map[string]string{
		"v1.1":            v1,
		"stream":          v1Start + `"text":"cut","truncated":true,"extended_tweet":{"full_text":` + text + `},` + v1Rest + "}\r\n\r\n" + `{"limit":{"track":3}}`,
		"extended":        v1Start + `"full_text":` + text + `,"extended_tweet":null,"geo":{"type":"Point"},` + v1Rest + `}`,
		"numbers only":    `{"id":1050118621198921733,"text":` + text + `,"user":{"id":900000000000000007},"lang":"es",` + v1Place + `}`,
		"lookup":          "[" + v1 + "]",
		"search":          `{"statuses":[` + v1 + `],"search_metadata":{}}`,
		"lookup map":      `{"id":{"1050118621198921733":` + v1 + `,"7":null}}` + "\n" + `{"id":{"8":null}}`,
		"indented":        indent(v1) + indent(`{"limit":{"track":3}}`),
		"indented array":  "\ufeff" + strings.ReplaceAll(indent("["+v1+"]"), "\n", "\r\n"),
		"indented page":   indent(`{"data":[` + v2 + `],` + v2Extra + `}`),
		"array of lines":  "[\n" + v1 + ",\n" + `{"limit":{"track":3}}` + "\n]\n[]",
		"keyed":           "key\t" + v1,
		"marked":          "\ufeff" + v1,
		"UTF-16":          utf16,
		"v2 page":         `{"data":[` + v2 + `],` + v2Extra + `}` + "\n" + `{"errors":[{"title":"Not Found Error"}]}` + "\n" + `{"meta":{"result_count":0}}`,
		"v2 stream":       `{"data": ` + v2 + `,` + v2Extra + `}`,
		"flattened":       v2Start + `"text":"cut","note_tweet":{"text":` + text + `},"geo":{"place_id":"b","country_code":"MX"}}`,
		"posts":           v2Start + `"text":"cut","note_post":{"text":` + text + `},"geo":{"country_code":"MX"}}`,
		"twarc-csv":       csvHead + csvRow,
		"spaced CSV":      strings.ReplaceAll(csvHead, ",", ", ") + `1050118621198921733, , 900000000000000007, "año &amp; ""más"",\nya", ES, mx`,
		"CR alone":        strings.ReplaceAll(csvHead+csvRow, "\n", "\r"),
		"Excel for Mac":   strings.NewReplacer("\n", "\r", `\n`, "\n").Replace(csvHead + csvRow),
		"joined CSV":      csvHead + ",,,,,\n" + csvHead + csvRow,
		"spreadsheet CSV": "\ufeffTweets\r\n\r\nUser ID;Text;ID;Lang;Country Code\r\n900000000000000007;\"año &amp; \"\"más\"\",\r\nya\";1050118621198921733;es;MX;\r\n",
	} {
		tweets, summary := read(t, data)
		if diff := gocmp.Diff([]Tweet{sampleTweet}, tweets); diff != "" || summary.BrokenLines.Count > 0 {
			t.Errorf("%s: %v\n%s", name, summary.BrokenLines, diff)
		}
	}
}

func TestWhatShapesLack(t *testing.T) {
	for data, want := range map[string]Tweet{
		`{"id":1,"text":"a…","truncated":true,"lang":7,"place":null}`:                                         {ID: 1, Text: "a…", Cut: true},
		`{"id":1,"text":"","place":{"country_code":"","bounding_box":null}}`:                                  {ID: 1, Placed: true, BadBox: true},
		`{"id":1,"text":"","place":{"country_code":"MX","bounding_box":{"coordinates":[[[1,2],[1]]]}}}`:       {ID: 1, Country: "MX", Placed: true, BadBox: true},
		`{"id":1,"text":"","place":{"country_code":"MX","bounding_box":{"coordinates":[[[1,null]]]}}}`:        {ID: 1, Country: "MX", Placed: true, BadBox: true},
		`{"id":1,"text":"","place":{"country_code":"MX","bounding_box":{"coordinates":[1,2]}}}`:               {ID: 1, Country: "MX", Placed: true, BadBox: true},
		`{"data":[{"id":"1","text":"a","geo":{"place_id":"b"}}]}`:                                             {ID: 1, Text: "a"},
		"id,lang,place,retweet_id,text,tweet_url,user_id\n1,es,\"Tula, México\",5,a,url,2\n":                  {ID: 1, User: 2, Text: "RT @: a", Language: "es"},
		"id,text,tweet_type,retweet_or_quote_id\n1,a\\n,quote,5\n":                                            {ID: 1, Text: `a\n`},
		"id\tuser_id\tscreen_name\tcountry_code\tlong\tlat\ttimestamp_ms\ttext\n1\t2\tu\tMX\t0\t0\t0\t _usr ": {ID: 1, User: 2, Text: " _usr ", Country: "MX", Placed: true, Rewritten: true},
	} {
		tweets, _ := read(t, data)
		if diff := gocmp.Diff([]Tweet{want}, tweets); diff != "" {
			t.Errorf("%s\n%s", data, diff)
		}
	}
}

// A collector that stops and starts again leaves a cut line joined to a whole one.
func TestACutLineIsNeverATweet(t *testing.T) {
	for cut := 1; cut < len(v1); cut++ {
		for _, line := range []string{v1[:cut], v1[:cut] + v1} {
			if tweets, err := appendLine(nil, []byte(line)); err == nil || len(tweets) > 0 {
				t.Errorf("%s gave %v, %v", line, tweets, err)
			}
		}
	}
}

func numbered(from, to int) string {
	var b strings.Builder
	for id := from; id <= to; id++ {
		fmt.Fprintf(&b, `{"id":%d,"text":"%x"}`+"\n", id, uint64(id)*0x9e3779b97f4a7c15)
	}
	return b.String()
}

func gz(data string) string {
	var b strings.Builder
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, data)
	_ = w.Close()
	return b.String()
}

func tarOf(members ...string) string {
	var b strings.Builder
	w := tar.NewWriter(&b)
	for i, data := range members {
		_ = w.WriteHeader(&tar.Header{Name: fmt.Sprintf("day/%d", i), Size: int64(len(data))})
		_, _ = io.WriteString(w, data)
	}
	_ = w.Close()
	return b.String()
}

func TestContainers(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil)
	zst := func(data string) string { return string(encoder.EncodeAll([]byte(data), nil)) }
	bz2, err := os.ReadFile("testdata/first-ten.bz2")
	if err != nil {
		t.Fatal(err)
	}
	first, second := numbered(1, 10), numbered(11, 20_000)
	var zipped strings.Builder
	archive := zip.NewWriter(&zipped)
	for name, data := range map[string]string{"a.bz2": string(bz2), "b": second, "__MACOSX/._b": `{"x":`} {
		w, _ := archive.Create(name)
		_, _ = io.WriteString(w, data)
	}
	_ = archive.Close()

	for name, data := range map[string]string{
		"joined gzip": gz(first) + gz(second),
		"joined zstd": zst(first) + zst(second),
		"tar":         tarOf(string(bz2), gz(second), "", "Tweets of one day\n"),
		"tar in zstd": zst(tarOf(first, tarOf(second))),
		"zip":         zipped.String(),
		"long line":   first + strings.Replace(second, `"text"`, `"x":"`+strings.Repeat("x", 3<<20)+`","text"`, 1),
	} {
		tweets, summary := read(t, data)
		if len(tweets) != 20_000 || tweets[19_999].ID != 20_000 || summary.BrokenLines.Count+summary.Truncated.Count+summary.Corrupt.Count > 0 {
			t.Errorf("%s: %d tweets, %+v", name, len(tweets), summary)
		}
	}
}

func TestDamageIsCountedWithItsPlace(t *testing.T) {
	whole := gz(numbered(1, 20_000))
	nested := "x"
	for range 10 {
		nested = gz(nested)
	}
	for _, c := range []struct {
		name, data, want string
		tweets           int // at least
		passes           bool
	}{
		{"line", numbered(1, 15_000) + "{\"id\":\n" + numbered(15_001, 15_002), "tweets:15001: the line is not one whole JSON value", 15_002, true},
		{"lines", numbered(1, 100) + strings.Repeat("null\n", 11), "tweets:101: the line is JSON, but no tweet", 100, false},
		{"cut first line", "{\"id\":\n" + numbered(1, 100), "tweets:1: the line is not one whole JSON value", 100, true},
		{"indented ID", indent(`[{"id":1,"text":"a"},{"id":"x","text":"b"}]`), "tweets:6: the tweet's ID", 1, true},
		{"trailing comma", "[\n {\"id\":1,\"text\":\"a\"},\n]", "tweets:2: the rest of the file cannot be read: the JSON is broken", 1, false},
		{"cut array", "[\n" + strings.ReplaceAll(numbered(1, 9000), "\n", ",\n"), "truncated here", 9000, true},
		{"broken array", "[\n" + strings.ReplaceAll(numbered(1, 9000), "\n", ",\n") + "oops]", "the JSON is broken", 9000, false},
		{"ID", csvHead + csvRow + "1.05012E+18,,1,a,es,MX\n", "tweets:3: the tweet's ID is missing or is not all digits", 1, true},
		{"Latin-1", csvHead + "1,,1,a\xf1o,es,MX\n", "tweets:2: the text is not in UTF-8", 0, true},
		{"row", csvHead + "1,,1,a", "tweets:2: the row has 4 cells, and the header 6", 0, true},
		{"truncated", whole[:len(whole)/2], "truncated here", 8000, true},
		{"truncated member", tarOf(whole[:len(whole)/2], whole), "tweets/day/0:", 28_000, true},
		{"truncated tar", tarOf(whole, whole)[:len(whole)*3/2], "tweets: the file is truncated", 28_000, true},
		{"two truncated", tarOf(whole[:99], whole[:999]), "truncated", 0, false},
		{"checksum", whole[:len(whole)-8] + "12345678", "invalid checksum", 0, false},
		{"endless line", gz(numbered(1, 1) + strings.Repeat("x", MaxLine+1<<20)), "tweets:2: the rest of the file cannot be read: a line is longer", 1, false},
		{"nested", nested, "nested more than", 0, false},
		{"xz", "\xfd7zXZ\x00", "xz -dc", 0, false},
		{"IDs", "id\n1050118621198921733\n", "neither JSON lines nor", 0, true},
	} {
		tweets, s := read(t, c.data)
		problems := fmt.Sprint(slices.Concat(s.BrokenLines.First, s.Truncated.First, s.Corrupt.First, s.Ignored.First))
		if err := s.Check(1); !strings.Contains(problems, c.want) || len(tweets) < c.tweets || (err == nil) != c.passes {
			t.Errorf("%s: %d tweets, %s, %v", c.name, len(tweets), problems, err)
		}
	}
}

func TestAFailingDiskIsNoDamage(t *testing.T) {
	failure := &os.PathError{Op: "read", Path: "stdin", Err: errors.New("input/output error")}
	stream := io.MultiReader(strings.NewReader(tarOf(gz(numbered(1, 999)))[:2000]), iotest.ErrReader(failure))
	if _, _, err := readFrom(t, Stdin, stream); !errors.Is(err, failure) {
		t.Errorf("got %v, want the disk's error", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{v1, indent("[" + v1 + "]"), `{"id":{"1":` + v1 + `}}`, `{"data":[` + v2 + `],` + v2Extra + `}`, csvHead + csvRow, tarOf(gz(v1))} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tweets, summary, err := readFrom(t, Stdin, bytes.NewReader(data))
		if err != nil || summary.Tweets != int64(len(tweets)) {
			t.Fatalf("%d tweets, %+v, %v", len(tweets), summary, err)
		}
		for _, tweet := range tweets {
			if tweet.ID <= 0 || !utf8.ValidString(tweet.Text) {
				t.Errorf("read %+v", tweet)
			}
		}
	})
}

func FuzzLine(f *testing.F) {
	f.Add([]byte(v1))
	f.Add([]byte(`{"data":[` + v2 + `],` + v2Extra + `}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		if len(line) == 0 {
			return
		}
		if tweets, _ := appendLine(nil, line); slices.ContainsFunc(tweets, func(t Tweet) bool { return t.ID <= 0 }) {
			t.Errorf("read %+v", tweets)
		}
	})
}
