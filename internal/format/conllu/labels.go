package conllu

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

// The universal tags and relations, sorted.
var (
	tags      = strings.Fields("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X")
	relations = strings.Fields(`acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
		dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum root vocative xcomp`)
)

func isOneOf(sorted []string, label string) bool {
	_, found := slices.BinarySearch(sorted, label)
	return found
}

func (v *validator) checkWord(r *row) {
	if !isOneOf(tags, r.cells[upos]) {
		v.flag(BadLabel, r.line, "the UPOS %.20q is not a universal tag", r.cells[upos])
	}
	relation, subtype, hasSubtype := strings.Cut(r.cells[deprel], ":")
	switch {
	case r.cells[head] == none:
	case !isOneOf(relations, relation), hasSubtype && (subtype == "" || strings.Trim(subtype, "abcdefghijklmnopqrstuvwxyz") != ""):
		v.flag(BadLabel, r.line, "the DEPREL %.20q is not a universal relation", r.cells[deprel])
	case (relation == "root") != (r.cells[head] == "0"):
		v.flag(BadLabel, r.line, "the word with HEAD 0, and no other, must have the DEPREL root")
	}
	v.checkFeats(r)
	v.checkMisc(r)
}

func (v *validator) checkRange(r *row) {
	for i := lemma; i < misc; i++ {
		if r.cells[i] != none && (i != feats || r.cells[i] != "Typo=Yes") {
			v.flag(BadLabel, r.line, "a range must have _ as its %s", columnNames[i])
		}
	}
	if strings.Contains(r.cells[form], " ") {
		v.flag(BadLabel, r.line, "a range's FORM holds a space")
	}
	v.checkMisc(r)
}

func (v *validator) checkEmptyNode(r *row) {
	if r.cells[head] != none || r.cells[deprel] != none || !r.spaceAfter() || r.cells[upos] != none && !isOneOf(tags, r.cells[upos]) {
		v.flag(BadLabel, r.line, "an empty node must have _ as its HEAD and DEPREL, a universal tag or _ as its UPOS, and no SpaceAfter")
	}
	v.checkFeats(r)
}

var feature = lazy.Regexp(`^[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*(,[A-Z0-9][A-Za-z0-9]*)*$`)

func (v *validator) checkFeats(r *row) {
	text := r.cells[feats]
	if text == none || v.goodFeats[text] {
		return
	}
	items, names := strings.Split(text, "|"), map[string]bool{}
	for _, item := range items {
		name, values, _ := strings.Cut(item, "=")
		if !feature().MatchString(item) || names[name] || !rising(strings.Split(values, ",")) {
			v.flag(BadLabel, r.line, "the feature %.40q is repeated, or is not Name=Value with its values sorted", item)
			return
		}
		names[name] = true
	}
	if !rising(items) {
		v.flag(BadLabel, r.line, "the features are not sorted")
	} else if len(v.goodFeats) < 1<<14 && len(text) < 256 {
		// A treebank has few distinct bundles of features.
		v.goodFeats[strings.Clone(text)] = true
	}
}

// rising reports whether items are distinct and sorted, in any letter case.
func rising(items []string) bool {
	for i := 1; i < len(items); i++ {
		if strings.ToLower(items[i-1]) >= strings.ToLower(items[i]) {
			return false
		}
	}
	return true
}

func (v *validator) checkMisc(r *row) {
	for item := range strings.SplitSeq(r.cells[misc], "|") {
		if item == "" || item != strings.TrimSpace(item) || strings.HasPrefix(item, "SpaceAfter=") && item != "SpaceAfter=No" {
			v.flag(BadLabel, r.line, "MISC has an empty or padded item, or a SpaceAfter other than No")
		}
	}
}

// checkGraph checks the enhanced dependencies, which are a graph over words and empty nodes.
func (v *validator) checkGraph() {
	used := slices.ContainsFunc(v.rows, func(r row) bool { return r.cells[deps] != none })
	if v.enhanced == nil {
		v.enhanced = new(used)
	}
	if used != *v.enhanced {
		v.flag(BadGraph, v.rows[0].line, "some sentences have DEPS and others do not")
	}
	if !used {
		return
	}
	nodes := slices.DeleteFunc(slices.Clone(v.rows), func(r row) bool { return strings.Contains(r.cells[id], "-") })
	places := map[string]int{"0": 0}
	for i, r := range nodes {
		places[r.cells[id]] = i + 1
	}
	dependents := make([][]int, len(nodes)+1)
	for i, r := range nodes {
		lastPlace, lastRelation := -1, ""
		for item := range strings.SplitSeq(r.cells[deps], "|") {
			governor, relation, _ := strings.Cut(item, ":")
			place, known := places[governor]
			if !known || place == i+1 || relation == "" || cmp.Or(place-lastPlace, strings.Compare(relation, lastRelation)) <= 0 {
				v.flag(BadGraph, r.line, "in DEPS, %.40q is out of order, or is not another node's ID and a relation", item)
				return
			}
			dependents[place], lastPlace, lastRelation = append(dependents[place], i+1), place, relation
		}
	}
	reached := make([]bool, len(dependents))
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]], queue = true, append(queue, dependents[queue[0]]...)
		}
	}
	if i := slices.Index(reached, false); i >= 0 {
		v.flag(BadGraph, nodes[i-1].line, "DEPS does not connect this node to 0")
	}
}
