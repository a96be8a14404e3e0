package page

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/research/compare"
)

// Matrices gives the daemon's comparisons of a release.
type Matrices interface {
	LexicalMatrix(ctx context.Context) (*compare.Matrix, error)
	SemanticMatrix(ctx context.Context, dim int) (*compare.Matrix, error)
}

// figuresBlock shows each matrix's pictures, with the matrices side by side.
func figuresBlock(ctx context.Context, r *Release) (Content, error) {
	lexical, lexicalErr := r.Matrices.LexicalMatrix(ctx)
	semantic, semanticErr := r.Matrices.SemanticMatrix(ctx, 0)
	for _, err := range []error{lexicalErr, semanticErr} {
		if r.Pending = errors.Is(err, compare.ErrPending); r.Pending {
			return Content{}, nil
		}
		// A release with too few regions for a matrix goes without it.
		if err != nil && !errors.Is(err, fault.Invalid) && !errors.Is(err, fault.NotFound) {
			return Content{}, err
		}
	}
	var rows [][]string
	files := map[string][]byte{}
	for _, m := range []*compare.Matrix{lexical, semantic} {
		if m == nil {
			continue
		}
		view := compare.View{Collection: r.Definition}
		for i, picture := range view.PicturesOf(m) {
			view.Picture = picture
			svg, err := view.Draw(ctx, m)
			if err != nil {
				return Content{}, err
			}
			name := fmt.Sprintf("figures/%s-%s.svg", m.Method, picture)
			if files[name] = svg; i == len(rows) {
				rows = append(rows, nil)
			}
			rows[i] = append(rows[i], fmt.Sprintf(`<img src="%s" width="49%%" alt="%s: %s">`, name, view.Title(m), picture))
		}
	}
	if len(rows) == 0 {
		return Content{Text: fmt.Sprintf("Release %s has too few regions to compare.", r.name())}, nil
	}
	var b strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&b, "<p>\n%s\n</p>\n", strings.Join(row, "\n"))
	}
	fmt.Fprintf(&b, "\nDrawn from release %s.", r.name())
	return Content{b.String(), files}, nil
}
