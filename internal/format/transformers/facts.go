package transformers

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/format/tensor"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// The libraries that load a folder.
const (
	libraryTransformers = "transformers"
	libraryPEFT         = "peft"
	librarySentences    = "sentence-transformers"
)

// Facts are those of a folder. Each of its files has the ones that it gives.
type Facts struct {
	Library      string `json:"library,omitempty"`
	ModelType    string `json:"model_type,omitempty"`
	Architecture string `json:"architecture,omitempty"`
	BaseModel    string `json:"base_model,omitempty"` // of an adapter
	tensorFacts
	cardFacts
}

type (
	tensorFacts = tensor.Facts
	cardFacts   = card.Facts
)

func total(files release.Files) release.Facts {
	var all Facts
	counted := countedWeights(files)
	for _, file := range files {
		facts := release.FactsAs[Facts](file.Facts)
		// The other two libraries build on the config of transformers.
		if facts.Library != "" && (all.Library == "" || all.Library == libraryTransformers) {
			all.Library = facts.Library
		}
		all.ModelType = cmp.Or(all.ModelType, facts.ModelType)
		all.Architecture = cmp.Or(all.Architecture, facts.Architecture)
		all.BaseModel = cmp.Or(all.BaseModel, facts.BaseModel)
		if path.Base(file.Path) == cardName && file.Facts != nil {
			all.cardFacts = facts.cardFacts
		}
		if counted(file) {
			all.Parameters += facts.Parameters
			all.Tensors += facts.Tensors
		}
	}
	return release.NewFacts(all)
}

// countedWeights picks one save of the weights, so that a model that is there in two formats counts once.
func countedWeights(files release.Files) func(release.Artifact) bool {
	candidates := slices.DeleteFunc(slices.Clone(files), func(a release.Artifact) bool { return !isReadWeights(a.Path) })
	if len(candidates) == 0 {
		return func(release.Artifact) bool { return false }
	}
	// The nearest to the top with the plainest name is the one that transformers loads.
	first := slices.MinFunc(candidates, func(a, b release.Artifact) int {
		return cmp.Or(
			cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/")),
			cmp.Compare(len(unsharded(a.Path)), len(unsharded(b.Path))),
			cmp.Compare(len(a.Path), len(b.Path)))
	})
	return func(a release.Artifact) bool {
		return a.Path == first.Path || first.Path != unsharded(first.Path) && unsharded(a.Path) == unsharded(first.Path)
	}
}

func summarize(saved release.Facts) []string {
	var phrases []string
	facts := release.FactsAs[Facts](saved)
	if facts.Architecture != "" {
		phrases = append(phrases, words.Line(facts.Architecture))
	}
	return slices.Concat(phrases, check.Counted(facts.Parameters, "parameter"), card.Format.Summary(saved))
}

func describe(a release.Artifact, _ []release.Artifact) check.Description {
	facts := release.FactsAs[Facts](a.Facts)
	var rows check.Rows
	rows.Add("library", facts.Library)
	rows.Add("architecture", facts.Architecture)
	rows.Add("base model", facts.BaseModel)
	return check.Description{Model: append(rows, facts.Rows()...)}
}

// gate compares two folders' sizes, and the metrics of their cards.
func gate(ctx context.Context, limits collection.Gate, old, replacement *check.Cell) error {
	before, err := totalOf(ctx, old)
	if err != nil {
		return err
	}
	after, err := totalOf(ctx, replacement)
	if err != nil {
		return err
	}
	tensor.CompareParameters(&replacement.Report, release.FactsAs[tensor.Facts](before), release.FactsAs[tensor.Facts](after))
	card.CompareMetrics(&replacement.Report, limits, before, after)
	return nil
}

func totalOf(ctx context.Context, cell *check.Cell) (release.Facts, error) {
	files := make(release.Files, len(cell.Files))
	for i, it := range cell.Files {
		inspection, err := it.Inspection(ctx)
		if err != nil {
			return nil, err
		}
		files[i] = it.Artifact
		files[i].Facts = inspection.Facts
	}
	return total(files), nil
}
