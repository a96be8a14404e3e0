package fasttext

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleVecWords   = check.ErrorRule("vec/other-words", "A .vec does not have the words, or the dimension, of its .bin.", exportAgain)
	ruleVecVectors = check.ErrorRule("vec/other-vectors", "A .vec has its .bin's words but not its vectors, as when they are from two trainings.", exportAgain)
	ruleVecOutput  = check.ErrorRule("vec/output-matrix", "A .vec holds its .bin's output matrix, which serves only in training, in place of its word vectors.", exportAgain)
	ruleVecOrder   = check.WarningRule("vec/other-order", "A .vec has its .bin's words in another order, so its first rows are not the most frequent words.", exportAgain)
	ruleModelWords = check.ErrorRule("fasttext/other-words", "A region's models of several dimensions do not have the same words, so they are not from one corpus.",
		"check the file's name, or train every dimension on the same corpus and release them together")
)

// An embeddingItem is a .bin or .vec with its sketch.
type embeddingItem struct {
	*check.Item
	*embeddingSketch
}

// sketched leaves out the items that were too broken to have a sketch.
func sketched(ctx context.Context, items ...*check.Item) (models []embeddingItem, err error) {
	for _, it := range items {
		sketch, err := check.SketchOf[embeddingSketch](ctx, it)
		if err != nil {
			return nil, err
		}
		if sketch != nil {
			models = append(models, embeddingItem{it, sketch})
		}
	}
	return models, nil
}

// embeddingsAgree holds each region's .bin files, .vec files and vocabulary against each other.
func embeddingsAgree(ctx context.Context, s *check.Set) error {
	shared := collection.Region{} // the cells that have no region
	for _, region := range append(slices.Clip(s.Collection.Regions), shared) {
		bins := s.In(region.Code, BinName)
		items := slices.Clone(bins) // and each .vec that has no .bin
		for _, vec := range s.In(region.Code, VecName) {
			if bin := binOf(vec, bins); bin == nil {
				items = append(items, vec)
			} else if err := compareVecWithBin(ctx, vec, bin); err != nil {
				return err
			}
		}
		vocabularies := s.In(region.Code, vocabulary.Name)
		if len(items) == 0 || !check.AnyFresh(slices.Concat(items, vocabularies)...) {
			continue
		}
		models, err := sketched(ctx, representatives(items)...)
		if err != nil {
			return err
		}
		dimensionsShareWords(models)
		if err := modelsFitVocabulary(ctx, s, models, vocabularies); err != nil {
			return err
		}
	}
	return nil
}

// binOf finds a .vec's .bin: the only one of its variant, or the one of the same name.
func binOf(vec *check.Item, bins []*check.Item) *check.Item {
	stem := func(it *check.Item) string { return strings.TrimSuffix(path.Base(it.Path), path.Ext(it.Path)) }
	bins = slices.DeleteFunc(slices.Clone(bins), func(bin *check.Item) bool { return bin.Variant != vec.Variant })
	for _, bin := range bins {
		if len(bins) == 1 || stem(bin) == stem(vec) {
			return bin
		}
	}
	return nil
}

// representatives returns one released model, then the fresh ones. The released
// models were checked against each other, so the smallest can stand for them all.
func representatives(items []*check.Item) []*check.Item {
	fresh := slices.DeleteFunc(slices.Clone(items), func(it *check.Item) bool { return !it.Fresh })
	kept := slices.DeleteFunc(items, func(it *check.Item) bool { return it.Fresh })
	if len(kept) == 0 {
		return fresh
	}
	return slices.Insert(fresh, 0, slices.MinFunc(kept, func(a, b *check.Item) int { return cmp.Compare(a.Size, b.Size) }))
}

func compareVecWithBin(ctx context.Context, vecItem, binItem *check.Item) error {
	if !check.AnyFresh(vecItem, binItem) {
		return nil
	}
	pair, err := sketched(ctx, vecItem, binItem)
	if len(pair) < 2 {
		return err
	}
	vec, bin := pair[0], pair[1]
	blamed := check.FirstFresh(vecItem, binItem)
	compared, wrong := mismatches(vec.Probes, bin.Probes, bin.Dim)
	comparedOutput, wrongOutput := mismatches(vec.Probes, bin.Output, bin.Dim)
	differing := groupsThatDiffer(vec.embeddingSketch, bin.embeddingSketch)
	switch {
	case vec.Dim != bin.Dim:
		blamed.Add(ruleVecWords, 0, "%s has %d dimensions, and %s has %d", vec.Path, vec.Dim, bin.Path, bin.Dim)
	case vec.All.Sum != bin.All.Sum:
		blamed.Add(ruleVecWords, 0, "%s", otherWords(vec, bin))
	case len(wrong) > 0 && 2*len(wrongOutput) < comparedOutput:
		blamed.Add(ruleVecOutput, 0, "%s is a dump of the output matrix of %s, and does not hold its word vectors", vec.Path, bin.Path)
	case len(wrong) > 0:
		example := bounded.FirstWord(bin.Top, " (such as %.40q)", func(hash uint64) bool { return wrong[hash] })
		blamed.Add(ruleVecVectors, 0, "of %s words compared, %s%s do not have in %s the vector that they have in %s",
			humanize.Comma(int64(compared)), humanize.Comma(int64(len(wrong))), example, vec.Path, bin.Path)
	case differing > 0:
		blamed.Add(ruleVecVectors, 0, "%s or more of the rarer words do not have in %s the vector that they have in %s",
			humanize.Comma(int64(differing)), vec.Path, bin.Path)
	case vec.All.Sequence != bin.All.Sequence:
		blamed.Add(ruleVecOrder, 0, "%s has the words of %s in another order", vec.Path, bin.Path)
	}
	return nil
}

// mismatches counts the words that both lists probe, and gives those on which they disagree.
func mismatches(got, want []probe, dim int) (compared int, wrong map[uint64]bool) {
	wrong = map[uint64]bool{}
	wanted := make(map[uint64]probe, len(want))
	for _, p := range want {
		wanted[p.Word] = p
	}
	for _, p := range got {
		if w, ok := wanted[p.Word]; ok {
			compared++
			if !w.agrees(p, dim) {
				wrong[p.Word] = true
			}
		}
	}
	return compared, wrong
}

func otherWords(a, b embeddingItem) string {
	return fmt.Sprintf("the %s words of %s are not the %s of %s%s", humanize.Comma(a.Count), a.Path, humanize.Comma(b.Count), b.Path,
		cmp.Or(bounded.FirstWord(b.Top, " (it lacks %.40q)", a.Words.Lacks), bounded.FirstWord(a.Top, " (it adds %.40q)", b.Words.Lacks)))
}

// dimensionsShareWords reports the models whose words differ from those of a
// released model or, if all are fresh, from those that most of them have.
func dimensionsShareWords(models []embeddingItem) {
	models = slices.DeleteFunc(slices.Clone(models), func(m embeddingItem) bool {
		_, err := strconv.Atoi(m.Variant)
		return err != nil
	})
	if len(models) == 0 {
		return
	}
	votes := map[uint64]int{}
	for _, m := range models {
		votes[m.All.Sum]++
	}
	standard := models[0]
	if standard.Fresh {
		standard = slices.MaxFunc(models, func(a, b embeddingItem) int { return cmp.Compare(votes[a.All.Sum], votes[b.All.Sum]) })
	}
	for _, m := range models {
		if m.All.Sum != standard.All.Sum {
			m.Add(ruleModelWords, 0, "%s", otherWords(m, standard))
		}
	}
}
