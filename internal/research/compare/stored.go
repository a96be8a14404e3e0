package compare

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// ErrPending says that a study has been asked for, and is not done yet.
var ErrPending = fault.Busy.Errorf("the comparison is still being computed; ask again shortly")

// A PartFinder returns, for each of from, a study's first part whose name, byte
// by byte, is not before it. The parts come in order, and each once. For a study
// that is not done it returns ErrPending.
type PartFinder func(ctx context.Context, plan Plan, from ...string) ([]Part, error)

// Stored gives the results of this package's functions, and of Folder's
// methods, from the parts of finished studies. It opens no artifact.
type Stored struct {
	Source    release.Source
	FindParts PartFinder
}

func (s Stored) parts(ctx context.Context, study Study, from ...string) ([]Part, error) {
	plan, err := study.Plan(s.Source)
	if err != nil {
		return nil, err
	}
	return s.FindParts(ctx, plan, from...)
}

func (s Stored) part(ctx context.Context, study Study, name string) (Part, error) {
	parts, err := s.parts(ctx, study, name)
	if err != nil {
		return Part{}, err
	}
	if len(parts) == 0 || parts[0].Name != name {
		return Part{}, fault.Internal.Errorf("the %s comparison has no part %q", study.Method, name)
	}
	return parts[0], nil
}

func (s Stored) load(ctx context.Context, study Study, name string, value any) error {
	part, err := s.part(ctx, study, name)
	if err != nil {
		return err
	}
	return new(partReader).read(part, value)
}

// Ready returns nil once a study is done, and loads none of it.
func (s Stored) Ready(ctx context.Context, study Study) error {
	_, err := s.parts(ctx, study)
	return err
}

// lookUp returns what a study holds for those of the tokens that it has. It asks for their parts all at once.
func lookUp[T any](ctx context.Context, s Stored, study Study, tokens ...string) (map[string]T, error) {
	wanted := map[string]bool{}
	var from []string
	for _, token := range tokens {
		wanted[token] = true
		from = append(from, tokenRunPart+token)
	}
	parts, err := s.parts(ctx, study, from...)
	if err != nil {
		return nil, err
	}
	found := map[string]T{}
	var reader partReader
	for _, part := range parts {
		if !strings.HasPrefix(part.Name, tokenRunPart) {
			break // past the study's last token
		}
		var run tokenRun[T]
		if err := reader.read(part, &run); err != nil {
			return nil, err
		}
		for i, token := range run.Tokens {
			if wanted[token] {
				found[token] = run.Values[i]
			}
		}
	}
	return found, nil
}

// LexicalMatrix compares the regions by the number of documents that hold each token.
func (s Stored) LexicalMatrix(ctx context.Context) (*Matrix, error) {
	if _, err := vocabularies(s.Source, 2); err != nil {
		return nil, err
	}
	return s.matrix(ctx, Study{Method: Lexical})
}

// SemanticMatrix compares the regions by which words their models put next to
// which. Here and below, dim 0 is the default dimension.
func (s Stored) SemanticMatrix(ctx context.Context, dim int) (*Matrix, error) {
	if _, err := comparableModels(s.Source, dim); err != nil {
		return nil, err
	}
	return s.matrix(ctx, Study{Method: Semantic, Dim: dim})
}

func (s Stored) matrix(ctx context.Context, study Study) (*Matrix, error) {
	var stored storedMatrix
	if err := s.load(ctx, study, matrixPart, &stored); err != nil {
		return nil, err
	}
	if stored.Refusal != "" {
		return nil, fault.Invalid.Errorf("%s", stored.Refusal)
	}
	return stored.Matrix.in(s.Source), nil
}

// ParticularWords returns up to maxParticular of a region's words, the most particular first.
func (s Stored) ParticularWords(ctx context.Context, region string) (*Particular, error) {
	artifacts, own, err := vocabularyOf(s.Source, region)
	if err != nil {
		return nil, err
	}
	p := &Particular{Words: []ParticularWord{}, NotCompared: notCompared(s.Source.Collection(), codesOf(artifacts))}
	return p, s.load(ctx, Study{Method: Lexical}, particularPart+own.Region, p)
}

// CloudOf returns the projection of a region's model. The region may be ALL.
func (s Stored) CloudOf(ctx context.Context, region string, dim int) (*Cloud, error) {
	gzipped, err := s.GzippedCloudOf(ctx, region, dim)
	if err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(bytes.NewReader(gzipped))
	if err != nil {
		return nil, err
	}
	cloud := new(Cloud)
	return cloud, json.NewDecoder(text).Decode(cloud)
}

// GzippedCloudOf returns a Cloud as gzipped JSON, at no cost but that of loading it.
func (s Stored) GzippedCloudOf(ctx context.Context, region string, dim int) ([]byte, error) {
	part, err := s.part(ctx, Study{Clouds, dim, region}, cloudPart)
	return part.Body, err
}

// Locate weighs a text against the regions' vocabularies.
func (s Stored) Locate(ctx context.Context, text Text) (*Location, error) {
	if _, err := vocabularies(s.Source, 2); err != nil {
		return nil, err
	}
	t, err := s.tally(ctx, slices.Collect(maps.Keys(text)))
	if err != nil {
		return nil, err
	}
	return t.locate(s.Source, text), nil
}

// tally is empty if the source has no vocabulary.
func (s Stored) tally(ctx context.Context, tokens []string) (t tally, err error) {
	if artifacts, _ := vocabularies(s.Source, 0); len(artifacts) == 0 {
		return t, nil
	}
	study := Study{Method: Lexical}
	if err := s.load(ctx, study, totalsPart, &t.regions); err != nil {
		return t, err
	}
	t.occurrences, err = lookUp[[]int64](ctx, s, study, tokens...)
	return t, err
}

// WordOf looks a word up in every vocabulary and model. Only a shared token has
// neighbours. If those alone cannot be had, the rates come with the error.
func (s Stored) WordOf(ctx context.Context, query string, dim int) (*Word, error) {
	t, err := s.tally(ctx, SpellingsOf(query).Tokens)
	if err != nil {
		return nil, err
	}
	return t.word(s.Source, query, dim, func(m *models, token string) ([][]Neighbour, error) {
		found, err := lookUp[[][]storedNeighbour](ctx, s, Study{Method: Semantic, Dim: m.dim}, token)
		lists := make([][]Neighbour, len(found[token]))
		for i, stored := range found[token] {
			for _, n := range stored {
				lists[i] = append(lists[i], Neighbour{n.Token, float64(n.Distance) / distanceSteps})
			}
		}
		return lists, err
	})
}

// RatesOf looks a word up in the vocabularies alone, so it never waits for the models.
func (s Stored) RatesOf(ctx context.Context, query string) (*Word, error) {
	t, err := s.tally(ctx, SpellingsOf(query).Tokens)
	if err != nil {
		return nil, err
	}
	if w := t.rates(s.Source.Collection(), query); w != nil {
		return w, nil
	}
	return nil, unknownWord(query)
}
