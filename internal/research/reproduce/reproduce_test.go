package reproduce

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/gunzip"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/research/corpus"
	"github.com/ingeotec/acervo/internal/research/reproduce/hydrate"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/xtest"
)

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func textOf(name string) string {
	return string(must(io.ReadAll(gunzip.NewReader(bytes.NewReader(must(os.ReadFile(name)))))))
}

const small = "../corpus/testdata/tweets.jsonl.gz"

// A scene is a built corpus and its tweets, for a test to damage.
type scene struct {
	*testing.T
	dir   string
	lines []string
}

func (s *scene) path(name string) string { return filepath.Join(s.dir, "out", name) }

func (s *scene) reading() corpus.Reading {
	name := filepath.Join(s.dir, "tweets.jsonl")
	ok(os.WriteFile(name, []byte(strings.Join(s.lines, "")), 0o600))
	return corpus.Reading{Input: must(tweet.Find([]string{name}, nil)), MaxBroken: 1}
}

func (s *scene) keep(one, outOf int) {
	var kept []string
	for i, line := range s.lines {
		if i%outOf < one {
			kept = append(kept, line)
		}
	}
	s.lines = kept
}

// swap exchanges the files of GT and MX.
func (s *scene) swap(pattern string) {
	a, b := s.path(fmt.Sprintf(pattern, "GT")), s.path(fmt.Sprintf(pattern, "MX"))
	ok(errors.Join(os.Rename(a, a+"~"), os.Rename(b, a), os.Rename(a+"~", b)))
}

func (s *scene) edit(name, pattern, replacement string) {
	before := textOf(s.path(name))
	after := regexp.MustCompile("(?m)"+pattern).ReplaceAllString(before, replacement)
	if after == before {
		s.Fatalf("%s has no %s", name, pattern)
	}
	ok(os.WriteFile(s.path(name), []byte(after), 0o600))
}

func (s *scene) editTweets(pattern, replacement string) {
	re := regexp.MustCompile(pattern)
	for i, line := range s.lines {
		s.lines[i] = re.ReplaceAllString(line, replacement)
	}
}

func (s *scene) samplesOnly() { ok(os.RemoveAll(s.path("ids"))) }

func (s *scene) train(region string, texts ...string) {
	input := filepath.Join(s.dir, "text")
	for i, code := range texts {
		texts[i] = textOf(filepath.Join(s.dir, "messages", code+".txt"))
	}
	ok(os.WriteFile(input, []byte(strings.Join(texts, "")), 0o600))
	must(exec.Command(testbed.Tool(s, "fasttext"), "skipgram", "-input", input, "-output", s.path(region+"-8d"),
		"-dim", "8", "-bucket", "100", "-epoch", "1", "-neg", "1", "-thread", "1").Output())
}

func (s *scene) trial() Job {
	return Job{Reading: s.reading(), Source: must(release.Scan(must(collection.BuiltIn(collection.Default)), s.path("")))}
}

// scenes builds the corpus once, and returns a maker of copies.
func scenes(t *testing.T) func(*testing.T) *scene {
	first := &scene{t, t.TempDir(), slices.Collect(strings.Lines(textOf(small)))}
	must(corpus.Build{
		Reading: first.reading(), Collection: must(collection.BuiltIn(collection.Default)),
		Out: first.path(""), Messages: filepath.Join(first.dir, "messages"),
	}.Run(t.Context()))
	ok(os.Remove(filepath.Join(first.dir, "tweets.jsonl")))
	return func(t *testing.T) *scene {
		s := &scene{t, t.TempDir(), slices.Clone(first.lines)}
		ok(os.CopyFS(s.dir, os.DirFS(first.dir)))
		return s
	}
}

// initials gives the verdicts of CU, GT, MX, PY and ALL as letters.
func initials(report Report) (letters string) {
	for _, r := range report.Regions {
		letters += string(r.Verdict[0])
	}
	return letters
}

func TestVerdicts(t *testing.T) {
	const que = `^(que\t)(\d+)(\t\d+\t.*)$`
	newScene := scenes(t)
	for _, c := range []struct {
		name, want, evidence string
		damage               func(*scene)
	}{
		{"whole", "rrrrr", "exactly", func(*scene) {}},
		{"repeated", "rrrrr", "", func(s *scene) { s.lines = slices.Concat(s.lines, s.lines[:900]) }},
		{"places erased", "rrrrr", "", func(s *scene) { s.editTweets(`"place":\{`, `"erased":{`) }},
		{"no authors", "ccccr", "", func(s *scene) { s.editTweets(`"user":\{`, `"erased":{`) }},
		{"texts cut", "ccccc", "lack the end of their text", func(s *scene) { s.editTweets(`"extended_tweet":\{`, `"erased":{`) }},
		{"a third lost", "ccccc", "out of reach", func(s *scene) { s.keep(2, 3) }},
		{"60% lost", "ccccc", "ranks 1 of 4", func(s *scene) { s.keep(2, 5) }},
		{"nearly all lost", "iiiii", `tweets are too few; about \d+ more`, func(s *scene) { s.keep(1, 30) }},
		{"all lost", "iiiii", "about 200 more", func(s *scene) { s.lines = nil }},

		{"a count altered", "rdrrr", `"que" has occs 1\d+ and ndocs`, func(s *scene) { s.edit("voc/GT.tsv.gz", que, "${1}1$2$3") }},
		{"a count of ALL altered", "rrrrd", `"que" has occs`, func(s *scene) { s.edit("voc/ALL.tsv.gz", que, "${1}1$2$3") }},
		{"a region of ALL altered", "rrrrd", "said to be in", func(s *scene) { s.edit("voc/ALL.tsv.gz", `^(que\t.*)PY$`, "${1}VE") }},
		{"a weight altered", "rdrrr", `"de" has the weight`, func(s *scene) { s.edit("voc/GT.tsv.gz", `^(de\t.*\t).*$`, "${1}1.5") }},
		{"a row removed", "cdccc", `"que" is not listed`, func(s *scene) { s.keep(2, 3); s.edit("voc/GT.tsv.gz", `^que\t.*\n`, "") }},
		{"a count under what was found", "cdccc", `"que" has occs 9 `, func(s *scene) {
			s.keep(2, 3)
			s.edit("voc/GT.tsv.gz", `^que\t.*$`, fmt.Sprint("que\t9\t9\t", vocabulary.Weight(887, 9)))
		}},
		{"a count past what was lost", "cdccc", `"que" has occs 880 `, func(s *scene) {
			s.keep(2, 3)
			s.edit("voc/GT.tsv.gz", `^que\t.*$`, fmt.Sprint("que\t880\t880\t", vocabulary.Weight(887, 880)))
		}},
		{"users altered", "drdrr", "gives 123 users", func(s *scene) { s.edit("corpus.json", `"users": 122`, `"users": 123`) }},
		{"declared figures", "rrrrr", "", func(s *scene) {
			s.edit("corpus.json", `"users": 122`, `"users": 1000`)
			s.edit("corpus.json", "measured", "declared")
		}},
		{"a tweet altered", "ddddd", "has occs", func(s *scene) { s.editTweets(` que `, " de ") }},
		{"a tweet that is dropped", "ddddi", `drops \(language\)`, func(s *scene) { s.editTweets(`"low","lang":"es"`, `"low","lang":"en"`) }},
		{"vocabularies swapped", "rddrr", "built from 862 tweets, and source-ids lists 887", func(s *scene) { s.swap("voc/%s.tsv.gz") }},
		{"lists swapped", "rddrc", `tweet \d+ is from MX`, func(s *scene) { s.swap("ids/ids-%s.tsv.gz") }},
		{"samples swapped beside lists", "rddrr", "in another region's list", func(s *scene) { s.swap("sample/sample-id-%s.tsv.gz") }},
		{"a vocabulary left out", "irrrr", "no vocabulary or model", func(s *scene) { ok(os.Remove(s.path("voc/CU.tsv.gz"))) }},
		{"a region left out", "rrri", "pools 3,578 tweets", func(s *scene) {
			ok(errors.Join(os.Remove(s.path("voc/CU.tsv.gz")), os.Remove(s.path("ids/ids-CU.tsv.gz")), os.Remove(s.path("sample/sample-id-CU.tsv.gz"))))
		}},

		{"samples", "ccccc", "ranks 1 of 4", (*scene).samplesOnly},
		{"samples, half lost", "ccccc", "", func(s *scene) { s.samplesOnly(); s.keep(1, 2) }},
		{"samples, one missing", "iccci", "no IDs", func(s *scene) { s.samplesOnly(); ok(os.Remove(s.path("sample/sample-id-CU.tsv.gz"))) }},
		{"samples, vocabularies swapped", "cddcc", "fit MX's counts better", func(s *scene) { s.samplesOnly(); s.keep(2, 3); s.swap("voc/%s.tsv.gz") }},
		{"samples, a vocabulary copied", "ciicc", "one file is a copy", func(s *scene) {
			s.samplesOnly()
			ok(os.WriteFile(s.path("voc/MX.tsv.gz"), []byte(textOf(s.path("voc/GT.tsv.gz"))), 0o600))
		}},
		{"samples, IDs rounded", "cdccc", "through a float64", func(s *scene) {
			s.samplesOnly()
			name, rounded := s.path("sample/sample-id-GT.tsv.gz"), "id\n"
			for _, id := range strings.Fields(textOf(name))[1:] {
				rounded += fmt.Sprintf("%.0f\n", must(strconv.ParseFloat(id, 64)))
			}
			ok(os.WriteFile(name, []byte(rounded), 0o600))
		}},
		{"samples swapped", "cddci", "is from GT", func(s *scene) { s.samplesOnly(); s.swap("sample/sample-id-%s.tsv.gz") }},
		{"samples, ndocs altered", "cdccc", "do not fit", func(s *scene) { s.samplesOnly(); s.edit("voc/GT.tsv.gz", `^(que\t\d+\t)\d+`, "${1}77") }},
		{"samples, a common row removed", "cdccc", `"que" is used about`, func(s *scene) { s.samplesOnly(); s.edit("voc/GT.tsv.gz", `^que\t.*\n`, "") }},
		{"samples, a count inflated", "cdccc", "away from the tweets", func(s *scene) { s.samplesOnly(); s.edit("voc/GT.tsv.gz", que, "$1${2}00$3") }},

		{"models", "rrrrr", "vectors are not covered", func(s *scene) { s.train("GT", "GT"); s.train("ALL", "CU", "GT", "MX", "PY") }},
		{"models, a third lost", "ccccc", "", func(s *scene) { s.keep(2, 3); s.train("GT", "GT"); s.train("ALL", "CU", "GT", "MX", "PY") }},
		{"another region's model", "rdrrr", `GT-8d.bin: "\S+" has the count`, func(s *scene) { s.train("GT", "MX") }},
		{"samples, models swapped", "cddcc", "GT-8d.bin: the tweets fit MX's", func(s *scene) { s.samplesOnly(); s.train("GT", "MX"); s.train("MX", "GT") }},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene(t)
			c.damage(s)
			report := must(s.trial().Run(t.Context()))
			said := slices.Clone(report.Notes)
			for _, r := range report.Regions {
				said = append(said, r.Evidence...)
			}
			if got := initials(report); got != c.want || !slices.ContainsFunc(said, regexp.MustCompile(c.evidence).MatchString) {
				t.Errorf("got %s, want %s and %s, in:\n%s", got, c.want, c.evidence, strings.Join(said, "\n"))
			}
		})
	}
}

// The original counts a tweet again each time that it arrives, and lists its ID again.
func TestRepeatedIDsCountAgain(t *testing.T) {
	s := scenes(t)(t)
	ids, lines := strings.Fields(textOf(s.path("ids/ids-GT.tsv.gz"))), strings.Split(textOf(filepath.Join(s.dir, "messages/GT.txt")), "\n")
	var tally corpus.Tally
	for _, line := range append(lines[:len(lines)-1], lines[0]) {
		tally.Add(corpus.Message{Line: []byte(line)})
	}
	var text strings.Builder
	entries := slices.Collect(maps.Values(tally.Vocabulary("").Entries))
	for i, e := range entries {
		entries[i].Weight = vocabulary.Weight(tally.Tweets, e.Documents)
	}
	ok(errors.Join(vocabulary.Write(&text, slices.Values(entries), false), os.WriteFile(s.path("voc/GT.tsv.gz"), []byte(text.String()), 0o600),
		os.WriteFile(s.path("ids/ids-GT.tsv.gz"), []byte(strings.Join(append(ids, ids[1]), "\n")), 0o600), os.Remove(s.path("corpus.json"))))
	trial := s.trial()
	trial.Regions = []string{"gt"}
	if report := must(trial.Run(t.Context())); initials(report) != "r" || report.Regions[0].Found != 888 {
		t.Errorf("got %+v", report.Regions)
	}
}

func TestHydration(t *testing.T) {
	s, x := scenes(t)(t), xtest.Start(t)
	var mu sync.Mutex
	sorter := must(corpus.NewSorter(s.dir))
	defer sorter.Close()
	must(sorter.AddTweets(t.Context(), s.reading(), func(t *tweet.Tweet, _ *token.Tokenizer) (corpus.Message, bool) {
		mu.Lock()
		defer mu.Unlock()
		x.Tweets[t.ID] = *t
		return corpus.Message{}, false
	}))
	trial := s.trial()
	run := func(budget float64) Report {
		trial.Hydrator = &hydrate.Hydrator{URL: x.URL, Token: xtest.Token, Budget: budget, Cache: filepath.Join(s.dir, "cache"), Say: t.Logf}
		return must(trial.Run(t.Context()))
	}
	if report := run(1); !errors.Is(report.Err(), fault.NotFound) || report.Regions[1].Needed != 150 || *report.Regions[1].Lookup != (verdict.Lookup{OverBudget: 837}) {
		t.Errorf("$1 gave %+v", report.Regions[1])
	}
	if report := run(8); initials(report) != "ccccc" || report.Regions[1].Found != 400 {
		t.Errorf("$8 gave %+v", report.Regions)
	}
	if report := run(100); initials(report) != "rrrrr" || x.Billed != 3578 {
		t.Errorf("$100 gave %+v, with %d tweets billed", report.Regions, x.Billed)
	}
}

func TestARegionTooSmallForAVocabularyNeedsNone(t *testing.T) {
	s := &scene{t, t.TempDir(), slices.Collect(strings.Lines(textOf(small)))[:4]}
	must(corpus.Build{Reading: s.reading(), Collection: must(collection.BuiltIn(collection.Default)), Out: s.path("")}.Run(t.Context()))
	if written := must(filepath.Glob(s.path("voc/*"))); len(written) > 0 {
		t.Fatalf("four tweets gave %v", written)
	}
	if report := must(s.trial().Run(t.Context())); !regexp.MustCompile(`^r+$`).MatchString(initials(report)) {
		t.Errorf("got %+v", report.Regions)
	}
}
