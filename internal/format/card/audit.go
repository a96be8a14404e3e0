package card

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

// synonyms are the names under which prose gives the common metrics. Knowing
// those that a card does not declare keeps their figures from being taken for another's.
var synonyms = [][]string{
	{"accuracy", "acc", "exactitud", "exactitude", "acurácia"},
	{"precision", "precisión", "précision", "precisão"},
	{"recall", "exhaustividad", "rappel"},
	{"f1", "f1 score", "f score", "f measure"},
	{"perplexity", "ppl", "perplejidad", "perplexité"},
	{"loss", "pérdida"},
	{"wer", "word error rate"},
	{"cer", "character error rate"},
	{"auc"}, {"bleu"}, {"uas"},
}

// An audit holds a card's prose to the metrics of its front matter.
type audit struct {
	card    *Card
	byName  map[string][]declared
	longest int    // name, in words
	label   string // the last passage, if it was only a name
}

func newAudit(c *Card) *audit {
	a := &audit{card: c, byName: map[string][]declared{}}
	canonical := map[string]string{}
	for _, names := range synonyms {
		for _, name := range names {
			canonical[name], a.byName[names[0]] = names[0], nil
		}
	}
	for _, d := range c.declared {
		names := map[string]bool{}
		for _, name := range []string{d.Type, d.Name} {
			name = strings.ToLower(strings.Join(word().FindAllString(name, -1), " "))
			names[cmp.Or(canonical[name], name)] = true
			// The accuracy in the prose may be the front matter's top_5_accuracy.
			for part := range strings.FieldsSeq(name) {
				names[canonical[part]] = true
			}
		}
		for name := range names {
			a.byName[name] = append(a.byName[name], d)
		}
	}
	for name, first := range canonical {
		a.byName[name] = a.byName[first]
	}
	for name := range a.byName {
		a.longest = min(max(a.longest, 1+strings.Count(name, " ")), 6)
	}
	return a
}

var (
	word        = lazy.Regexp(`[\pL\pN]+`)
	sentenceEnd = lazy.Regexp(`[.!?;]\s|$`)
	// numeral takes in what is joined to a number, so that v1.2 and 300d are not read as one.
	numeral = lazy.Regexp(`[-−@]?[.]?[\pL\pN]+(?:[-_/.,][\pL\pN]+)*(?:\pZ?%)?`)
	// leadsIn is what stands between a name and its figure in "accuracy of 91".
	leadsIn = lazy.Regexp(`(?i)^[\s:=]*(?:(?:of|is|was|de|del|es)\s+)?$`)
	// leadsBack is what stands between them in "91% de exactitud".
	leadsBack = lazy.Regexp(`(?i)^\s*(?:(?:de|of|in|test|macro|micro)[\s-]+|d['’])?$`)
	// elsewhere marks a figure of something that the front matter need not hold.
	elsewhere = lazy.Regexp(`(?i)\b(?:baselines?|línea base|random|chance|majority|previous|earlier|anterior|human|top-?\d+|` +
		`dev|development|val|valid|validation|validación|training|train|entrenamiento|epoch|step|checkpoint|época|` +
		`original|teacher|base model|paper|state.of.the.art|sota|zero.shot|without|sin)\b`)
	// saysWhose matches the rest of a sentence that goes on as in "0.93 on the dev set".
	saysWhose = lazy.Regexp(`(?i)^\s*(?:\pL+\s+)?(?:on|for|in|en|para|sobre)\s[^\d,(]*$`)
	// notAResult and notAResultAfter mark a difference, a bound, a setting or a reference.
	notAResult = lazy.Regexp(`(?i)(?:[±+<>≤≥]|\+/|\b(?:by|than|from|over|above|below|under|least|between|within|en|` +
		`section|table|figure|version|python|keras|tensorflow|fasttext|(?:rate|dropout|threshold|gain|drop|improvement|reduction|increase|decrease|boost)(?: of)?))\s*$`)
	notAResultAfter = lazy.Regexp(`(?i)^\s*(?:points?|puntos?|pp|relative|absolute|improvement|gain|reduction|increase|decrease|boost|drop|higher|lower|better|worse|more|less|times|million|millones|[kMG]B)\b`)
	// changeVerb marks the figure in "it keeps 97% of the accuracy" and "it gains 2% accuracy".
	changeVerb = lazy.Regexp(`(?i)\b(?:retain|keep|preserv|recover|gain|los[et]|add|conserv|mantien|gan|pierd)\pL*\s+$`)
	partOf     = lazy.Regexp(`(?i)^\s*(?:of|del?)\b`)
)

// A mention is a metric's name in a text.
type mention struct {
	start, end int
	declared   []declared
}

func (a *audit) mentions(text string) (found []mention) {
	words := word().FindAllStringIndex(text, -1)
	for i := 0; i < len(words); i++ {
		name, length := "", 0
		var best []declared
		for n, at := range words[i:min(i+a.longest, len(words))] {
			name = strings.TrimSpace(name + " " + strings.ToLower(text[at[0]:at[1]]))
			// LAS is a parser's score, and las is Spanish for "the".
			if declared, ok := a.byName[name]; ok && (name != "las" || text[at[0]:at[1]] == "LAS") {
				best, length = declared, n+1
			}
		}
		if length > 0 {
			found = append(found, mention{words[i][0], words[i+length-1][1], best})
			i += length - 1
		}
	}
	return found
}

// A claim is a figure that the text gives for a metric.
type claim struct {
	readings []figure
	line     int
	context  string // the words that say whose figure it is
}

func (a *audit) prose(p passage) {
	if len(a.card.declared) == 0 {
		return
	}
	if strings.Contains(p.text, "|\n|") {
		return // a table that Markdown does not take for one, whose figures belong to no name near them
	}
	// A heading or label that is only a metric's name goes with the figure below it.
	if a.label != "" && strings.HasPrefix(p.text, numeral().FindString(p.text)) && readFigure(numeral().FindString(p.text)) != nil {
		p.text = a.label + " " + p.text
	}
	a.label = ""
	if _, isName := a.byName[strings.ToLower(strings.Trim(p.text, ": "))]; isName {
		a.label = p.text
	}
	start, line := 0, p.line
	for _, end := range sentenceEnd().FindAllStringIndex(p.text, -1) {
		sentence := passage{p.text[start:end[1]], line}
		a.sentence(sentence)
		start, line = end[1], sentence.lineAt(len(sentence.text))
	}
}

// reach is how far, in bytes, a figure may stand from its metric's name.
const reach = 120

// sentence gives each metric the figure just before its name, and those from there to the next name.
func (a *audit) sentence(p passage) {
	mentions := a.mentions(p.text)
	for i, m := range mentions {
		from, to := 0, len(p.text)
		if i > 0 {
			from = mentions[i-1].end
		}
		if i+1 < len(mentions) {
			to = mentions[i+1].start
		}
		var claims []claim
		for _, at := range numeral().FindAllStringIndex(p.text[from:to], -1) {
			start, end := from+at[0], from+at[1]
			text := p.text[start:end]
			whole := !strings.ContainsAny(text, ".,%") || thousands().MatchString(text)
			before := end <= m.start && !whole && leadsBack().MatchString(p.text[end:m.start])
			if !before && (start < m.end || start > m.end+reach) {
				continue
			}
			lead, rest := p.text[max(0, start-reach):start], p.text[end:min(end+reach, len(p.text))]
			adjacent := before || leadsIn().MatchString(p.text[m.end:start])
			// A whole number is more often a count than a result.
			if whole && (!adjacent || word().MatchString(rest)) || !adjacent && partOf().MatchString(rest) {
				continue
			}
			if before && changeVerb().MatchString(lead) {
				continue
			}
			if notAResult().MatchString(lead) || notAResultAfter().MatchString(rest) {
				continue
			}
			if readings := readFigure(text); readings != nil {
				if !saysWhose().MatchString(rest) {
					rest = ""
				}
				claims = append(claims, claim{readings, p.lineAt(start), lead + rest})
			}
		}
		a.judge(m.inSentence(p.text), claims)
	}
}

// table gives each metric the figures of the column or the row that it heads.
func (a *audit) table(rows [][]passage) {
	if len(a.card.declared) == 0 {
		return
	}
	isLog := slices.ContainsFunc(rows[0], func(head passage) bool { return logColumn().MatchString(head.text) })
	if isLog || partColumn().MatchString(rows[0][0].text) {
		return // no row need hold the model's result
	}
	for column, head := range rows[0] {
		var cells, labels []passage
		for _, row := range rows[1:] {
			cells, labels = append(cells, row[column]), append(labels, row[0])
		}
		a.series(head, cells, labels)
	}
	for _, row := range rows[1:] {
		if i := slices.IndexFunc(row, func(cell passage) bool { return a.mentions(cell.text) != nil }); i >= 0 {
			a.series(row[i], row[i+1:], rows[0][i+1:])
		}
	}
}

func (a *audit) series(head passage, cells, labels []passage) {
	mentions := a.mentions(head.text)
	if len(mentions) != 1 || strings.ContainsAny(head.text, "Δ±") {
		return
	}
	var claims []claim
	for i, cell := range cells {
		text := numeral().FindString(cell.text)
		if readings := readFigure(text); readings != nil && strings.HasPrefix(strings.TrimSpace(cell.text), text) {
			claims = append(claims, claim{readings, cell.line, head.text + " " + labels[i].text})
		}
	}
	a.judge(mentions[0].inLabel(head.text), claims)
}

// judge accepts figures if one is the model's own; the rest are then
// comparisons. Otherwise each must be a baseline's, or be said of something else.
func (a *audit) judge(metrics []declared, claims []claim) {
	own := slices.DeleteFunc(slices.Clone(metrics), func(d declared) bool { return d.Baseline != "" })
	if len(own) == 0 || slices.ContainsFunc(claims, func(c claim) bool { return c.agrees(own) }) {
		return
	}
	for _, c := range claims {
		if !c.agrees(metrics) && !c.isElsewhere(own[0]) {
			a.card.flag(Disagreement, c.line, "the text gives %s for %.80s, but the front matter gives %s on line %d",
				c.readings[0].text, cmp.Or(own[0].Name, own[0].Type), own[0].figure.text, own[0].line)
			return
		}
	}
}

func (c claim) agrees(metrics []declared) bool {
	return slices.ContainsFunc(metrics, func(d declared) bool { return slices.ContainsFunc(c.readings, d.figure.agrees) })
}

func (c claim) isElsewhere(d declared) bool {
	return slices.ContainsFunc(elsewhere().FindAllString(c.context, -1), func(mark string) bool {
		return !strings.Contains(strings.ToLower(d.Label()), strings.ToLower(mark))
	})
}
