package compare

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// ErrPending says that a study has been asked for, and is not done yet.
var ErrPending = fault.Busy.Errorf("the comparison is still being computed; ask again shortly")

// A Shelf keeps the parts of studies. It returns a study's first part whose
// name, byte by byte, is not before from, or else a part with no name.
// It returns ErrPending for a study that it does not have yet.
type Shelf func(ctx context.Context, plan Plan, from string) (Part, error)

// Stored answers from a shelf what the package's functions, and Folder, work
// out from a source. It opens no artifact.
type Stored struct {
	Source release.Source
	Shelf  Shelf
}

func (s Stored) load(ctx context.Context, study Study, name string, value any) error {
	plan, err := study.Plan(s.Source)
	if err != nil {
		return err
	}
	part, err := s.Shelf(ctx, plan, name)
	if err != nil {
		return err
	}
	if part.Name != name {
		return fault.Internal.Errorf("the %s comparison has no part %q", study.Method, name)
	}
	return part.decode(value)
}

// Ready returns nil once a study is done, and loads none of it.
func (s Stored) Ready(ctx context.Context, study Study) error {
	plan, err := study.Plan(s.Source)
	if err == nil {
		_, err = s.Shelf(ctx, plan, "\xff") // after every name
	}
	return err
}

// lookUp returns what a study holds for a token, or the zero value.
func lookUp[T any](ctx context.Context, shelf Shelf, plan Plan, token string) (value T, err error) {
	part, err := shelf(ctx, plan, tokenPages+token)
	if err != nil || !strings.HasPrefix(part.Name, tokenPages) {
		return value, err
	}
	var p page[T]
	if err := part.decode(&p); err != nil {
		return value, err
	}
	if i, ok := slices.BinarySearch(p.Tokens, token); ok {
		value = p.Values[i]
	}
	return value, nil
}

// LexicalMatrix is the function of that name.
func (s Stored) LexicalMatrix(ctx context.Context) (*Matrix, error) {
	if _, err := vocabularies(s.Source, 2); err != nil {
		return nil, err
	}
	return s.matrix(ctx, Study{Method: Lexical})
}

// SemanticMatrix is as for a Folder.
func (s Stored) SemanticMatrix(ctx context.Context, dim int) (*Matrix, error) {
	if _, err := comparableModels(s.Source, dim); err != nil {
		return nil, err
	}
	return s.matrix(ctx, Study{Method: Semantic, Dim: dim})
}

func (s Stored) matrix(ctx context.Context, study Study) (*Matrix, error) {
	var stored storedMatrix
	err := s.load(ctx, study, matrixPart, &stored)
	if stored.Refusal != "" {
		err = fault.Invalid.Errorf("%s", stored.Refusal)
	}
	return stored.Matrix, err
}

// ParticularWords is the function of that name, with maxParticular for a limit.
func (s Stored) ParticularWords(ctx context.Context, region string) (*Particular, error) {
	_, own, err := vocabularyOf(s.Source, region)
	if err != nil {
		return nil, err
	}
	p := &Particular{Words: []ParticularWord{}}
	return p, s.load(ctx, Study{Method: Lexical}, particularPart+own.Region, p)
}

// CloudOf is as for a Folder.
func (s Stored) CloudOf(ctx context.Context, region string, dim int) (*Cloud, error) {
	cloud := new(Cloud)
	return cloud, s.load(ctx, Study{Clouds, dim, region}, cloudPart, cloud)
}

// Locate is the function of that name. It costs a part for each distinct token.
func (s Stored) Locate(ctx context.Context, text Text) (*Location, error) {
	if _, err := vocabularies(s.Source, 2); err != nil {
		return nil, err
	}
	t, err := s.tally(ctx, slices.Collect(maps.Keys(text)))
	if err != nil {
		return nil, err
	}
	return t.locate(s.Source, text)
}

func (s Stored) tally(ctx context.Context, tokens []string) (tally, error) {
	t := tally{occurrences: map[string][]int64{}}
	plan, err := Study{Method: Lexical}.Plan(s.Source)
	if err != nil {
		return t, err
	}
	if err := s.load(ctx, plan.Study, totalsPart, &t.regions); err != nil {
		return t, err
	}
	for _, token := range tokens {
		occurrences, err := lookUp[[]int64](ctx, s.Shelf, plan, token)
		if err != nil {
			return t, err
		}
		if occurrences != nil {
			t.occurrences[token] = occurrences
		}
	}
	return t, nil
}

// WordOf is as for a Folder, except that only a shared token has
// neighbours. If those alone cannot be had, the rates come with the error.
func (s Stored) WordOf(ctx context.Context, query string, dim int) (*Word, error) {
	t, err := s.tally(ctx, spellings(query))
	if err != nil {
		return nil, err
	}
	w, err := t.word(query)
	if err != nil || dim == 0 && len(dimsOf(s.Source)) == 0 {
		return w, err
	}
	plan, err := Study{Method: Semantic, Dim: dim}.Plan(s.Source)
	if err != nil {
		return w, err
	}
	w.Dim = plan.Dim
	lists, err := lookUp[[][]storedNeighbour](ctx, s.Shelf, plan, w.Token)
	for i, list := range lists {
		if usage := w.usageIn(plan.Inputs[i].Region); usage != nil {
			for _, n := range list {
				usage.Neighbours = append(usage.Neighbours, Neighbour{n.Token, float64(n.Distance) / distanceSteps})
			}
		}
	}
	return w, err
}
