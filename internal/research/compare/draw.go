package compare

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/research/compare/picture"
)

// The pictures of a Matrix.
const (
	heatMap    = "heatmap"
	projection = "projection"
	Map        = "map"
)

// Pictures lists them, the default first.
var Pictures = []string{heatMap, projection, Map}

// A View says how to draw a result.
type View struct {
	Collection *collection.Collection
	Language   string // "es", or else English
	Picture    string // of a Matrix
}

// Write writes a result as "csv", "svg" or else JSON.
func (v View) Write(ctx context.Context, w io.Writer, result Result, format string) error {
	switch format {
	case "csv":
		return result.Table().Write(w, format)
	case "svg":
		svg, err := v.Draw(ctx, result)
		if err == nil {
			_, err = w.Write(svg)
		}
		return err
	default:
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(result)
	}
}

// Draw returns a result's picture as SVG.
func (v View) Draw(ctx context.Context, result Result) ([]byte, error) {
	switch r := result.(type) {
	case *Matrix:
		return v.matrix(ctx, r)
	case *Word:
		return v.word(r), nil
	case *Cloud:
		return picture.Cloud(v.heading(
			v.say("Cloud of words: %s", "Nube de palabras: %s", v.regions(r.Region)[0].Name),
			v.say("2D UMAP projection of %d shared tokens, coloured by a 3D one.",
				"Proyección UMAP en 2D de %d tokens compartidos, con los colores de otra en 3D.", len(r.Tokens)),
		), r.Tokens, r.Dots), nil
	default:
		return nil, fault.Invalid.Errorf("this result has no picture; ask for json or csv")
	}
}

// PicturesOf lists those of Pictures that can be drawn of a matrix.
func (v View) PicturesOf(m *Matrix) []string {
	return slices.DeleteFunc(slices.Clone(Pictures), func(p string) bool { return p == Map && !picture.OnMap(v.regions(m.Regions...)) })
}

func (v View) matrix(ctx context.Context, m *Matrix) ([]byte, error) {
	regions, h := v.regions(m.Regions...), v.heading(v.Title(m), "")
	var leftOut string
	if len(m.LeftOut) > 0 {
		codes := make([]string, len(m.LeftOut))
		for i, l := range m.LeftOut {
			codes[i] = l.Region
		}
		leftOut = v.say(" Too few tokens: %s.", " Sin tokens suficientes: %s.", strings.Join(codes, ", "))
	}
	if v.Picture == heatMap || v.Picture == "" {
		h.Note = v.say("Cosine distance, on a logarithmic scale. Darker is closer.",
			"Distancia coseno, en escala logarítmica. Cuanto más oscuro, más cerca.") + leftOut
		return picture.HeatMap(h, regions, m.Distance), nil
	}
	if pictures := v.PicturesOf(m); !slices.Contains(pictures, v.Picture) {
		return nil, fault.Invalid.Errorf("these regions have no picture %.40q (a map needs their iso_numeric in the collection); choose %s",
			v.Picture, strings.Join(pictures, " or "))
	}

	graph := m.graph()
	dots, err := project(ctx, graph)
	if err != nil {
		return nil, err
	}
	colours, near := make([]picture.Colour, len(dots)), make([][]int, len(dots))
	for i, dot := range dots {
		colours[i] = dot.Colour
		for _, n := range graph.Of(i) {
			near[i] = append(near[i], int(n.Index))
		}
	}
	if v.Picture == Map {
		h.Note = v.say("Similar regions have similar colours, from a 3D UMAP projection.",
			"Las regiones parecidas tienen colores parecidos, según una proyección UMAP en 3D.") + leftOut
		return picture.Map(h, regions, colours), nil
	}
	h.Note = v.say("2D UMAP projection, coloured by a 3D one. Lines join each region to its %d nearest.",
		"Proyección UMAP en 2D, con los colores de otra en 3D. Cada región se une a sus %d más cercanas.", graph.K) + leftOut
	return picture.Projection(h, regions, dots, near), nil
}

// Title says what a matrix compares.
func (v View) Title(m *Matrix) string {
	switch {
	case m.Method == Lexical:
		return v.say("Lexical affinity between regions", "Afinidad léxica entre regiones")
	case m.Dim == 0:
		return v.say("Semantic affinity between regions", "Afinidad semántica entre regiones")
	default:
		return v.say("Semantic affinity between regions (%dd vectors)", "Afinidad semántica entre regiones (vectores de %dd)", m.Dim)
	}
}

func (v View) word(w *Word) []byte {
	codes, rates := make([]string, len(w.Regions)), make([]float64, len(w.Regions))
	for i, u := range w.Regions {
		codes[i], rates[i] = u.Region, u.PerMillion
	}
	return picture.Rates(v.heading(
		v.say("“%s” by region", "«%s» por región", w.Token),
		v.say("Occurrences per million tokens; 0 where it is too rare for the vocabulary to list it.",
			"Apariciones por millón de tokens; 0 donde es tan rara que el vocabulario no la incluye."),
	), v.regions(codes...), rates)
}

func (v View) heading(title, note string) picture.Heading {
	return picture.Heading{Title: title, Note: note, DecimalComma: v.Language == "es"}
}

func (v View) regions(codes ...string) []picture.Region {
	regions := make([]picture.Region, len(codes))
	for i, code := range codes {
		r, _ := v.Collection.Region(code)
		regions[i] = picture.Region{Code: code, Name: r.Label(v.Language), Outline: r.ISONumeric}
	}
	return regions
}

func (v View) say(english, spanish string, args ...any) string {
	if v.Language == "es" {
		return fmt.Sprintf(spanish, args...)
	}
	return fmt.Sprintf(english, args...)
}
