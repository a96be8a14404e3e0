package corpus

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/gunzip"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/release/collection"
)

const small = "testdata/tweets.jsonl.gz"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func linesOf(name string) []string {
	data := must(io.ReadAll(gunzip.NewReader(bytes.NewReader(must(os.ReadFile(name))))))
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

// buildOf returns a Build into a new folder's out and messages.
func buildOf(t *testing.T, paths ...string) (Build, string) {
	dir := t.TempDir()
	return Build{
		Reading:    Reading{Input: must(tweet.Find(paths, nil)), MaxBroken: 1},
		Collection: must(collection.BuiltIn(collection.Default)),
		Out:        filepath.Join(dir, "out"), Messages: filepath.Join(dir, "messages"), Seed: 1,
	}, dir
}

func digestsUnder(t *testing.T, dir string) map[string]string {
	digests := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			digests[name] = digest.Of(must(os.ReadFile(filepath.Join(dir, name)))).String()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return digests
}

func TestBuildMatchesTheOriginal(t *testing.T) {
	b, dir := buildOf(t, small)
	result := must(b.Run(t.Context()))
	same := func(what string, got, want []string) {
		t.Helper()
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%s:\n%.2000s", what, diff)
		}
	}
	for _, name := range []string{"voc/CU", "voc/GT", "voc/MX", "voc/PY", "voc/ALL", "emojis"} {
		same(name, linesOf(dir+"/out/"+name+".tsv.gz"), linesOf("testdata/original/"+name+".tsv.gz"))
	}
	paired := func(ids, texts []string) (pairs []string) {
		for i, id := range ids {
			pairs = append(pairs, id+" "+texts[i])
		}
		return pairs
	}
	for _, code := range []string{"CU", "GT", "MX", "PY"} {
		ids, original := linesOf(dir+"/out/ids/ids-"+code+".tsv.gz"), "testdata/original/messages/"+code
		same(code+" messages", paired(ids[1:], linesOf(dir+"/messages/"+code+".txt")), paired(linesOf(original+"-id-list.txt.gz"), linesOf(original+".txt.gz")))
		same(code+" sample", linesOf(dir+"/out/sample/sample-id-"+code+".tsv.gz"), ids)
	}

	var want corpusstats.Stats
	if err := errors.Join(
		json.Unmarshal(must(os.ReadFile("testdata/original/stats.json")), &want.Regions),
		json.Unmarshal(must(os.ReadFile("testdata/original/drops.json")), &want.Dropped)); err != nil {
		t.Fatal(err)
	}
	delete(want.Dropped, "kept")
	for code, figures := range want.Regions {
		figures.Basis = corpusstats.Measured
		want.Regions[code] = figures
	}
	want.Pipeline, want.Seed = "regional-spanish/1", new(uint64(1))
	if diff := cmp.Diff(&want, must(corpusstats.Read(bytes.NewReader(must(os.ReadFile(dir+"/out/corpus.json")))))); diff != "" {
		t.Error(diff)
	}
	if broken := result.Read.BrokenLines; broken.Count != 3 || broken.First[0].Line != 977 || result.Repeats != 0 {
		t.Errorf("broken lines %+v and %d repeats, want 3 from line 977, and none", broken, result.Repeats)
	}
}

func TestOutputDependsOnlyOnTheSetOfTweets(t *testing.T) {
	lines := linesOf(small)
	// A second copy of some tweets disagrees with the first.
	for _, line := range lines[:200] {
		lines = append(lines, strings.Replace(line, `"text":"`, `"text":"otra `, 1), strings.Replace(line, `"country_code":"GT"`, `"country_code":"MX"`, 1))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	defer func(size int) { runSize = size }(runSize)
	var want map[string]string
	for round, files := range []int{1, 3, 40} {
		input, share := t.TempDir(), len(lines)/files+1
		for i := range files {
			overlapping := lines[max(0, i*share-50):min(len(lines), (i+1)*share)]
			if err := os.WriteFile(filepath.Join(input, strings.Repeat("x", i+1)), []byte(strings.Join(overlapping, "\n")), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		runtime.GOMAXPROCS(1 + 3*round)
		b, dir := buildOf(t, input)
		if result := must(b.Run(t.Context())); result.Repeats < int64(400+45*(files-1)) {
			t.Errorf("%d files: only %d repeats were reported", files, result.Repeats)
		}
		if got := digestsUnder(t, dir); want == nil {
			want = got
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%d files:\n%s", files, diff)
		}
		runSize = 10_000
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	}
}

func TestListsOverTheCapStayOutOfTheOutput(t *testing.T) {
	samples := map[uint64][]string{}
	for _, seed := range []uint64{1, 2} {
		b, dir := buildOf(t, small)
		b.Collection = &collection.Collection{
			Language: b.Collection.Language, Regions: b.Collection.Regions, Kinds: b.Collection.Kinds, Tweets: b.Collection.Tweets,
		}
		b.Collection.Tweets.MaxSharedIDs, b.Seed = 2000, seed
		result := must(b.Run(t.Context()))
		files := digestsUnder(t, dir)
		if _, published := files["out/ids/ids-GT.tsv.gz"]; published || result.IDsDir != b.Out+"-source-ids" {
			t.Errorf("the lists are in %q, among %v", result.IDsDir, files)
		}
		if got, want := result.SourceIDs["GT"].Digest.String(), files["out-source-ids/ids-GT.tsv.gz"]; got != want {
			t.Errorf("corpus.json records %s for a list whose digest is %s", got, want)
		}
		if samples[seed] = linesOf(dir + "/out/sample/sample-id-GT.tsv.gz")[1:]; len(samples[seed]) != 500 {
			t.Errorf("a sample has %d IDs, want a quarter of the cap", len(samples[seed]))
		}
	}
	if slices.Equal(samples[1], samples[2]) {
		t.Error("two seeds drew the same sample")
	}
}

func TestFailureLeavesNothing(t *testing.T) {
	broken := filepath.Join(t.TempDir(), "broken.jsonl")
	if err := os.WriteFile(broken, bytes.Repeat([]byte(`{"id": 1, "te`+"\n"), 100), 0o600); err != nil {
		t.Fatal(err)
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for want, ctx := range map[error]context.Context{fault.Rejected: t.Context(), context.Canceled: interrupted} {
		b, dir := buildOf(t, small, broken)
		if _, err := b.Run(ctx); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if left := must(os.ReadDir(dir)); len(left) > 0 {
			t.Errorf("%v left %v", want, left)
		}
	}
}

func TestDrawIsUniformAndNested(t *testing.T) {
	pick := func(size int) []int64 {
		d := Draw[int64]{Size: size, Seed: 7}
		for i := range int64(100_000) {
			d.Offer(i<<22, func() int64 { return i })
		}
		return d.Picked()
	}
	few, many := pick(100), pick(10_000)
	if !slices.Equal(few, many[:100]) {
		t.Error("the smaller sample is not the start of the larger")
	}
	var tenths [10]int
	for _, i := range many {
		tenths[i/10_000]++
	}
	if slices.Min(tenths[:]) < 900 || slices.Max(tenths[:]) > 1100 {
		t.Errorf("picks by tenth of the IDs: %v, want about 1,000 each", tenths)
	}
}
