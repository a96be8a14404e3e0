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
	Title        string
	Notes        []string // each starts a line
	Narrow       bool     // the picture is laid out for a phone
	DecimalComma bool     // its language writes 1.234,5
}

// A Region is drawn under its code and name, and on a map by its outline.
type Region struct {
	Code, Name string
	Outline    string // the country's numeric code in ISO 3166
}

const (
	wideWidth   = 800
	narrowWidth = 356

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
	Heading
	width, margin float64
	top           float64 // below the heading
}

// newCanvas starts a picture with its heading.
func newCanvas(h Heading) *canvas {
	c := &canvas{Heading: h, width: wideWidth, margin: 24}
	if h.Narrow {
		c.width, c.margin = narrowWidth, 8
	}
	c.top = max(c.margin, 12)
	c.paragraph(h.Title, 17, bold)
	for _, note := range h.Notes {
		c.paragraph(note, textSize, subdued)
	}
	c.top += 12
	return c
}

// paragraph adds to the heading, in as many lines as it takes.
func (c *canvas) paragraph(text string, size float64, attribute string) {
	write := func(line string) {
		c.text(point{c.margin, c.top + 0.7*size}, line, fmt.Sprintf(`font-size="%g"`, size), attribute)
		c.top += 1.4 * size
	}
	// widthOf is generous: more than a whole line needs, unless it is bold.
	scale := 0.92 * size / textSize
	if attribute == bold {
		scale *= 1.15
	}
	var line string
	for word := range strings.FieldsSeq(text) {
		longer := strings.TrimSpace(line + " " + word)
		if line != "" && scale*widthOf(longer) > c.width-2*c.margin {
			write(line)
			longer = word
		}
		line = longer
	}
	write(line)
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

var swapMarks = strings.NewReplacer(",", ".", ".", ",")

// number takes a number as English writes it.
func (c *canvas) number(text string) string {
	if c.DecimalComma {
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

// finish returns the picture, given how far down it was drawn.
func (c *canvas) finish(bottom float64) []byte {
	height := bottom + c.margin
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %.0f" width="%[1]g" height="%.0[2]f" role="img" `+
		`font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="%d" fill="%s">`+"\n", c.width, height, textSize, ink)
	svg = fmt.Appendf(svg, "<title>%s</title><desc>%s</desc>\n", escape(c.Title), escape(strings.Join(c.Notes, " ")))
	svg = fmt.Appendf(svg, `<rect width="%g" height="%.0f" fill="#fff"/>`+"\n", c.width, height)
	return fmt.Appendf(svg, "%s</svg>\n", c.Bytes())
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
