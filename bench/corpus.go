package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/ingeotec/acervo/internal/base/gunzip"
	"github.com/ingeotec/acervo/internal/testbed"
)

func init() {
	suites["corpus"] = corpusSuite
	suites["corpus-tenfold"] = corpusTenfoldSuite
}

// millionTweets returns one gzip file of generated tweets of API v1.1: 3 GB of JSON.
func (b *bench) millionTweets() string {
	return filepath.Join(b.input("tweets", func(dir string) {
		b.time(b.command(b.tool("python"), testbed.ReferencePath("tools/make-tweets"), "--n", "1000000", "--countries", "CL,CR,CU,GT,HN,MX,PE,UY",
			"--voc-dir", testbed.ReferencePath("data/regional-spanish/voc"), "--out", filepath.Join(dir, "tweets.jsonl.gz")))
	}), "tweets.jsonl.gz")
}

// buildAndReproduce times both commands on some tweets, in turn, and returns the last folder built.
func (b *bench) buildAndReproduce(tweets string) (build, reproduce timing, out string) {
	out = filepath.Join(b.scratch(), "built", "out")
	m := b.medians(
		func() timing {
			b.check(os.RemoveAll(filepath.Dir(out)))
			return b.time(b.acervo("corpus", "build", tweets, "--out", out, "--messages", out+"-messages"))
		},
		func() timing {
			cmd := b.acervo("reproduce", out, "--tweets", tweets, "--format", "json")
			if _, err := os.Stat(out + "-source-ids"); err == nil {
				cmd.Args = append(cmd.Args, "--ids", out+"-source-ids")
			}
			var report struct {
				Regions []struct{ Region, Verdict string }
			}
			t := b.timeJSON(cmd, &report)
			for _, r := range report.Regions {
				if r.Verdict != "reproduced" {
					b.check(fmt.Errorf("%s is %s, want reproduced", r.Region, r.Verdict))
				}
			}
			return t
		})
	return m[0], m[1], out
}

// corpusSuite builds a million tweets with their training text, beside a plain
// Python script of the same rules, which is so slow that it runs only once. It
// fails unless both give the same merged vocabulary, and the build is reproduced.
func corpusSuite(b *bench) {
	tweets, theirs := b.millionTweets(), b.scratch()
	build, reproduce, ours := b.buildAndReproduce(tweets)
	script := b.time(b.command(b.tool("python"), testbed.ReferencePath("tools/corpus-baseline"), tweets, "--out", theirs))
	rows := func(dir string) []string {
		packed, err := os.ReadFile(filepath.Join(dir, "voc", "ALL.tsv.gz"))
		b.check(err)
		text, err := io.ReadAll(gunzip.NewReader(bytes.NewReader(packed)))
		b.check(err)
		return slices.Sorted(strings.Lines(string(text)))
	}
	if !slices.Equal(rows(ours), rows(theirs)) {
		b.check(errors.New("the vocabularies differ"))
	}
	b.ratio("`corpus build` of a million tweets in gzip", "a Python script", "10x", build, script)
	b.ratio("`reproduce` on the same archive", "`corpus build`", "1x", reproduce, build)
}

// corpusTenfoldSuite runs the million tweets, and then ten copies of them under
// other IDs in one gzip file. The words and users are the same, so any growth
// of memory is that of the tweets.
func corpusTenfoldSuite(b *bench) {
	tweets := b.millionTweets()
	tenfold := b.input("tweets-tenfold", func(dir string) {
		file, err := os.Create(filepath.Join(dir, "tweets.jsonl.gz"))
		b.check(err)
		defer file.Close()
		for n := range int64(10) {
			b.check(renumber(file, tweets, 4*n))
		}
	})
	build, reproduce, _ := b.buildAndReproduce(tweets)
	build10, reproduce10, _ := b.buildAndReproduce(tenfold)
	for i, pair := range [][2]timing{{build10, build}, {reproduce10, reproduce}} {
		b.row([]string{"`corpus build`", "`reproduce`"}[i]+" of ten million tweets", pair[0].String(), "one million: "+pair[1].String(),
			fmt.Sprintf("%.1f times as long", pair[0].wall.Seconds()/pair[1].wall.Seconds()), "10 times")
	}
}

// renumber writes a gzip file of tweets again, with a number added to each ID.
func renumber(w io.Writer, name string, add int64) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	out, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
	lines := bufio.NewScanner(gunzip.NewReader(file))
	lines.Buffer(make([]byte, 1<<20), 1<<20)
	for lines.Scan() {
		before, rest, _ := bytes.Cut(lines.Bytes(), []byte(`"id_str":"`))
		digits, after, _ := bytes.Cut(rest, []byte(`"`))
		id, err := strconv.ParseInt(string(digits), 10, 64)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, `%s"id_str":"%d"%s`+"\n", before, id+add, after); err != nil {
			return err
		}
	}
	return errors.Join(lines.Err(), out.Close())
}
