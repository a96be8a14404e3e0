package compare

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"strings"
	"sync"
	"testing"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed"
)

// A locator holds the published vocabularies, read once for many texts.
type locator struct {
	source release.Source
	tally  tally
}

var (
	publishedOnce sync.Once
	published     locator
)

func publishedLocator(t *testing.T) locator {
	source := scan(testbed.Reference(t, "data/regional-spanish/voc"))
	publishedOnce.Do(func() {
		published = locator{source, must(wholeLexicon(t.Context(), source, 2, reading{rates: true})).tally()}
	})
	return published
}

func (l locator) locate(text string) *Location {
	return l.tally.locate(l.source, must(ReadText(strings.NewReader(text))))
}

func answerOf(l *Location) string {
	switch {
	case l.Answer != nil:
		return *l.Answer
	case l.Foreign:
		return "foreign"
	}
	return "none"
}

func linesOf(name string) []string {
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile(name)))), "\n")
}

// answers counts what is said of texts of so many lines each.
func (l locator) answers(lines []string, together int) (placed, foreign, texts int) {
	for text := range slices.Chunk(lines, together) {
		location := l.locate(strings.Join(text, "\n"))
		texts++
		if location.Answer != nil {
			placed++
		}
		if location.Foreign {
			foreign++
		}
	}
	return placed, foreign, texts
}

func TestPlainProseGetsNoRegion(t *testing.T) {
	l := publishedLocator(t)
	spanish := linesOf(testbed.Reference(t, "data/plain-text/es.txt"))
	german := linesOf(testbed.Reference(t, "data/plain-text/de.txt"))
	for _, together := range []int{1, 5, 10, 25, 250} {
		// The constants were chosen with the first half in view, and not the second.
		for half, lines := range [][]string{spanish[:250], spanish[250:]} {
			placed, foreign, texts := l.answers(lines, together)
			t.Logf("Spanish, half %d, by %d lines: of %d, %d placed and %d called foreign", half+1, together, texts, placed, foreign)
			if 100*placed > 3*texts || 100*foreign > 3*texts {
				t.Fail()
			}
		}
		placed, foreign, texts := l.answers(german, together)
		t.Logf("German, by %d lines: of %d, %d placed and %d called foreign", together, texts, placed, foreign)
		if placed > 0 || 100*foreign < 90*texts {
			t.Fail()
		}
	}
}

func TestSlangIsPlaced(t *testing.T) {
	l := publishedLocator(t)
	for _, name := range []string{"slang-seen.tsv", "slang.tsv"} {
		lines := linesOf("testdata/" + name)[1:]
		var right int
		for _, line := range lines {
			region, text, _ := strings.Cut(line, "\t")
			if location := l.locate(text); answerOf(location) == region && location.Model.Region == region {
				right++
			} else {
				t.Logf("%s, not %s: %s", answerOf(location), region, text)
			}
		}
		t.Logf("%s: %d of %d are placed", name, right, len(lines))
		if 10*right < 9*len(lines) {
			t.Fail()
		}
	}
}

func TestLocateClaimsNoMoreThanTheTextTells(t *testing.T) {
	l := publishedLocator(t)
	const meeting = "El alcalde y el concejo municipal se reunieron con los vecinos de la comunidad para hablar del agua potable. "
	for text, want := range map[string]string{
		"Hola, buenos días. ¿Cómo estás?": "none",
		"…":                               "none",
		"":                                "none",
		meeting:                           "none",
		strings.Repeat(meeting, 500):      "none",
		"Viajamos de Toronto a Montreal, y luego a Quebec y Ottawa":      "none",
		"The committee met on Tuesday to discuss the budget for schools": "foreign",
		"Eu não sei o que você está fazendo aqui hoje, mas tudo bem":     "foreign",
		"Je ne sais pas ce que tu fais ici aujourd'hui, mais c'est bien": "foreign",
		"I would like to know what the weather is going to be tomorrow":  "foreign",
		"chido chamaco güey neta chamba":                                 "MX",
		"Qué Fome La Pega, Cachai":                                       "CL",
		"QUÉ FOME LA PEGA, CACHAI":                                       "CL",
	} {
		location := l.locate(text)
		if got := answerOf(location); got != want {
			t.Errorf("%.60q: got %s, want %s", text, got, want)
		}
		if location.Answer == nil && location.Model.Region != "ALL" {
			t.Errorf("%.60q: the model is %s", text, location.Model.Path)
		}
		if !slices.Contains(location.NotCompared, "ES") || slices.Contains(location.NotCompared, "MX") {
			t.Errorf("not compared: %v", location.NotCompared)
		}
	}

	// Spain has no vocabulary here, but its slang is still Spanish.
	for _, text := range []string{
		"Qué guay tío, mola mazo este curro, vamos a tomar unas cañas chaval",
		"Joder tronco, estoy flipando, menudo marrón me ha caído en el curro",
		"Vale tía, quedamos luego, que hoy curro y estoy hasta las narices, hostia",
	} {
		if l.locate(text).Foreign {
			t.Errorf("%q is called foreign", text)
		}
	}

	const slang = "Qué fome la pega, cachai. "
	once, often := l.locate(slang).Regions[0], l.locate(strings.Repeat(slang, 1000)).Regions[0]
	if often.Probability > once.Probability || !slices.Contains(once.Evidence, "cachai") {
		t.Errorf("once it gives %v, and a thousand times %v", once, often)
	}
}

// An urn draws tokens in proportion to their weights.
type urn struct {
	tokens []string
	sums   []float64
}

func (u *urn) add(token string, weight float64) {
	if weight == 0 {
		return
	}
	if len(u.sums) > 0 {
		weight += u.sums[len(u.sums)-1]
	}
	u.tokens = append(u.tokens, token)
	u.sums = append(u.sums, weight)
}

func (u *urn) draw(rng *rand.Rand) string {
	return u.tokens[sort.SearchFloat64s(u.sums, rng.Float64()*u.sums[len(u.sums)-1])]
}

// TestLocateIsCalibrated makes four fifths of a text from a region's words, and
// a fifth from a topic: a few of the less common words of any region, repeated.
// One text in five is of no region, so that any answer for it is wrong.
func TestLocateIsCalibrated(t *testing.T) {
	l := publishedLocator(t)
	regions := l.tally.codes()
	speech, topics := make([]urn, len(regions)+1), make([]urn, len(regions))
	for _, token := range slices.Sorted(maps.Keys(l.tally.occurrences)) {
		if !isWord(token) {
			continue
		}
		usual := l.tally.usualRate(token)
		speech[len(regions)].add(token, usual)
		for i, count := range l.tally.occurrences[token] {
			speech[i].add(token, float64(count))
			if usual < 1e-4 {
				topics[i].add(token, float64(count))
			}
		}
	}

	bands := []struct {
		from, claimed float64
		right, all    int
	}{{from: 0.95}, {from: 0.85}, {from: 0.6}, {from: 0}}
	rng := rand.New(rand.NewPCG(11, 90))
	for range 4000 {
		speaker := min(len(regions), rng.IntN(len(regions)*5/4+1))
		length := []int{12, 25, 50, 100, 200, 500}[rng.IntN(6)]
		text := Text{}
		add := func(token string, count int) { text[token] = Use{Count: text[token].Count + int64(count)} }
		for range length * 4 / 5 {
			add(speech[speaker].draw(rng), 1)
		}
		topic, topicWords := &topics[rng.IntN(len(topics))], min(12, max(2, length/10))
		for range topicWords {
			add(topic.draw(rng), length/5/topicWords)
		}

		location := l.tally.locate(l.source, text)
		if location.Answer == nil {
			continue
		}
		for i := range bands {
			if band := &bands[i]; location.Regions[0].Probability >= band.from {
				band.all++
				band.claimed += location.Regions[0].Probability
				if slices.Index(regions, *location.Answer) == speaker {
					band.right++
				}
				break
			}
		}
	}
	for _, band := range bands {
		claimed, right := band.claimed/float64(band.all), float64(band.right)/float64(band.all)
		report := fmt.Sprintf("from %.2f: %d answers claim %.3f, and %.3f are right", band.from, band.all, claimed, right)
		t.Log(report)
		if band.all < 50 || right < claimed-0.05 || band.from == 0.85 && right > claimed+0.05 {
			t.Error(report)
		}
	}
}

func FuzzReadText(f *testing.F) {
	f.Add("¡Qué CHIDO, Ana! #eso 10:30 👍🏽\nOtra línea.")
	f.Fuzz(func(t *testing.T, typed string) {
		text, err := ReadText(strings.NewReader(typed))
		if err != nil {
			return
		}
		for _, word := range text.words() {
			if word.weight <= 0 || word.weight > 1 {
				t.Errorf("%q weighs %g", word.token, word.weight)
			}
		}
	})
}
