package compare

import (
	"context"
	"errors"
	"fmt"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render"
)

// Matrices gives the daemon's comparisons of a release.
type Matrices interface {
	LexicalMatrix(ctx context.Context) (*Matrix, error)
	SemanticMatrix(ctx context.Context, dim int) (*Matrix, error)
}

// DrawFigures draws each matrix's pictures, with the matrices side by side. A
// release with too few regions for a matrix goes without it.
func DrawFigures(ctx context.Context, c *collection.Collection, release string, matrices Matrices) (render.Figures, error) {
	// Both are asked for first, so that both start being computed.
	lexical, lexicalErr := matrices.LexicalMatrix(ctx)
	semantic, semanticErr := matrices.SemanticMatrix(ctx, 0)
	for _, err := range []error{lexicalErr, semanticErr} {
		if errors.Is(err, ErrPending) {
			return render.Figures{Pending: true}, nil
		}
		if err != nil && !errors.Is(err, fault.Invalid) && !errors.Is(err, fault.NotFound) {
			return render.Figures{}, err
		}
	}
	var rows [][]render.Figure
	for _, m := range []*Matrix{lexical, semantic} {
		if m == nil {
			continue
		}
		view := View{Collection: c, Release: release}
		for i, picture := range view.PicturesOf(m) {
			view.Picture = picture
			svg, err := view.Draw(ctx, m)
			if err != nil {
				return render.Figures{}, err
			}
			if i == len(rows) {
				rows = append(rows, nil)
			}
			rows[i] = append(rows[i], render.Figure{
				Name: fmt.Sprintf("%s-%s.svg", m.Method, picture),
				Alt:  fmt.Sprintf("%s: %s", view.Title(m), picture),
				SVG:  svg,
			})
		}
	}
	return render.Figures{Rows: rows}, nil
}
