package card

import (
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

var (
	// variety matches the words that make another metric of a name, or a change in it.
	variety = lazy.Regexp(`(?i)^(macro|micro|weighted|balanced|norm|normalized|normalised|relative|rel|gain|reduction|improvement|` +
		`increase|decrease|drop|delta|diff|difference|std|stderr|threshold|mixed|half|double|relativa|mejora|reducción)$`)
	// neutral matches the words that may stand with a name and leave it the model's own result.
	neutral = lazy.Regexp(`(?i)^(the|an?|its|our|la|el|su|test|testing|eval|evaluation|final|overall|total|model|score|result|results|value|set|on|in|de|en|prueba)$`)
	// logColumn matches the heading under which a table counts the stages of a training.
	logColumn = lazy.Regexp(`(?i)^\s*(global[ _]|training[ _])?(epochs?|steps?|iterations?|checkpoints?|folds?|seeds?|[ée]pocas?|pasos?)\s*$`)
	// partColumn matches the heading under which a table splits a result up.
	partColumn = lazy.Regexp(`(?i)^\s*(class(es)?|labels?|entity|entities|tags?|category|clases?|etiquetas?|categoría)\s*$`)
)

// narrowedBy returns the metrics whose own description has all the words that qualify a name.
func narrowedBy(qualifiers []string, metrics []declared) []declared {
	return slices.DeleteFunc(slices.Clone(metrics), func(d declared) bool {
		own := word().FindAllString(strings.ToLower(d.Label()+" "+d.Type+" "+d.Name), -1)
		return slices.ContainsFunc(qualifiers, func(q string) bool { return !slices.Contains(own, strings.ToLower(q)) })
	})
}

// inLabel returns the metrics that a mention can mean in a label, such as a
// table's heading, where every other word says which metric it is.
func (m mention) inLabel(label string) []declared {
	others := word().FindAllString(label[:m.start]+" "+label[m.end:], -1)
	others = slices.DeleteFunc(others, func(w string) bool { return neutral().MatchString(w) || isSynonym(w) })
	return narrowedBy(others, m.declared)
}

// isSynonym reports whether a word is one of a metric's synonyms, as in "Word error rate (WER)".
func isSynonym(w string) bool {
	return slices.ContainsFunc(synonyms, func(names []string) bool { return slices.Contains(names, strings.ToLower(w)) })
}

var (
	// shortLabel matches the start of a line such as "Macro F1 (dev): 0.8".
	shortLabel  = lazy.Regexp(`^[^\s:=,]+(?: [^\s:=,]+){0,2} ?[:=]`)
	joinedStart = lazy.Regexp(`(?:[\pL\pN]+_)+$`)
	joinedEnd   = lazy.Regexp(`^(?:[_@][\pL\pN]+|-\d\b)+`)
	wordBefore  = lazy.Regexp(`(\pL+)[ -]$`)
	wordAfter   = lazy.Regexp(`^[ (-]+(\pL+)`)
)

// inSentence returns the metrics that a mention can mean in running text.
func (m mention) inSentence(text string) []declared {
	if label := shortLabel().FindString(text); len(label) > m.end {
		return m.inLabel(label)
	}
	before, after := text[max(0, m.start-reach):m.start], text[m.end:min(m.end+reach, len(text))]
	qualifiers := word().FindAllString(joinedStart().FindString(before)+joinedEnd().FindString(after), -1)
	for _, match := range [][]string{wordBefore().FindStringSubmatch(before), wordAfter().FindStringSubmatch(after)} {
		if match != nil && variety().MatchString(match[1]) {
			qualifiers = append(qualifiers, match[1])
		}
	}
	return narrowedBy(slices.DeleteFunc(qualifiers, neutral().MatchString), m.declared)
}
