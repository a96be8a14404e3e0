package table_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/format/emojis"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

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
		"text further down":  checktest.IDList(checktest.MadeUpIDs(1, 100)) + "SECRETO\n" + id + " " + tweet + "\n",
		"beside tokens":      "token\toccs\tndocs\tweight\tejemplo\n" + strings.Repeat("hoy\t325\t315\t8.405303\t"+tweet+"\n", 5),
	} {
		text += strings.Repeat(strings.Repeat("7", 99)+"\n", 4000)
		for _, guarded := range []collection.Format{sample.Name, sample.SourceName, vocabulary.Name, emojis.Name} {
			var stored bytes.Buffer
			w, _ := gzip.NewWriterLevel(&stored, gzip.NoCompression)
			_, _ = w.Write([]byte(text))
			for _, start := range []string{text, stored.String()} {
				// The rest of the file is not there, so an inspection that reads on fails.
				stream := io.MultiReader(strings.NewReader(start), iotest.ErrReader(errors.New("read on")))
				got, err := format.All().Inspect(check.Subject{Path: "a.tsv.gz", Format: guarded}, stream, nil)
				if err != nil || len(got.Findings) != 1 || !got.Findings[0].Absolute || strings.Contains(fmt.Sprint(got), "SECRETO") {
					t.Errorf("%s as %s: %v, %v", name, guarded, got.Findings, err)
				}
			}
		}
	}
}

func TestWhatIsNotTweetText(t *testing.T) {
	const title = "Words of the tweets that were sent from Guatemala\nAuthor,INGEOTEC\n"
	checktest.Texts{
		"GT.tsv":        title + checktest.VocabularyText(100, "text 9 9", "user 9 9", "@ana 9 9", "tweet 9 9"),
		"sample-GT.tsv": title + "id,created_at,lang\n710338394438512641,Thu Mar 17 05:34:00 +0000 2016,es\n",
		"emojis.tsv":    "emoji\tname\tcountry_code\tndocs\n" + "😂\tface with tears of joy\tHN\t5\n😭\tloudly crying face with tears\tHN\t5\n",
	}.Give(t, nil)
	checktest.Texts{"GT.tsv": "text\t325\t315\t8.405303\n"}.Give(t, nil, "no header names the columns token, occs, ndocs, weight; …[table/header]")
	checktest.Texts{"GT.tsv": "Token,occs,docs\nel,3,2\n"}.Give(t, nil, "the closest line lacks ndocs, weight; …[table/header]")
	checktest.Texts{"sample-GT.tsv": "id\n710338394438512641\nSource: the authors of the paper on regions\n"}.Give(t, nil,
		":3: error: a text of 43 characters is not a tweet ID")
}

func TestNoWaiverPublishesWhatWasNotRead(t *testing.T) {
	const list = "id\n710338394438512641\n"
	tweets := strings.Repeat(tweet+"\n", 5)
	for name, c := range map[string]struct {
		text      string
		forbidden bool
	}{
		"one bare tweet":          {tweet + "\n", true},
		"short tweets":            {strings.Repeat("hola\n", 100), true},
		"a tweet among IDs":       {list + "hola amigos\n", true},
		"a tweet as the header":   {tweet + "\nperdí mi id\n", true},
		"after a long line":       {list + strings.Repeat("7", 2<<20) + "\n" + tweets, true},
		"after damage":            {checktest.Gzipped(list) + "x" + checktest.Gzipped(tweets), true},
		"checktest.Gzipped twice": {checktest.Gzipped(checktest.Gzipped(tweets)), true},
		"in a zip":                {"PK\x03\x04" + tweets, true},
		"in a pickle":             {"\x80\x04" + tweets, true},
		"in a web page":           {"<html>" + tweets, true},

		"a rounded ID":  {list + "1.05012E+18\n", false},
		"a missing ID":  {list + "NA\n", false},
		"no rows":       {"id\n", false},
		"no bytes":      {"", false},
		"under a title": {"Tweets that were sent from Guatemala\n" + list, false},
	} {
		subject := check.Subject{Path: "a.tsv", Size: int64(len(c.text)), Format: sample.Name}
		got := checktest.InspectAs(t, subject.Format, subject.Path, []byte(c.text))
		if forbidden := len(got.Forbidding()) > 0; forbidden != c.forbidden || !slices.Equal(format.All().Screen(subject, []byte(c.text)), got.Forbidding()) {
			t.Errorf("%s: %v", name, got.Findings)
		}
	}
	// With no other error to tell of it, check does.
	zstd := checktest.InspectAs(t, sample.Name, "a.tsv.zst", []byte("\x28\xb5\x2f\xfd...."))
	checktest.ExpectFindings(t, "zstd", check.Inspection{Findings: format.All().WithoutEchoes(zstd.Findings)}, "file/not-inspected table/unread")
}

func TestTheStartOfASoundTablePassesTheScreen(t *testing.T) {
	text := "created_at,id\nThu Mar 17 05:34:00 +0000 2016,710338394438512641\nThu Mar 17 05:34:00 +0000 2016,710338394438512642\n"
	for path, data := range map[string]string{"a.csv": text, "a.csv.gz": checktest.Gzipped(text)} {
		for size := range len(data) {
			if got := format.All().Screen(check.Subject{Path: path, Size: int64(len(data)), Format: sample.Name}, []byte(data[:size])); len(got) > 0 {
				t.Errorf("%s, %d bytes: %v", path, size, got)
			}
		}
	}
}

func FuzzTables(f *testing.F) {
	f.Add(checktest.IDList(checktest.MadeUpIDs(1, 3)))
	f.Add(checktest.Gzipped(checktest.VocabularyText(100, "el 9 5", "😂 6 6")))
	f.Add("emoji;country_code;ndocs\n😂;GT;5\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []collection.Format{sample.SourceName, vocabulary.Name, emojis.Name} {
			got, err := format.All().Inspect(check.Subject{Path: "a.tsv", Format: name}, strings.NewReader(text), nil)
			if err != nil || got.Sketch == nil && len(release.Errors(got.Findings)) == 0 {
				t.Errorf("%s: neither read nor refused: %v", name, err)
			}
		}
	})
}
