// Package picture draws comparisons of regions as SVG.
//
// A picture has a white ground and uses no style sheet, script or outside font,
// so it looks the same in a paper, on GitHub and under a strict content
// security policy.
package picture

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Heading stands above a picture.
type Heading struct {
	Title, Note  string
	DecimalComma bool // its language writes 1.234,5
}

// A Region is drawn under its code and name, and on a map by its outline.
type Region struct {
	Code, Name string
	Outline    string // the country's numeric code in ISO 3166
}

const (
	width  = 800
	margin = 24
	top    = 72 // below the heading

	ink   = "#1f2328"
	faint = "#59636e"
	rule  = "#d1d9e0"

	bold     = `font-weight="600"`
	centred  = `text-anchor="middle"`
	toLeft   = `text-anchor="end"`
	subdued  = `fill="` + faint + `"`
	textSize = 12
)

type canvas struct {
	bytes.Buffer
	decimalComma bool
}

func newCanvas(h Heading, height float64) *canvas {
	c := &canvas{decimalComma: h.DecimalComma}
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %.0f" width="%[1]d" height="%.0[2]f" role="img" `+
		`font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="%d" fill="%s">`, width, height, textSize, ink)
	c.printf(`<title>%s</title><desc>%s</desc>`, escape(h.Title), escape(h.Note))
	c.printf(`<rect width="%d" height="%.0f" fill="#fff"/>`, width, height)
	c.text(point{margin, 28}, h.Title, `font-size="17"`, bold)
	c.text(point{margin, 50}, h.Note, subdued)
	return c
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

var swapMarks = strings.NewReplacer(",", ".", ".", ",")

// number takes a number as English writes it.
func (c *canvas) number(text string) string {
	if c.decimalComma {
		return swapMarks.Replace(text)
	}
	return text
}

// text writes a line whose middle is at the height of p.
func (c *canvas) text(p point, text string, attributes ...string) {
	c.printf(`<text x="%.1f" y="%.1f" dy=".35em" %s>%s</text>`, p.x, p.y, strings.Join(attributes, " "), escape(text))
}

// outlined writes text with a white edge, to be read over anything.
// The edge is a text of its own, since tools that make PDF ignore paint-order.
func (c *canvas) outlined(p point, text string, attributes ...string) {
	c.text(p, text, append(slices.Clip(attributes), `fill="#fff" stroke="#fff" stroke-width="3" stroke-linejoin="round" opacity=".85" aria-hidden="true"`)...)
	c.text(p, text, attributes...)
}

func (c *canvas) line(from, to point, colour string, thickness float64) {
	c.printf(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s" stroke-width="%g"/>`, from.x, from.y, to.x, to.y, colour, thickness)
}

func (c *canvas) finish() []byte {
	c.printf("</svg>")
	return c.Bytes()
}

func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text))
	return b.String()
}

// widthOf guesses generously at a text's width, as the reader's font is unknown.
func widthOf(text string) float64 {
	letter := 0.58
	if text == strings.ToUpper(text) {
		letter = 0.78
	}
	return float64(utf8.RuneCountInString(text)) * letter * textSize
}

func widest(regions []Region, label func(Region) string) (w float64) {
	for _, r := range regions {
		w = max(w, widthOf(label(r)))
	}
	return w
}
