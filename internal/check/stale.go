package check

import (
	"context"

	"github.com/ingeotec/acervo/internal/release"
)

// staleCards finds the cards of base that would stay as they are, and so lend
// their metrics to the artifacts that source replaces.
func staleCards(ctx context.Context, source, base Source) ([]release.Finding, error) {
	byStem := map[string][]*Item{}
	for _, it := range itemsOf(source, source.Artifacts(), true) {
		stem := release.Stem(it.Path)
		byStem[stem] = append(byStem[stem], it)
	}
	before := release.ByCell(base.Artifacts())
	// A folder is checked as a change to base, whose other files stay. Any other source is a whole release.
	_, othersStay := source.(*Folder)

	findings, err := staleCardsInFolders(ctx, source, base)
	if err != nil {
		return nil, err
	}
	for _, card := range itemsOf(base, base.Artifacts(), false) {
		alike := byStem[release.Stem(card.Path)]
		if card.format.Stale == nil || card.format.Card != "" || len(alike) == 0 {
			continue
		}
		stays, changed := othersStay, ""
		for _, it := range alike {
			old, replaces := before[it.Cell]
			if !replaces {
				continue
			}
			same, err := sameBytes(ctx, it, &Item{Artifact: old, source: base})
			if err != nil {
				return nil, err
			}
			if it.Cell == card.Cell {
				stays = same
			} else if !same {
				changed = it.Path
			}
		}
		if !stays {
			continue
		}
		if err := reportStale(ctx, card, changed); err != nil {
			return nil, err
		}
		findings = append(findings, card.findings(card.Path)...)
	}
	return findings, nil
}

// staleCardsInFolders finds the folders of source that keep the card of the one that they replace.
func staleCardsInFolders(ctx context.Context, source, base Source) (findings []release.Finding, _ error) {
	before := predecessors(source, base)
	for _, replacement := range cellsOf(source, true) {
		old, place := before[replacement.Cell], replacement.format.Card
		if place == "" || old == nil || old.format != replacement.format {
			continue
		}
		card, kept := old.File(place), replacement.File(place)
		if card == nil || kept == nil {
			continue
		}
		stays, err := sameBytes(ctx, kept, card)
		if err != nil {
			return nil, err
		}
		if !stays {
			continue
		}
		changed, err := firstChange(ctx, old, replacement)
		if err != nil {
			return nil, err
		}
		if err := reportStale(ctx, card, changed); err != nil {
			return nil, err
		}
		findings = append(findings, card.findings(kept.Path)...)
	}
	return findings, nil
}

// firstChange returns the path of a new or changed file among those that a folder's card describes, or "".
func firstChange(ctx context.Context, old, replacement *Cell) (string, error) {
	for _, it := range replacement.Files {
		if it.source.Formats().MayRepeat(it.source.Collection(), it.Artifact) {
			continue
		}
		was := old.File(it.Place)
		if was == nil {
			return it.Path, nil
		}
		if same, err := sameBytes(ctx, it, was); !same {
			return it.Path, err
		}
	}
	return "", nil
}

// reportStale judges a card that stays. If an artifact that it describes does not, changed is its path.
func reportStale(ctx context.Context, card *Item, changed string) error {
	if published, ok := card.source.(Published); ok && release.IsStale(published.Recorded().Findings, card.Path) {
		card.Add(card.format.Stale, 0, "it has not changed since the model that it describes did, so its metrics are left out")
		return nil
	}
	if changed == "" {
		return nil
	}
	inspection, err := card.Inspection(ctx)
	if err != nil {
		return err
	}
	if len(inspection.Facts.Metrics()) > 0 {
		card.Add(card.format.Stale, 0, "%s changes and its card does not, so the card's metrics are left out", changed)
	}
	return nil
}
