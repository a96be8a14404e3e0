package check

import (
	"context"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A history says which findings a base has.
type history struct {
	folder, base Source
	before       map[collection.Cell]*Cell // the base's cells
	now          map[string]*Cell          // those of the folder, then of the base, by their paths and their files'
	known        map[breachAt]bool         // what the base has on record, or was found to have
	ranBase      bool
}

type breachAt struct{ rule, path string }

func (h *history) index() {
	h.before, h.now, h.known = predecessors(h.folder, h.base), map[string]*Cell{}, map[breachAt]bool{}
	for _, cell := range newSet(h.folder, h.base).cells {
		h.now[cell.Path] = cell
		for _, it := range cell.Files {
			h.now[it.Path] = cell
		}
	}
	if published, ok := h.base.(Published); ok {
		h.learn(published.Recorded().Findings)
	}
}

func (h *history) learn(findings []release.Finding) {
	for _, f := range findings {
		h.known[breachAt{f.Rule, f.Path}] = true
	}
}

// had reports whether the bytes that a finding is about broke the same rule in the base.
func (h *history) had(ctx context.Context, f release.Finding) (bool, error) {
	if h.base == nil {
		return false, nil
	}
	if h.now == nil {
		h.index()
	}
	cell := h.now[f.Path]
	if cell == nil {
		return false, nil
	}
	old := h.before[cell.Cell]
	if old == nil {
		return false, nil
	}
	it := cell.fileAt(f.Path)
	if it == nil {
		if same, err := sameFiles(ctx, cell, old); !same {
			return false, err
		}
		return h.finds(ctx, breachAt{f.Rule, old.Path})
	}
	was := old.counterpart(it, cell)
	if was == nil {
		return false, nil
	}
	if same, err := sameBytes(ctx, it, was); !same {
		return false, err
	}
	breach := breachAt{f.Rule, was.Path}
	if !h.known[breach] {
		inspection, err := was.Inspection(ctx)
		if err != nil {
			return false, err
		}
		h.learn(inspection.Findings)
	}
	return h.finds(ctx, breach)
}

// finds checks the whole base, once, unless the breach is known already.
func (h *history) finds(ctx context.Context, breach breachAt) (bool, error) {
	if !h.known[breach] && !h.ranBase {
		findings, err := Run(ctx, h.base, nil)
		if err != nil {
			return false, err
		}
		h.ranBase = true
		h.learn(findings)
	}
	return h.known[breach], nil
}

func (c *Cell) fileAt(path string) *Item {
	i, ok := slices.BinarySearchFunc(c.Files, path, func(it *Item, path string) int { return strings.Compare(it.Path, path) })
	if !ok {
		return nil
	}
	return c.Files[i]
}
