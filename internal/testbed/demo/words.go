package demo

import (
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/format/token"
)

// topics hold the words that every region uses, the most frequent first. Words
// of one topic get near vectors.
var topics = []struct{ name, words string }{
	{"grammar", "de que la y el en no a me es lo un por los con para"},
	{"time", "hoy día mañana noche año semana ayer tarde"},
	{"people", "mamá gente familia hermano papá abuela"},
	{"feelings", "amor feliz gracias bueno triste bonito"},
	{"emojis", "😂 😍 😭 ❤ 🙏 😊"},
	{"work", "trabajo escuela clase examen oficina sueldo"},
	{"food", "comida café pan pollo arroz queso"},
	{"travel", "calle ciudad viaje tren playa avión"},
	{"sport", "partido gol equipo fútbol campeón estadio"},
	{"weather", "calor lluvia frío sol viento"},
	{"home", "casa cama música teléfono película"},
}

// concepts are the things that regions have their own words for. Each word is
// followed by those that prefer it; the first word is everyone else's.
var concepts = []struct {
	topic string
	words []string
}{
	{"travel", []string{"autobús", "camión MX US", "colectivo AR PY", "guagua CU DO PR GQ", "micro CL BO PE", "ómnibus UY", "buseta CO EC VE", "camioneta GT"}},
	{"travel", []string{"carro", "coche ES FR GB GQ", "auto AR UY CL PY BO"}},
	{"people", []string{"amigo", "güey MX US", "che AR UY PY", "weón CL", "parce CO", "pana VE EC PR", "mae CR NI", "asere CU", "tío ES FR GB", "maje HN SV", "causa PE"}},
	{"people", []string{"niño", "pibe AR", "gurí UY", "chamaco MX CU", "chaval ES GB", "patojo GT", "cipote SV HN", "chamo VE", "chavalo NI", "pelao PA CO"}},
	{"feelings", []string{"genial", "chido MX US", "copado AR UY", "bacán CL PE", "chévere VE CO EC PR", "guay ES FR GB", "tuanis CR NI", "chilero GT"}},
	{"work", []string{"empleo", "chamba MX PE EC HN SV", "laburo AR UY PY", "curro ES FR GB", "pega CL BO", "brete CR", "camello CO"}},
	{"work", []string{"dinero", "plata AR UY PY CL BO PE CO EC", "lana MX US", "pasta ES FR GB", "pisto GT HN SV", "chavos PR", "cuartos DO"}},
	{"food", []string{"cerveza", "chela MX PE CL", "birra AR UY CR VE", "caña ES GQ", "pola CO", "biela EC"}},
	{"food", []string{"aguacate", "palta AR UY CL PE BO"}},
	{"home", []string{"computadora", "ordenador ES FR GB GQ", "computador CO CL"}},
}

// A word is one that a region uses.
type word struct {
	text, topic string
	sense       string  // the same for words that mean the same
	share       float64 // of the region's tweets that hold it
}

// wordsOf lists the common words, and for each concept the usual word and the region's own,
// spelt as the tokenizer leaves them.
func wordsOf(region string) (words []word) {
	for t, topic := range topics {
		for i, text := range strings.Fields(topic.words) {
			words = append(words, word{text, topic.name, text, 1.2 / float64((i+3)*(1+min(3*t, 4+t)))})
		}
	}
	for _, concept := range concepts {
		usual := word{concept.words[0], concept.topic, concept.words[0], 0.03}
		for _, entry := range concept.words[1:] {
			if fields := strings.Fields(entry); slices.Contains(fields[1:], region) {
				words = append(words, word{fields[0], usual.topic, usual.sense, 0.05})
				usual.share = 0.008
			}
		}
		words = append(words, usual)
	}
	for i, w := range words {
		words[i].text, words[i].sense = token.Split(w.text)[0], token.Split(w.sense)[0]
	}
	return words
}
