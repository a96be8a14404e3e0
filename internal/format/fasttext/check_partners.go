package check

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleVecWords   = errorRule("vec/other-words", "A .vec does not have the words, or the dimension, of its .bin.", exportAgain)
	ruleVecVectors = errorRule("vec/other-vectors", "A .vec has its .bin's words but not its vectors, as when they are from two trainings.", exportAgain)
	ruleVecOutput  = errorRule("vec/output-matrix", "A .vec holds its .bin's output matrix, which serves only in training, in place of its word vectors.", exportAgain)
	ruleVecOrder   = warningRule("vec/other-order", "A .vec has its .bin's words in another order, so its first rows are not the most frequent words.", exportAgain)
	ruleModelWords = errorRule("fasttext/other-words", "A region's models of several dimensions do not have the same words, so they are not from one corpus.",
		"check the file's name, or train every dimension on the same corpus and release them together")
)

// An embeddingItem is a .bin or .vec with its sketch.
type embeddingItem struct {
	*item
	*embeddingSketch
}

// sketched leaves out the items that were too broken to have a sketch.
func sketched(ctx context.Context, items ...*item) (models []embeddingItem, err error) {
	for _, it := range items {
		sketch, err := sketchOf[embeddingSketch](ctx, it)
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
func embeddingsAgree(ctx context.Context, s *set) error {
	for _, region := range append(slices.Clip(s.collection.Regions), collection.Region{}) { // then the shared cells
		bins := s.in(region.Code, collection.FastTextBin)
		items := slices.Clone(bins) // with the .vec files that have no .bin to answer for them
		for _, vec := range s.in(region.Code, collection.FastTextVec) {
			if bin := binOf(vec, bins); bin == nil {
				items = append(items, vec)
			} else if err := vecIsItsBin(ctx, vec, bin); err != nil {
				return err
			}
		}
		vocabularies := s.in(region.Code, collection.Vocabulary)
		if len(items) == 0 || !anyFresh(slices.Concat(items, vocabularies)...) {
			continue
		}
		models, err := sketched(ctx, witnesses(items)...)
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
func binOf(vec *item, bins []*item) *item {
	stem := func(it *item) string { return strings.TrimSuffix(path.Base(it.Path), path.Ext(it.Path)) }
	bins = slices.DeleteFunc(slices.Clone(bins), func(bin *item) bool { return bin.Variant != vec.Variant })
	for _, bin := range bins {
		if len(bins) == 1 || stem(bin) == stem(vec) {
			return bin
		}
	}
	return nil
}

// witnesses keeps the fresh models, and puts before them the one that is
// cheapest to read of those that are not, which have been checked together.
func witnesses(items []*item) []*item {
	fresh := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return !it.fresh })
	kept := slices.DeleteFunc(items, func(it *item) bool { return it.fresh })
	if len(kept) == 0 {
		return fresh
	}
	return slices.Insert(fresh, 0, slices.MinFunc(kept, func(a, b *item) int { return cmp.Compare(a.Size, b.Size) }))
}

func vecIsItsBin(ctx context.Context, vecItem, binItem *item) error {
	if !anyFresh(vecItem, binItem) {
		return nil
	}
	pair, err := sketched(ctx, vecItem, binItem)
	if len(pair) < 2 {
		return err
	}
	vec, bin, blamed := pair[0], pair[1], firstFresh(vecItem, binItem)
	compared, wrong := mismatches(vec.Probes, bin.Probes, bin.Dim)
	comparedOutput, wrongOutput := mismatches(vec.Probes, bin.Output, bin.Dim)
	switch {
	case vec.Dim != bin.Dim:
		blamed.add(ruleVecWords, 0, "%s has %d dimensions, and %s has %d", vec.Path, vec.Dim, bin.Path, bin.Dim)
	case vec.All.Sum != bin.All.Sum:
		blamed.add(ruleVecWords, 0, "%s", otherWords(vec, bin))
	case len(wrong) > 0 && 2*len(wrongOutput) < comparedOutput:
		blamed.add(ruleVecOutput, 0, "%s is a dump of the output matrix of %s, and does not hold its word vectors", vec.Path, bin.Path)
	case len(wrong) > 0:
		example := firstWord(bin.Top, " (such as %.40q)", func(hash uint64) bool { return wrong[hash] })
		blamed.add(ruleVecVectors, 0, "of %s words compared, %s%s do not have in %s the vector that they have in %s",
			humanize.Comma(int64(compared)), humanize.Comma(int64(len(wrong))), example, vec.Path, bin.Path)
	case vec.All.Sequence != bin.All.Sequence:
		blamed.add(ruleVecOrder, 0, "%s has the words of %s in another order", vec.Path, bin.Path)
	}
	return nil
}

// mismatches counts the words that both lists probe, and gives those on which they disagree.
func mismatches(got, want []probe, dim int) (compared int, wrong map[uint64]bool) {
	wanted, wrong := make(map[uint64]probe, len(want)), map[uint64]bool{}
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

// firstWord formats the first word whose hash matches, and is empty if none does.
func firstWord(words []string, format string, matches func(hash uint64) bool) string {
	for _, word := range words {
		// JSON has put U+FFFD in place of bytes that were not UTF-8, and so changed the hash.
		if !strings.ContainsRune(word, '\uFFFD') && matches(xxhash.Sum64String(word)) {
			return fmt.Sprintf(format, word)
		}
	}
	return ""
}

func otherWords(a, b embeddingItem) string {
	return fmt.Sprintf("the %s words of %s are not the %s of %s%s", humanize.Comma(a.Count), a.Path, humanize.Comma(b.Count), b.Path,
		cmp.Or(firstWord(b.Top, " (it lacks %.40q)", a.Words.lacks), firstWord(a.Top, " (it adds %.40q)", b.Words.lacks)))
}

// dimensionsShareWords blames the models that differ from a released one, or else from most.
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
	if standard.fresh {
		standard = slices.MaxFunc(models, func(a, b embeddingItem) int { return cmp.Compare(votes[a.All.Sum], votes[b.All.Sum]) })
	}
	for _, m := range models {
		if m.All.Sum != standard.All.Sum {
			m.add(ruleModelWords, 0, "%s", otherWords(m, standard))
		}
	}
}
