package check

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
)

// An Item is an artifact among its partners. Findings about it go in its Report.
type Item struct {
	release.Artifact
	// Place is its path within its cell, as in a Subject.
	Place string
	Report
	// Fresh marks what is being checked, as against what is kept from a release.
	// A rule passes over a group with no fresh item, and reports on a fresh one
	// where the fault could be either's.
	Fresh bool

	format   *Format
	source   Source
	measures Measures
	fetched  *Inspection // by Prefetch
}

func itemsOf(source Source, artifacts []release.Artifact, fresh bool) []*Item {
	var items []*Item
	formats := source.Formats()
	for _, a := range artifacts {
		format := formats.Of(source.Collection(), a.Cell)
		place := source.Collection().PlaceOf(a.Cell, a.Path)
		items = append(items, &Item{Artifact: a, Place: place, Fresh: fresh, format: format, source: source})
	}
	return items
}

// Open reads the item's bytes, which may be a download away. Sketches are there to spare that.
func (it *Item) Open(ctx context.Context) (release.File, error) {
	return it.source.Open(ctx, it.Artifact)
}

// Inspection may cost a request or a pass over the file, so ask only when needed.
func (it *Item) Inspection(ctx context.Context) (Inspection, error) {
	if it.fetched != nil {
		return *it.fetched, nil
	}
	return it.source.Inspection(ctx, it.Artifact)
}

// Measure records a figure behind what the gate says of the item.
func (it *Item) Measure(key string, share float64) {
	it.measures = append(it.measures, Measure{key, share})
}

// FactsOf returns an item's facts, which a folder's artifact lacks until it is inspected.
func FactsOf[T any](ctx context.Context, it *Item) (T, error) {
	inspection, err := it.Inspection(ctx)
	return release.FactsAs[T](inspection.Facts), err
}

// SketchOf returns an item's sketch, or nil if it was too broken to have one.
func SketchOf[T any](ctx context.Context, it *Item) (*T, error) {
	inspection, err := it.Inspection(ctx)
	if err != nil {
		return nil, err
	}
	return SketchAs[T](inspection)
}

// SketchAs decodes an inspection's sketch, or returns nil if it has none.
func SketchAs[T any](inspection Inspection) (*T, error) {
	if inspection.Sketch == nil {
		return nil, nil
	}
	sketch := new(T)
	if err := json.Unmarshal(inspection.Sketch, sketch); err != nil {
		return nil, err
	}
	return sketch, nil
}

// AnyFresh reports whether one of the items is being checked.
func AnyFresh(items ...*Item) bool { return slices.ContainsFunc(items, isFresh) }

// FirstFresh picks, among items of which one is fresh, the one to report on.
func FirstFresh(items ...*Item) *Item { return items[slices.IndexFunc(items, isFresh)] }

func isFresh(it *Item) bool { return it.Fresh }

// ByKindAndVariant splits items into groups whose members differ only in region.
func ByKindAndVariant(items []*Item) [][]*Item {
	var groups [][]*Item
	for _, it := range items {
		i := slices.IndexFunc(groups, func(group []*Item) bool { return group[0].Kind == it.Kind && group[0].Variant == it.Variant })
		if i < 0 {
			groups = append(groups, []*Item{it})
		} else {
			groups[i] = append(groups[i], it)
		}
	}
	return groups
}
