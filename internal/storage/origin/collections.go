package origin

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// Collections names the collection whose folder or repo this is, or else those
// at a mirror's root. It returns none if the root cannot be listed, as a web
// server's and some buckets' cannot.
func Collections(ctx context.Context, root string) (names []string) {
	o, err := Parse(root, "")
	if err != nil {
		return nil
	}
	data, _ := ReadFile(ctx, o, "", release.IndexFile)
	if x, err := release.ParseIndex(data); err == nil && release.ValidateName("collection", x.Collection) == nil {
		return []string{x.Collection}
	}
	switch o := o.(type) {
	case bucket:
		names, _ = o.Folders(ctx)
	case folder:
		entries, _ := os.ReadDir(string(o))
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				names = append(names, entry.Name())
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := ReadFile(ctx, o, name, release.IndexFile)
		// One that is there but cannot be read is for the restore to report.
		return release.ValidateName("collection", name) != nil || errors.Is(err, fault.NotFound)
	})
}
