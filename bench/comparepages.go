package main

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/testbed"
)

func init() { suites["comparison-pages"] = comparisonPagesSuite }

// comparisonPagesSuite publishes the real vocabularies, and five regions'
// made-up vectors for the same 100,000 words. Once the daemon has compared
// them, it times each page with what the page loads. No request is made twice,
// so none is answered from the cache of pages.
func comparisonPagesSuite(b *bench) {
	const shared, requests = 100_000, 15
	dir, vocabularies := b.scratch(), testbed.ReferencePath("data/regional-spanish/voc")
	b.check(os.CopyFS(dir, os.DirFS(vocabularies)))
	tokens := b.commonestTokens(filepath.Join(vocabularies, "MX.tsv.gz"), shared)
	for seed, region := range []string{"CL", "MX", "PE", "UY", "VE"} {
		b.check(os.WriteFile(filepath.Join(dir, region+"-8d.vec"), randomVec(tokens, 8, uint64(seed)), 0o644))
	}
	daemon := b.daemon()
	b.time(daemon.acervo("publish", dir, "--release", "v1", "--allow-missing",
		"--waive", "fasttext/other-region:fasttext/*.vec=the vectors are made up"))
	b.time(daemon.acervo("word", "iglesia", "v1"), daemon.acervo("compare", "cloud", "v1", "--region", "MX"))

	const site, api = "/releases/regional-spanish/v1/compare", "/api/v1/collections/regional-spanish/releases/v1/compare"
	overview := []string{site + "?"}
	for _, method := range []string{"lexical", "semantic"} {
		for _, picture := range []string{"heatmap", "projection", "map"} {
			overview = append(overview, api+"/"+method+"?format=svg&picture="+picture)
		}
	}
	// spread gives so many different tokens, from all over the vocabulary.
	spread := func(count, request int) string {
		var text []string
		for i := range count {
			text = append(text, tokens[i*(shared/count)+request])
		}
		return url.QueryEscape(strings.Join(text, " "))
	}
	for _, page := range []struct {
		name  string
		paths func(request int) []string
	}{
		{"the overview and its six pictures", func(int) []string { return overview }},
		{"a word's page and its map", func(request int) []string {
			query := "/word?q=" + url.QueryEscape(tokens[2000+request])
			return []string{site + query, api + query + "&format=svg"}
		}},
		{"a region's words", func(int) []string { return []string{site + "/words?region=MX"} }},
		{"`locate` of 12 words", func(request int) []string { return []string{site + "/locate?q=" + spread(12, request)} }},
		{"`locate` of 1,000 different words", func(request int) []string { return []string{site + "/locate?q=" + spread(1000, request)} }},
		{"a cloud's page and its points", func(int) []string { return []string{site + "/cloud?region=MX", api + "/cloud?region=MX"} }},
	} {
		daemon.peak()
		var times []time.Duration
		for request := range requests {
			var took time.Duration
			for _, path := range page.paths(request) {
				took += b.timeCall(func() error { return discard(fmt.Sprint(daemon.URL, path, "&request=", request)) }).wall
			}
			times = append(times, took.Round(100*time.Microsecond))
		}
		slices.Sort(times)
		b.row(page.name+", with 100,000 shared words", fmt.Sprintf("median %s, least %s", times[requests/2], times[0]),
			"", "the daemon's peak: "+words.Bytes(daemon.peak()), "under 200 ms")
	}
}

// discard fetches a URL, which must answer 200.
func discard(address string) error {
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%.200s: %s", address, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func (b *bench) commonestTokens(name string, count int) (tokens []string) {
	file, err := os.Open(name)
	b.check(err)
	defer file.Close()
	var entries []vocabulary.Entry
	b.check(vocabulary.Counts(file, func(e vocabulary.Entry) {
		e.Token = strings.Clone(e.Token)
		entries = append(entries, e)
	}))
	slices.SortStableFunc(entries, func(x, y vocabulary.Entry) int { return cmp.Compare(y.Occurrences, x.Occurrences) })
	for _, e := range entries[:count] {
		tokens = append(tokens, e.Token)
	}
	return tokens
}

// randomVec returns a .vec file for the tokens.
func randomVec(tokens []string, dim int, seed uint64) []byte {
	rng := rand.New(rand.NewPCG(seed, 0))
	model := make([]fasttext.Word, len(tokens))
	for i, token := range tokens {
		model[i] = fasttext.Word{Text: token, Count: int64(len(tokens) - i + 5)}
		for range dim {
			model[i].Vector = append(model[i].Vector, float32(rng.NormFloat64()))
		}
	}
	_, vec := fasttext.Build(model)
	return vec
}
