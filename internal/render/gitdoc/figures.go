package gitdoc

import (
	"context"
	"fmt"
	"strings"
)

// figuresBlock shows the pictures that compare the regions, and brings their files.
func figuresBlock(ctx context.Context, r *Subject) (Content, error) {
	figures, err := r.DrawFigures(ctx)
	if err != nil {
		return Content{}, err
	}
	r.Pending = figures.Pending
	if figures.Pending {
		return Content{}, nil
	}
	if len(figures.Rows) == 0 {
		return Content{Text: fmt.Sprintf("Release %s has too few regions to compare.", r.name())}, nil
	}
	var text strings.Builder
	files := map[string][]byte{}
	for _, row := range figures.Rows {
		text.WriteString("<p>\n")
		for _, figure := range row {
			path := "figures/" + figure.Name
			files[path] = figure.SVG
			fmt.Fprintf(&text, "<img src=\"%s\" width=\"49%%\" alt=\"%s\">\n", path, figure.Alt)
		}
		text.WriteString("</p>\n")
	}
	fmt.Fprintf(&text, "\nDrawn from release %s.", r.name())
	return Content{Text: text.String(), Files: files}, nil
}
