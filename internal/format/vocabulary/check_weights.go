package vocabulary

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
)

// weightGroups sorts rows into groups whose weights agree on a number of
// documents. The rows outside the largest group are the wrong ones, even if they come first.
type weightGroups struct {
	groups []weightGroup // by first line
	rows   int64         // with those that fit no group once there are maxWeightGroups
}

type weightGroup struct {
	fit       Fit
	rows      int64
	first     Entry
	firstLine int64
}

const maxWeightGroups = 8

func (w *weightGroups) add(e Entry, line int64) {
	w.rows++
	for i := range w.groups {
		group := &w.groups[i]
		if group.rows > 0 && group.fit.Add(e) {
			group.rows++
			return
		}
	}
	if len(w.groups) < maxWeightGroups {
		group := weightGroup{first: e, firstLine: line}
		if group.fit.Add(e) {
			group.rows++
		}
		w.groups = append(w.groups, group)
	}
}

// report blames the rows outside the largest group, and returns that group's fit if it has most of the rows.
func (w *weightGroups) report(r *check.Report) Fit {
	if len(w.groups) == 0 {
		return Fit{}
	}
	largest := slices.MaxFunc(w.groups, func(a, b weightGroup) int { return cmp.Compare(a.rows, b.rows) })
	if largest.rows == w.rows {
		return largest.fit
	}
	if largest.rows <= w.rows/2 {
		r.Add(ruleWeights, w.groups[0].firstLine, "no one number of documents gives even half of the %s weights", humanize.Comma(w.rows))
		return Fit{}
	}
	odd := w.groups[slices.IndexFunc(w.groups, func(group weightGroup) bool { return group.firstLine != largest.firstLine })]
	documents := largest.fit.Documents()
	r.AddMany(ruleWeights, odd.firstLine, w.rows-largest.rows, "the token %s has the weight %v, but the %s documents that fit the other rows give %v",
		table.Show(odd.first.Token), odd.first.Weight, humanize.Comma(documents), Weight(documents, odd.first.Documents))
	return largest.fit
}
