package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

// besideIDs writes a table of tweet IDs, with what rest gives for each row's number.
func besideIDs(top string, rows int, rest func(row int) string) string {
	text := top
	for i, id := range checktest.MadeUpIDs(1, rows) {
		text += fmt.Sprint(id, rest(i), "\n")
	}
	return text
}

func always(text string) func(int) string { return func(int) string { return text } }

func numbered(format string) func(int) string {
	return func(row int) string { return fmt.Sprintf(format, row) }
}

func polarity(row int) string { return []string{"\tpos", "\tneg"}[row%2] }

func fromRow41(format string) func(int) string {
	return func(row int) string {
		if row < 40 {
			return polarity(row)
		}
		return fmt.Sprintf(format, row)
	}
}

func TestWhatMayNotStandBesideIDs(t *testing.T) {
	for name, text := range map[string]string{
		"tweets above the header": besideIDs(strings.Repeat("@SECRETO: hoy fui al mercado\n", 25)+"id\n", 50, always("")),
		"tweets as comments":      besideIDs("# @SECRETO: hoy fui al mercado\nid\n", 50, always("")),
		"short tweets above it":   besideIDs(strings.Repeat("hola SECRETO\n", 6)+"id\n", 50, always("")),
		"names from row 41":       besideIDs("id\tlabel\n", 45, fromRow41("\tSECRETO%d")),
		"many names":              besideIDs("id\tlabel\n", 500, fromRow41("\tSECRETO%d")),
		"one handle":              besideIDs("id\tlabel\n", 41, fromRow41("\t@SECRETO%d")),
		"no-break spaces":         besideIDs("id\tlabel\n", 41, fromRow41("\thoy\u00a0fui\u00a0al\u00a0SECRETO\u00a0%d")),
		"tokens":                  besideIDs("id\ttokens\n", 20, always("\t"+`["hoy","fui","al","mercado","SECRETO"]`)),
		"usr":                     besideIDs("id,usr\n", 20, always(",SECRETO")),
		"coarse places":           besideIDs("id,lat,lon\n", 20, always(",19.4,-99.1")),
		"unnamed places":          besideIDs("", 20, numbered(",19.43%d1,-99.1332")),
		"authors' IDs":            besideIDs("", 20, numbered("\t24093758%02d")),
		"one author's ID":         besideIDs("id\tx\n", 20, always("\t2409375836")),
		"one word":                besideIDs("", 1, always("\tSECRETO")),
		"words after spaces":      besideIDs("", 3, numbered(" hola SECRETO%d")),
		"past the header's end":   besideIDs("id\n", 20, numbered("\tSECRETO%d")),
	} {
		got := checktest.InspectAs(t, sample.Name, "a.tsv", []byte(text))
		if len(got.Findings) != 1 || !got.Findings[0].Absolute || strings.Contains(fmt.Sprint(got), "SECRETO") {
			t.Errorf("%s: %v", name, got.Findings)
		}
	}
}

func TestWhatMayStandBesideIDs(t *testing.T) {
	for name, text := range map[string]string{
		"labels and no header": besideIDs("", 20, polarity),
		"two labelled rows":    besideIDs("id\tlabel\n", 2, polarity),
		"labels of some words": besideIDs("id,a,b,c\n", 20, always(",very good thing,not at all ironic,a happy one")),
		"codes and times":      besideIDs("id,a,b,c,d\n", 20, numbered(",es-419,MX,2016-03-17 05:34:%02d+00:00,17/03/2016")),
		"Twitter's time":       besideIDs("id,a\n", 20, numbered(",Thu Mar 17 05:34:%02d +0000 2016")),
		"months by name":       besideIDs("id;a;b\n", 20, numbered(";%[1]d-Jul-2017 02:40;July %[1]d, 2017 2:40 PM")),
		"scores and counts":    besideIDs("id;a;b;c\n", 20, numbered(";0,123456%d;3.67;1500")),
		"explained numbers":    besideIDs("id,timestamp_ms,in_reply_to_status_id\n", 20, numbered(",14581928400%02d,710338394438512641")),
		"comments":             besideIDs(strings.Repeat("# These are the terms under which the list is given\n", 9)+"id\n", 20, always("")),
	} {
		checktest.Texts{"sample-GT.tsv": text}.Give(t, nil)
		for size := 0; size < len(text); size += 23 {
			if got := format.All().Screen(check.Subject{Path: "a.tsv", Size: int64(len(text)), Format: sample.Name}, []byte(text[:size])); len(got) > 0 {
				t.Fatalf("%s, cut to %d bytes: %v", name, size, got)
			}
		}
	}
}

// A release that an earlier acervo accepted must still come back from its mirror.
func TestARestoreIsNotHeldToWhatIsOnlyUnproven(t *testing.T) {
	const tweet = "\thoy fui al mercado con mi tía"
	for name, c := range map[string]struct {
		text       string
		restorable bool
	}{
		"towns":           {besideIDs("id,place\n", 20, numbered(",Town%d")), true},
		"usr":             {besideIDs("id,usr\n", 20, numbered(",juan%d")), true},
		"coordinates":     {besideIDs("id,lat,lon\n", 20, always(",19.4,-99.1")), true},
		"no-break spaces": {besideIDs("id\tlabel\n", 20, always(strings.ReplaceAll(tweet, " ", "\u00a0"))), true},

		"screen_name":             {besideIDs("id,screen_name\n", 20, numbered(",juan%d")), false},
		"text with no header":     {besideIDs("", 20, always(tweet)), false},
		"one tweet among labels":  {besideIDs("id\tlabel\n", 41, fromRow41(tweet+" %d")), false},
		"tweets after some doubt": {besideIDs("id\tlat\tx\n", 50, func(row int) string { return "\t19.4" + fromRow41(tweet+" %d")(row) }), false},
	} {
		got := checktest.InspectAs(t, sample.Name, "a.csv", []byte(c.text))
		if len(got.Forbidding()) != 1 || (len(format.All().WithoutDoubts(got.Forbidding())) == 0) != c.restorable {
			t.Errorf("%s: %v", name, got.Findings)
		}
	}
}

func TestEmojisMayBeDescribed(t *testing.T) {
	described, quoted := "emoji\tcountry_code\tndocs\tnote\n", "emoji\tcountry_code\tndocs\tnote\n"
	for emoji := '😀'; emoji < '😀'+9; emoji++ {
		described += fmt.Sprintf("%c\tHN\t5\tsmiling face with open mouth and cold sweat\n", emoji)
		quoted += fmt.Sprintf("%c\tHN\t5\t%s %[1]c\n", emoji, tweet)
	}
	checktest.Texts{"emojis.tsv": described}.Give(t, nil)
	checktest.Texts{"emojis.tsv": quoted}.Give(t, nil, "[table/tweet-text]")
}

func TestAGuardFindsTheIDsItself(t *testing.T) {
	for text, want := range map[string]bool{
		besideIDs("Tweet ID\tbody\n", 50, always("\thola")):            true,
		besideIDs("id\tx\n", 3, always("\t"+tweet)):                    true,
		"screen_name\ttext\nana\thola\n":                               true,
		besideIDs("id\tlabel\n", 50, polarity):                         false,
		besideIDs("steamid\ttext\n", 50, always("\t"+tweet)):           false,
		"id\ttext\tlabel\n1\t" + tweet + "\tpos\n":                     false,
		"id\ttext\n710338394438512641\thola\n9110338394438512641\ty\n": false,
	} {
		lines := strings.Split(strings.TrimSpace(text), "\n")
		guard := table.NewIDGuard(strings.Split(lines[0], "\t"))
		for i, line := range lines[1:] {
			guard.Add(strings.Split(line, "\t"), int64(i+2))
		}
		if got := guard.Refuses(new(check.File)); got != want {
			t.Errorf("%.60q: refused is %t", text, got)
		}
	}
}
