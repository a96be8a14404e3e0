package propose

import (
	"fmt"
	"slices"
	"strings"
)

const (
	train      = "train"
	validation = "validation"
	test       = "test"
)

// splitWords gives the Hub's name for each word that it takes for a split.
var splitWords = map[string]string{
	"train": train, "training": train,
	"validation": validation, "valid": validation, "val": validation, "dev": validation,
	"test": test, "testing": test, "eval": test, "evaluation": test,
}

func isSplit(w string) bool { return splitWords[strings.ToLower(w)] != "" }

// split returns the Hub's name for the series' split, or "" if its path gives none.
func (s *series) split() string {
	if i := slices.IndexFunc(s.words(), isSplit); i >= 0 {
		return splitWords[s.words()[i]]
	}
	return ""
}

// datasetKey is the same for the splits of one dataset, given the words that they share.
func (s *series) datasetKey(shared []string) string {
	_, ext := split(s.name)
	folders := slices.DeleteFunc(s.folders(), isSplit)
	return fmt.Sprint(s.format.Name, folders, ext, s.isShared(), shared)
}

// datasetKeys gives the series that are splits a key, which is the same for those of one dataset.
func datasetKeys(all []*series) map[*series]string {
	ownKey := func(s *series) string { return s.datasetKey(slices.DeleteFunc(s.words(), isSplit)) }
	hasSplit, hasTrain := map[string]bool{}, map[string]bool{}
	for _, s := range all {
		hasSplit[ownKey(s)] = hasSplit[ownKey(s)] || s.split() != ""
		hasTrain[ownKey(s)] = hasTrain[ownKey(s)] || s.split() == train
	}
	keys := map[*series]string{}
	for _, s := range all {
		key := ownKey(s)
		switch {
		case s.format.Habits.Folder != nil:
		case s.split() != "":
			// A held-out split may have words of its own, as test_matched has beside train.
			shorter := s.datasetKey(s.words()[:slices.IndexFunc(s.words(), isSplit)])
			if !hasTrain[key] && hasTrain[shorter] {
				key = shorter
			}
			keys[s] = key
		case hasSplit[key] && !hasTrain[key]: // train may go without saying
			keys[s] = key
		}
	}
	return keys
}

// sortSplits puts them in the order in which people list them.
func sortSplits(group []*series) {
	order := map[string]int{validation: 1, test: 2}
	slices.SortStableFunc(group, func(a, b *series) int { return order[a.split()] - order[b.split()] })
}
