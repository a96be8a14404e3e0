package compare

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/research/compare/picture"
	"github.com/ingeotec/acervo/internal/research/compare/umap"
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
	Release    string // that the result is of, or "" for a folder
	Language   string // "es", or else English
	Picture    string // of a Matrix
	From       string // a region: a Matrix's map then shows the distances from it
	Narrow     bool   // for a phone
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

// FileName tells a result from any other once it is saved, as in regional-spanish-v1-semantic-300d-map.svg.
func (v View) FileName(result Result, format string) string {
	parts := []string{v.Collection.Name, v.Release}
	switch r := result.(type) {
	case *Matrix:
		parts = append(parts, string(r.Method), dimName(r.Dim))
		if format == "svg" && v.From != "" {
			parts = append(parts, "from", v.From)
		} else if format == "svg" {
			parts = append(parts, cmp.Or(v.Picture, heatMap))
		}
	case *Particular:
		parts = append(parts, "words", r.Region)
	case *Word:
		parts = append(parts, "word", r.Token)
	case *Cloud:
		parts = append(parts, "cloud", r.Region, dimName(r.Dim))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "-") + "." + format
}

func dimName(dim int) string {
	if dim == 0 {
		return ""
	}
	return fmt.Sprintf("%dd", dim)
}

// Draw returns a result's picture as SVG.
func (v View) Draw(ctx context.Context, result Result) ([]byte, error) {
	switch r := result.(type) {
	case *Matrix:
		return v.matrix(ctx, r)
	case *Word:
		return v.word(r)
	case *Cloud:
		return picture.Cloud(v.heading(
			v.say("Cloud of words: %s", "Nube de palabras: %s", v.regions(r.Region)[0].Name),
			v.say("2D UMAP projection of %d shared tokens, coloured by a 3D one.",
				"Proyección UMAP en 2D de %d tokens compartidos, con los colores de otra en 3D.", len(r.Tokens)),
			nil,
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
	regions := v.regions(m.Regions...)
	heading := func(note string) picture.Heading {
		h := v.heading(v.Title(m), note, m.NotCompared)
		var small []string
		for _, region := range m.LeftOut {
			small = append(small, region.Region)
		}
		if small != nil {
			h.Notes = append(h.Notes, v.say("Too few tokens: %s.", "Sin tokens suficientes: %s.", v.Names(small)))
		}
		return h
	}

	if v.From != "" {
		from := slices.IndexFunc(m.Regions, func(code string) bool { return strings.EqualFold(code, v.From) })
		if from < 0 {
			return nil, fault.NotFound.Errorf("the region %.40q was not compared; choose from %s", v.From, strings.Join(m.Regions, ", "))
		}
		note := v.say("Cosine distance from %s. Darker is closer.", "Distancia coseno desde %s. Cuanto más oscuro, más cerca.", regions[from].Name)
		return picture.Distances(heading(note), regions, m.Distance[from], from), nil
	}
	if v.Picture == heatMap || v.Picture == "" {
		note := v.say("Cosine distance, on a logarithmic scale. Darker is closer.",
			"Distancia coseno, en escala logarítmica. Cuanto más oscuro, más cerca.")
		return picture.HeatMap(heading(note), regions, m.Distance), nil
	}
	if pictures := v.PicturesOf(m); !slices.Contains(pictures, v.Picture) {
		return nil, fault.Invalid.Errorf("these regions have no picture %.40q (a map needs their iso_numeric in the collection); choose %s",
			v.Picture, strings.Join(pictures, " or "))
	}

	colours := picture.ColoursByDistance(m.Distance)
	if v.Picture == Map {
		note := v.say("Colours differ as the regions do, as nearly as three dimensions of colour allow.",
			"Los colores se distinguen tanto como las regiones, hasta donde lo permiten las tres dimensiones del color.")
		return picture.Map(heading(note), regions, colours), nil
	}
	graph := m.graph()
	places, err := umap.Project(ctx, graph, 2)
	if err != nil {
		return nil, err
	}
	dots, near := make([]picture.Dot, len(places)), make([][]int, len(places))
	for i, place := range places {
		dots[i] = picture.Dot{X: place.X, Y: place.Y, Colour: colours[i]}
		for _, n := range graph.Of(i) {
			near[i] = append(near[i], int(n.Index))
		}
	}
	note := v.say("2D UMAP projection, coloured by distance. Lines join each region to its %d nearest.",
		"Proyección UMAP en 2D, con colores según la distancia. Cada región se une a sus %d más cercanas.", graph.K)
	return picture.Projection(heading(note), regions, dots, near), nil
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

func (v View) word(w *Word) ([]byte, error) {
	if !w.HasRates() {
		return nil, fault.NotFound.Errorf("no region's vocabulary lists %.80q, so it has no rates to draw", w.Typed)
	}
	var codes []string
	var rates []float64
	for _, u := range w.Regions {
		if !u.NoVocabulary {
			codes = append(codes, u.Region)
			rates = append(rates, u.PerMillion)
		}
	}
	title := v.say("“%s” by region", "«%s» por región", w.Typed)
	if w.Typed != w.Token {
		title += v.say(", counted as “%s”", ", contada como «%s»", w.Token)
	}
	note := v.say("Occurrences per million tokens; 0 where it is too rare for the vocabulary to list it.",
		"Apariciones por millón de tokens; 0 donde es tan rara que el vocabulario no la incluye.")
	return picture.Rates(v.heading(title, note, w.NotCompared), v.regions(codes...), rates), nil
}

// heading says what a picture is of, and what it leaves out, so that it can stand alone once saved.
func (v View) heading(title, note string, notCompared []string) picture.Heading {
	notes := []string{strings.TrimSpace(v.Collection.Name + " " + v.Release), note}
	if len(notCompared) > 0 {
		notes = append(notes, v.say("Not compared, for lack of a file: %s.", "Sin comparar, por falta de archivo: %s.", v.Names(notCompared)))
	}
	return picture.Heading{Title: title, Notes: notes, Narrow: v.Narrow, DecimalComma: v.Language == "es"}
}

// Names lists regions by their names.
func (v View) Names(codes []string) string {
	var names []string
	for _, region := range v.regions(codes...) {
		names = append(names, region.Name)
	}
	return strings.Join(names, ", ")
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
