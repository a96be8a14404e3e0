package check

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed"
)

const smallGrid = `
name: small
tweets: {first_year: 2016, last_year: 2019, utc_offset: -6, pipeline: regional-spanish/1}
regions: [{code: GT}, {code: HN}, {code: ALL}]
kinds:
  - {name: sample, format: tweet-ids, path: "sample-{region}.tsv.gz", except: [ALL]}
  - {name: ids, format: source-ids, path: "ids-{region}.tsv.gz", except: [ALL]}
  - {name: vocabulary, format: vocabulary, path: "{region}.tsv.gz"}
  - {name: emojis, format: emojis, path: emojis.tsv.gz}
  - {name: model, format: fasttext-bin, path: model.bin}
  - {name: packed, format: fasttext-vec, path: model.vec.gz}
  - name: other
    format: bytes
    variants: [{name: text, path: raw.txt.gz}, {name: page, path: page.html}, {name: json, path: a.json}, {name: torch, path: a.pt}]
`

// texts are files' contents by name.
type texts map[string]string

func (files texts) with(more texts) texts {
	files = maps.Clone(files)
	maps.Copy(files, more)
	return files
}

// folder writes the files and matches them to smallGrid.
func (files texts) folder(t *testing.T) *Folder {
	t.Helper()
	dir := t.TempDir()
	for name, text := range (texts{".grid.yaml": smallGrid}).with(files) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c, err := collection.Read(filepath.Join(dir, ".grid.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	folder, err := release.Scan(c, dir)
	if err != nil {
		t.Fatal(err)
	}
	return &Folder{Folder: folder}
}

// give checks that the files, with partners from base, have one finding for
// each pattern, in which … stands for any text.
func (files texts) give(t *testing.T, base Source, patterns ...string) {
	t.Helper()
	findings, err := Run(t.Context(), files.folder(t), base)
	if err != nil {
		t.Fatal(err)
	}
	findings = withoutEchoes(findings)
	if !slices.EqualFunc(findings, patterns, func(f release.Finding, pattern string) bool {
		return regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(pattern), "…", ".*")).MatchString(f.String())
	}) {
		t.Errorf("got:\n%swant:\n%s", describeFindings(findings, nil), strings.Join(patterns, "\n"))
	}
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	w.Close()
	return b.String()
}

// watched counts the files that the rules open.
type watched struct {
	*Folder
	opened atomic.Int64
}

func (w *watched) Open(ctx context.Context, a release.Artifact) (release.File, error) {
	w.opened.Add(1)
	return w.Folder.Open(ctx, a)
}

func TestThePublishedFiles(t *testing.T) {
	dir := testbed.Reference(t, "data/regional-spanish")
	c, _ := collection.BuiltIn(collection.Default)
	scanned, err := release.Scan(c, dir)
	if err != nil {
		t.Fatal(err)
	}
	folder := &Folder{Folder: scanned}
	if err := folder.InspectAll(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	result, err := Judge(t.Context(), folder, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		if f.Rule != ruleDuplicateID.ID {
			t.Error(f)
		}
	}

	facts, err := os.ReadFile(filepath.Join(dir, "facts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	cells, got := release.ByCell(result.Artifacts), "region\twords\toccurrences\tdocuments\tids\tduplicates\n"
	for _, a := range release.OfFormat(folder, collection.Vocabulary) {
		ids := cells[collection.Cell{Region: a.Region, Kind: "sample"}].Facts
		got += fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\n", a.Region, a.Facts.Words, a.Facts.Occurrences, a.Facts.Documents, ids.IDs, *cmp.Or(ids.Duplicates, new(int64)))
	}
	if got != string(facts) {
		t.Errorf("got:\n%swant:\n%s", got, facts)
	}
}

func TestImpostors(t *testing.T) {
	const pointer = "version https://git-lfs.github.com/spec/v1\r\noid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\r\nsize 12345\r\n"
	for text, want := range map[string]string{
		"":      "[file/empty]",
		pointer: "to sha256:4d7a…2393, of 12345 bytes…[file/lfs-pointer]",
		"\ufeff\n<!DOCTYPE HTML>\n<title>\n Log in &amp; retry</title>":     `titled "Log in & retry"…[file/web-page]`,
		"<!-- proxy --><html><body>502":                                     "[file/web-page]",
		`<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>`:        "[file/server-error]",
		`{"error": "Invalid credentials"}`:                                  "[file/server-error]",
		"404: Not Found":                                                    "[file/server-error]",
		"Entry not found\n":                                                 "[file/server-error]",
		"\x80\x04\x95\x05\x00\x00\x00\x00\x00\x00\x00\x8c\x01a\x94\x2e\x00": "[file/pickle]",
	} {
		for _, name := range []string{"GT.tsv.gz", "sample-GT.tsv", "model.bin", "raw.txt.gz"} {
			texts{name: text}.give(t, nil, want)
		}
		texts{"GT.tsv.gz": gzipped(text)}.give(t, nil, want)
	}
	texts{"page.html": "<html>", "a.json": `{"error": 0.1}`, "a.pt": "PK\x03\x04", "raw.txt.gz": gzipped("salam")}.give(t, nil)
}

func TestCompression(t *testing.T) {
	const list = "id\n710338394438512641\n"
	for name, text := range map[string]string{
		"sample-GT.tsv.gz": list,
		"sample-GT.tsv":    gzipped(list),
		"sample-HN.tsv.gz": gzipped(gzipped(list)),
		"GT.tsv.gz":        "\x28\xb5\x2f\xfd....",
		"GT.tsv":           "PK\x03\x04....",
		"model.bin":        gzipped("a model"),
		"raw.txt.gz":       "salam",
	} {
		texts{name: text}.give(t, nil, "[file/wrong-compression]")
	}
	texts{"model.vec.gz": gzipped("1 1\na 1\n")}.give(t, nil, "[file/not-inspected]")
	texts{"GT.tsv.gz": gzipped(strings.Repeat("\n", 12<<20))}.give(t, nil, "100 times…[file/past-limit]")
	texts{"sample-GT.tsv": list + strings.Repeat("7", table.MaxLine+1)}.give(t, nil, ":3: error: a line is longer…[file/past-limit]")
}

func TestEveryDamageToAGzipStreamIsOneFinding(t *testing.T) {
	sound := gzipped(idList(madeUpIDs(1, 20)))
	for _, format := range []collection.Format{collection.TweetIDs, collection.Vocabulary, collection.Bytes} {
		for i := 10; i < len(sound); i++ { // past the header, of which most is not checked
			for _, text := range []string{sound[:i], sound[:i] + string([]byte{^sound[i]}) + sound[i+1:]} {
				got, err := Inspect(Subject{Path: "a.gz", Format: format}, strings.NewReader(text), nil)
				if err != nil || len(Certain(got.Findings)) != 1 || got.Findings[0].Rule != ruleGzip.ID || got.Sketch != nil {
					t.Fatalf("%s, damaged at %d: %v, %v", format, i, got.Findings, err)
				}
			}
		}
	}
}

func TestANearMissKeepsItsCompression(t *testing.T) {
	findings := Names(texts{"GT.csv": "a", "HN.csv.gz": "b", "a.pt": "c"}.folder(t).Folder)
	if len(findings) != 2 || !strings.Contains(findings[0].Message, "named GT.tsv;") || !strings.Contains(findings[1].Message, "named HN.tsv.gz;") {
		t.Error(findings)
	}
}

func TestSameBytesInTwoCells(t *testing.T) {
	texts{"page.html": "one", "a.json": "one", "a.pt": "two"}.give(t, nil, "a.json: error: it has the same bytes as page.html")
	base := texts{"a.json": "one", "a.pt": "one"}.folder(t)
	texts{"page.html": "one"}.give(t, base, "page.html: error: …[file/same-bytes]")
	texts{"page.html": "two"}.give(t, base)
}

const tweet = "qué bonito día hace hoy en SECRETO"

func TestTweetTextIsStoppedAtOnce(t *testing.T) {
	const id = "710338394438512641"
	for name, text := range map[string]string{
		"the authors' table": "id\tuser_id\tscreen_name\tcountry_code\ttext\n" + id + "\t7\tSECRETO\tMX\thola\n",
		"a heading alone":    "Tweets of 2016\r\n\r\nID;Full Text\r\n",
		"twarc-csv":          "id,author.username\n" + id + ",SECRETO\n",
		"R":                  `"id" "screenName"` + "\n" + `"1" ` + id + ` "SECRETO"` + "\n",
		"in Spanish":         "id,Nombre\n" + id + ",SECRETO\n",
		"JSON":               `{"id": ` + id + `, "text": "SECRETO"}` + "\n",
		"no header":          id + "\t" + tweet + "\n",
		"an odd heading":     "id,x\n" + id + `,"` + tweet + "\"\n",
		"handles":            id + ",@SECRETO\n",
		"links":              "https://twitter.com/SECRETO/status/" + id + "\n",
		"bare text":          strings.Repeat(tweet+"\n", 5),
		"text further down":  idList(madeUpIDs(1, 100)) + "SECRETO\n" + id + " " + tweet + "\n",
		"beside tokens":      "token\toccs\tndocs\tweight\tejemplo\n" + strings.Repeat("hoy\t325\t315\t8.405303\t"+tweet+"\n", 5),
	} {
		text += strings.Repeat(strings.Repeat("7", 99)+"\n", 4000)
		for _, format := range slices.DeleteFunc(slices.Clone(collection.Formats), func(f collection.Format) bool { return !isTable(f) }) {
			var stored bytes.Buffer
			w, _ := gzip.NewWriterLevel(&stored, gzip.NoCompression)
			_, _ = w.Write([]byte(text))
			for _, start := range []string{text, stored.String()} {
				// The rest of the file is not there, so an inspection that reads on fails.
				stream := io.MultiReader(strings.NewReader(start), iotest.ErrReader(errors.New("read on")))
				got, err := Inspect(Subject{Path: "a.tsv.gz", Format: format}, stream, nil)
				if err != nil || len(got.Findings) != 1 || !Absolute(got.Findings[0]) || strings.Contains(fmt.Sprint(got), "SECRETO") {
					t.Errorf("%s as %s: %v, %v", name, format, got.Findings, err)
				}
			}
		}
	}
}

func TestWhatIsNotTweetText(t *testing.T) {
	const title = "Words of the tweets that were sent from Guatemala\nAuthor,INGEOTEC\n"
	texts{
		"GT.tsv":        title + vocabularyText(100, "text 9 9", "user 9 9", "@ana 9 9", "tweet 9 9"),
		"sample-GT.tsv": title + "id,created_at,lang\n710338394438512641,Thu Mar 17 05:34:00 +0000 2016,es\n",
		"emojis.tsv":    "emoji\tname\tcountry_code\tndocs\n" + "😂\tface with tears of joy\tHN\t5\n😭\tloudly crying face with tears\tHN\t5\n",
	}.give(t, nil)
	texts{"GT.tsv": "text\t325\t315\t8.405303\n"}.give(t, nil, "no header names the columns token, occs, ndocs, weight; …[table/header]")
	texts{"GT.tsv": "Token,occs,docs\nel,3,2\n"}.give(t, nil, "the closest line lacks ndocs, weight; …[table/header]")
	texts{"sample-GT.tsv": "id\n710338394438512641\nSource: the authors of the paper on regions\n"}.give(t, nil,
		":3: error: a text of 43 characters is not a tweet ID")
}

func TestNoWaiverPublishesWhatWasNotRead(t *testing.T) {
	const list = "id\n710338394438512641\n"
	tweets := strings.Repeat(tweet+"\n", proseLines)
	for name, c := range map[string]struct {
		text      string
		forbidden bool
	}{
		"one bare tweet":        {tweet + "\n", true},
		"short tweets":          {strings.Repeat("hola\n", 100), true},
		"a tweet among IDs":     {list + "hola amigos\n", true},
		"a tweet as the header": {tweet + "\nperdí mi id\n", true},
		"after a long line":     {list + strings.Repeat("7", 2<<20) + "\n" + tweets, true},
		"after damage":          {gzipped(list) + "x" + gzipped(tweets), true},
		"gzipped twice":         {gzipped(gzipped(tweets)), true},
		"in a zip":              {"PK\x03\x04" + tweets, true},
		"in a pickle":           {"\x80\x04" + tweets, true},
		"in a web page":         {"<html>" + tweets, true},

		"a rounded ID":  {list + "1.05012E+18\n", false},
		"a missing ID":  {list + "NA\n", false},
		"no rows":       {"id\n", false},
		"no bytes":      {"", false},
		"under a title": {"Tweets that were sent from Guatemala\n" + list, false},
	} {
		subject := Subject{Path: "a.tsv", Size: int64(len(c.text)), Format: collection.TweetIDs}
		got := inspectAs(t, subject.Format, subject.Path, []byte(c.text))
		if forbidden := len(got.Forbidding()) > 0; forbidden != c.forbidden || !slices.Equal(Screen(subject, []byte(c.text)), got.Forbidding()) {
			t.Errorf("%s: %v", name, got.Findings)
		}
	}
	// With no other error to tell of it, check does.
	zstd := inspectAs(t, collection.TweetIDs, "a.tsv.zst", []byte("\x28\xb5\x2f\xfd...."))
	expectFindings(t, "zstd", Inspection{Findings: withoutEchoes(zstd.Findings)}, "file/not-inspected table/unread")
}

func TestTheStartOfASoundTablePassesTheScreen(t *testing.T) {
	text := "created_at,id\nThu Mar 17 05:34:00 +0000 2016,710338394438512641\nThu Mar 17 05:34:00 +0000 2016,710338394438512642\n"
	for path, data := range map[string]string{"a.csv": text, "a.csv.gz": gzipped(text)} {
		for size := range len(data) {
			if got := Screen(Subject{Path: path, Size: int64(len(data)), Format: collection.TweetIDs}, []byte(data[:size])); len(got) > 0 {
				t.Errorf("%s, %d bytes: %v", path, size, got)
			}
		}
	}
}

func FuzzTables(f *testing.F) {
	f.Add(idList(madeUpIDs(1, 3)))
	f.Add(gzipped(vocabularyText(100, "el 9 5", "😂 6 6")))
	f.Add("emoji;country_code;ndocs\n😂;GT;5\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []collection.Format{collection.SourceIDs, collection.Vocabulary, collection.Emojis} {
			got, err := Inspect(Subject{Path: "a.tsv", Format: format}, strings.NewReader(text), nil)
			if err != nil || got.Sketch == nil && len(release.Errors(got.Findings)) == 0 {
				t.Errorf("%s: neither read nor refused: %v", format, err)
			}
		}
	})
}

func TestEveryFormatHasAnInspector(t *testing.T) {
	for _, format := range collection.Formats {
		if checkerFor(format).inspect == nil {
			t.Errorf("%s has none", format)
		}
	}
}
