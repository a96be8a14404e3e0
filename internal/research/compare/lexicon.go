package compare

import (
	"context"
	"sync"

	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/fit"
)

// vocabularies lists the vocabularies to compare, of which there must be least.
func vocabularies(source release.Source, least int) ([]release.Artifact, error) {
	artifacts := withoutAll(byRegion(source.Collection(), release.OfFormat(source, vocabulary.Name)))
	if len(artifacts) < least {
		return nil, tooFew("the vocabularies", least, len(artifacts))
	}
	return artifacts, nil
}

// A lexicon is the regions' vocabularies over one list of tokens.
type lexicon struct {
	mu      sync.Mutex // while it is read, guards tokens
	tokens  *numbering
	regions []counts
}

// counts is one region's part of a lexicon.
type counts struct {
	totals
	batches [][]count
}

func (c counts) rows(yield func(count) bool) {
	for _, batch := range c.batches {
		for _, row := range batch {
			if !yield(row) {
				return
			}
		}
	}
}

// totals describes a whole vocabulary, whichever of its rows were kept.
type totals struct {
	Region                 string
	Documents, Occurrences int64
	Unlisted               int64 // an estimate of the occurrences of tokens too rare to be listed

	// Half of the occurrences of words are of those with at least CommonRate, and an eighth of those below RareRate.
	CommonRate, RareRate float64
}

type count struct {
	token                  int32
	occurrences, documents int64
}

// A reading says what is wanted of the vocabularies.
type reading struct {
	keep      func(token string) bool // nil keeps every token
	documents bool                    // each region's number of them, which only sound weights give
	rates     bool                    // CommonRate and RareRate
}

func wholeLexicon(ctx context.Context, source release.Source, least int, want reading) (*lexicon, error) {
	artifacts, err := vocabularies(source, least)
	if err != nil {
		return nil, err
	}
	return readLexicon(ctx, source, artifacts, want)
}

func readLexicon(ctx context.Context, source release.Source, artifacts []release.Artifact, want reading) (*lexicon, error) {
	l := &lexicon{tokens: newNumbering(), regions: make([]counts, len(artifacts))}
	return l, inParallel(ctx, artifacts, func(ctx context.Context, i int) error {
		return release.Read(ctx, source, artifacts[i], func(file release.File) (err error) {
			l.regions[i], err = l.readRegion(file, artifacts[i].Region, want)
			return err
		})
	})
}

func (l *lexicon) readRegion(file release.File, code string, want reading) (region counts, err error) {
	region.Region = code
	var profile fit.Profile
	var words spectrum
	batch := make([]vocabulary.Entry, 0, 512)
	flush := func() {
		region.batches = append(region.batches, l.number(batch))
		batch = batch[:0]
	}
	add := func(e vocabulary.Entry) {
		profile.Add(e, false)
		region.Occurrences += e.Occurrences
		if want.rates && isWord(e.Token) {
			words.add(e.Occurrences)
		}
		if want.keep == nil || want.keep(e.Token) {
			batch = append(batch, e)
		}
		if len(batch) == cap(batch) {
			flush()
		}
	}
	if want.documents {
		region.Documents, err = vocabulary.Each(file, add)
	} else {
		err = vocabulary.Counts(file, add)
	}
	flush()
	region.Unlisted = profile.Total - region.Occurrences
	total := float64(max(1, region.Occurrences))
	region.CommonRate = words.countBelow(1.0/2) / total
	region.RareRate = words.countBelow(1.0/8) / total
	return region, err
}

// number turns entries into rows, and adds their new tokens to the lexicon.
func (l *lexicon) number(entries []vocabulary.Entry) []count {
	rows, hashes := make([]count, len(entries)), make([]uint32, len(entries))
	for i, e := range entries {
		hashes[i] = hashOf(e.Token)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tokens.readAhead(hashes)
	for i, e := range entries {
		rows[i] = count{l.tokens.number(e.Token, hashes[i]), e.Occurrences, e.Documents}
	}
	return rows
}

// A tally holds a few tokens' occurrences in each region.
type tally struct {
	regions     []totals
	occurrences map[string][]int64 // by token, then as regions; none for a token that no region lists
}

func (t tally) codes() []string {
	codes := make([]string, len(t.regions))
	for i, region := range t.regions {
		codes[i] = region.Region
	}
	return codes
}

// tallyOf reads the vocabularies for some tokens.
func tallyOf(ctx context.Context, source release.Source, artifacts []release.Artifact, tokens []string) (tally, error) {
	wanted := map[string]bool{}
	for _, token := range tokens {
		wanted[token] = true
	}
	l, err := readLexicon(ctx, source, artifacts, reading{rates: true, keep: func(token string) bool { return wanted[token] }})
	if err != nil {
		return tally{}, err
	}
	return l.tally(), nil
}

func (l *lexicon) tally() tally {
	t := tally{occurrences: map[string][]int64{}}
	for n := range l.tokens.len() {
		t.occurrences[l.tokens.at(n)] = make([]int64, len(l.regions))
	}
	for i, region := range l.regions {
		t.regions = append(t.regions, region.totals)
		for row := range region.rows {
			t.occurrences[l.tokens.at(row.token)][i] += row.occurrences
		}
	}
	return t
}

func perMillion(count, total int64) float64 { return 1e6 * float64(count) / float64(max(1, total)) }
