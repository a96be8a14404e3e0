package main

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestComparisonsOnTheSite(t *testing.T) {
	v := newVisitor(t)
	ask := func(text string) {
		v.open(comparisons)
		v.load(chromedp.SendKeys(`form[action$="word"] input`, text+kb.Enter))
	}

	// The pictures come by themselves, once they are computed.
	v.open("/")
	v.load(chromedp.Click(`.tabs a[href$="/compare"]`))
	v.until(`[...document.querySelectorAll(".picture img")].filter(img => img.naturalWidth > 0).length == 6`)

	ask("PLAYA")
	v.sees("playa", "Mexico", "per million", "tren")
	ask(hostile)
	v.sees("counts this in parts", "<img src=x")
	v.locate("¡Qué chido, chamaco!")
	v.sees("Mexico fits best", "fasttext/MX.bin")
	v.open(comparisons + "/words?region=mx&lang=es")
	v.sees("Palabras propias de México", "chido")

	v.locatesOnlyWhatTells()
	v.seesWordsAsTyped()
	v.readsDistances()
	v.searchesACloudAndComesBack()
	v.comparesOnAPhone()
	v.seesWhatWasLeftOut()
}
