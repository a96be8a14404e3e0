package compare

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/research/compare/picture"
)

// A Result is what a comparison gives. As JSON it is written as it stands.
type Result interface{ Table() render.Table }

func newTable(headings ...string) (t render.Table) {
	for _, heading := range headings {
		t.Columns = append(t.Columns, render.Column{Heading: heading})
	}
	return t
}

// figure is rounded for people, and whole in CSV.
func figure(rounded string, value float64) render.Entry {
	return render.Entry{{Text: rounded, Exact: strconv.FormatFloat(value, 'f', -1, 64)}}
}

func decimals(digits int, value float64) render.Entry {
	return figure(strconv.FormatFloat(value, 'f', digits, 64), value)
}

func rate(value float64) render.Entry { return figure(picture.Figure(value), value) }

// Table implements Result.
func (m *Matrix) Table() render.Table {
	t := newTable(append([]string{"region"}, m.Regions...)...)
	for i, distances := range m.Distance {
		row := []render.Entry{render.Text(m.Regions[i])}
		for _, distance := range distances {
			row = append(row, figure(fmt.Sprintf("%.6g", distance), distance))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// Table implements Result.
func (p *Particular) Table() render.Table {
	t := newTable("token", "log_odds", "per_million", "per_million_elsewhere")
	for _, w := range p.Words {
		t.Rows = append(t.Rows, []render.Entry{render.Text(w.Token), decimals(2, w.LogOdds), rate(w.PerMillion), rate(w.Elsewhere)})
	}
	return t
}

// Table implements Result.
func (c *Cloud) Table() render.Table {
	t := newTable("token", "x", "y", "colour")
	for i, dot := range c.Dots {
		t.Rows = append(t.Rows, []render.Entry{
			render.Text(c.Tokens[i]), render.Text(fmt.Sprint(dot.X)), render.Text(fmt.Sprint(dot.Y)), render.Text(dot.Colour.String()),
		})
	}
	return t
}

// Table implements Result.
func (w *Word) Table() render.Table {
	t := newTable("region", "occurrences", "per_million", "neighbours")
	for _, u := range w.Regions {
		tokens := make([]string, len(u.Neighbours))
		for i, n := range u.Neighbours {
			tokens[i] = n.Token
		}
		occurrences, perMillion := render.Text(fmt.Sprint(u.Occurrences)), rate(u.PerMillion)
		if u.NoVocabulary {
			occurrences, perMillion = render.Text(""), render.Text("")
		}
		t.Rows = append(t.Rows, []render.Entry{render.Text(u.Region), occurrences, perMillion, render.Text(strings.Join(tokens, " "))})
	}
	return t
}

// Table implements Result.
func (l *Location) Table() render.Table {
	t := newTable("region", "probability", "score", "evidence")
	for _, f := range l.Regions {
		t.Rows = append(t.Rows, []render.Entry{
			render.Text(f.Region), decimals(3, f.Probability), decimals(3, f.Score), render.Text(strings.Join(f.Evidence, " ")),
		})
	}
	return t
}

// Table implements Result.
func (s *Spellings) Table() render.Table {
	t := newTable("token")
	for _, token := range s.Tokens {
		t.Rows = append(t.Rows, []render.Entry{render.Text(token)})
	}
	return t
}
