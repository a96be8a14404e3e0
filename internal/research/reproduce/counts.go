package reproduce

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/research/fit"
)

// counts is what one pass over a vocabulary, or a model's dictionary, gives.
type counts struct {
	fit.Profile
	model     bool
	documents int64 // that it says it was built from

	// Of a model.
	tokens   int64 // rare ones included
	minCount int64
}

// readCounts passes each of a file's tokens to visit, and keeps the counts of
// those that are wanted. A model's entries have no Weight, and
// their Documents are only their Occurrences.
func readCounts(ctx context.Context, source release.Source, a release.Artifact, wanted func(string) bool, visit func(vocabulary.Entry)) (counts, error) {
	c := counts{Profile: fit.Profile{Region: a.Region}, model: isModel(source, a)}
	add := func(e vocabulary.Entry) {
		c.Add(e, wanted(e.Token))
		visit(e)
	}
	err := release.Read(ctx, source, a, func(file release.File) (err error) {
		if c.model {
			err = c.readDictionary(file, a.Size, add)
		} else {
			err = c.readVocabulary(file, add)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	return c, err
}

func isModel(source release.Source, a release.Artifact) bool {
	return source.Collection().FormatOf(a.Cell) == fasttext.BinName
}

// readVocabulary goes on past a wrong weight, which is evidence and no fault of syntax.
func (c *counts) readVocabulary(file io.Reader, add func(vocabulary.Entry)) error {
	var weights vocabulary.Fit
	r, err := vocabulary.NewReader(table.NewReader(file))
	for err == nil {
		var e vocabulary.Entry
		if e, err = r.Read(); err == nil {
			weights.Add(e)
			add(e)
		}
	}
	c.documents = weights.Documents()
	return err
}

func (c *counts) readDictionary(file io.Reader, size int64, add func(vocabulary.Entry)) error {
	r, err := fasttext.NewBinReader(file, size)
	if err != nil {
		return err
	}
	for err == nil {
		var e fasttext.Entry
		e, err = r.Next()
		switch {
		case err != nil || e.Label:
		case string(e.Word) == fasttext.EndOfLine:
			c.documents = e.Count
		default:
			// With Documents set, the total of tokens is estimated as for a vocabulary, so the two compare fairly.
			add(vocabulary.Entry{Token: string(e.Word), Occurrences: e.Count, Documents: e.Count})
		}
	}
	c.tokens, c.minCount = r.Tokens-c.documents, int64(r.MinCount)
	return err
}

// rivals are the other regions' counts. They are read only if some verdict
// needs them, and then once for vocabularies and once for models.
type rivals struct {
	vocabularies, models func() ([]fit.Profile, error)
}

func rivalsIn(ctx context.Context, source release.Source, regions []*region) rivals {
	wanted := sync.OnceValue(func() map[string]bool {
		words := map[string]bool{}
		for _, r := range regions {
			for _, w := range r.drawn {
				for word := range token.In(w.line) {
					if !words[string(word)] {
						words[string(word)] = true
					}
				}
			}
		}
		return words
	})
	// A vocabulary is compared with vocabularies and a model with models. A region
	// that has no file of the same format is represented by one of the other.
	load := func(best, otherwise collection.Format) func() ([]fit.Profile, error) {
		return sync.OnceValues(func() ([]fit.Profile, error) {
			var files []release.Artifact
			for _, r := range source.Collection().Regions {
				if own := slices.Concat(filesOf(source, r.Code, best), filesOf(source, r.Code, otherwise)); len(own) > 0 && r.Code != collection.All {
					files = append(files, own[0])
				}
			}
			words, profiles := wanted(), make([]fit.Profile, len(files))
			return profiles, inParallel(ctx, files, func(ctx context.Context, a release.Artifact) error {
				c, err := readCounts(ctx, source, a, func(word string) bool { return words[word] }, func(vocabulary.Entry) {})
				profiles[slices.IndexFunc(files, func(other release.Artifact) bool { return other.Path == a.Path })] = c.Profile
				return err
			})
		})
	}
	return rivals{load(vocabulary.Name, fasttext.BinName), load(fasttext.BinName, vocabulary.Name)}
}

// of returns the rivals of a file's counts.
func (v rivals) of(c counts) ([]fit.Profile, error) {
	load := v.vocabularies
	if c.model {
		load = v.models
	}
	profiles, err := load()
	return slices.DeleteFunc(slices.Clone(profiles), func(p fit.Profile) bool { return p.Region == c.Region }), err
}
