package bucket

import (
	"context"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/sync"
)

// Claim implements sync.Mirror.
func (m *Mirror) Claim(ctx context.Context, collection string, mark []byte) error {
	return m.bucket.Create(ctx, sync.Place{Collection: collection}.Key(sync.MarkFile), "text/plain", mark)
}

// Collections implements sync.Mirror.
func (m *Mirror) Collections(ctx context.Context) ([]string, error) {
	return m.bucket.Folders(ctx)
}

// Releases implements sync.Mirror.
func (m *Mirror) Releases(ctx context.Context, collection string) ([]string, error) {
	var names []string
	for object, err := range m.bucket.List(ctx, collection+"/") {
		if err != nil {
			return nil, err
		}
		if name, _, inFolder := strings.Cut(strings.TrimPrefix(object.Key, collection+"/"), "/"); inFolder {
			names = append(names, name)
		}
	}
	return slices.Compact(names), nil
}
