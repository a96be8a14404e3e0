package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// This file helps someone who left out --collection, and did not mean the default.
// It only suggests: a script must not change collections because the daemon gained one.

// explainNoMatch says what to do when no file fits the default collection.
func (a *app) explainNoMatch(ctx context.Context) {
	if !a.suggestCollections(ctx, client.Nearby()) {
		a.say("without --collection, files are matched to %s; `acervo collection init DIR` proposes a collection for your own", collection.Default)
	}
}

// suggestCollections names the collections that a daemon, which may be nil, uses
// in place of the default. It reports whether there were any.
func (a *app) suggestCollections(ctx context.Context, daemon *client.Client) bool {
	if !a.usedDefault || daemon == nil {
		return false
	}
	names := collectionsInUse(ctx, daemon)
	if len(names) == 0 || slices.Contains(names, collection.Default) {
		return false
	}
	a.say("%s is only the default; did you mean --collection %s?", collection.Default, strings.Join(names, " or "))
	return true
}

// collectionsInUse lists those that were added or have a release, or none if the daemon does not say.
func collectionsInUse(ctx context.Context, daemon *client.Client) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, nearbyWait)
	defer cancel()
	entries, err := daemon.Collections(ctx)
	if err != nil {
		return nil
	}
	for _, entry := range entries {
		if entry.BuiltIn {
			releases, err := daemon.Releases(ctx, entry.Name)
			if err != nil {
				return nil
			}
			if len(releases) == 0 {
				continue
			}
		}
		names = append(names, entry.Name)
	}
	return names
}
