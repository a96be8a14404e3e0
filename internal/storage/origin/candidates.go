package origin

import (
	"context"
	"encoding/json"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// ReadCandidates reads the index that also lists a collection's candidates. Only a daemon
// has one, for the holder of a token. Otherwise, or if there is no candidate, it is a fault.NotFound.
func ReadCandidates(ctx context.Context, o Origin, collection string) (*release.Index, error) {
	if daemon, ok := o.(*web); !ok || daemon.token == "" {
		return nil, fault.NotFound
	}
	data, err := ReadFile(ctx, o, "", release.CandidatesFile)
	if err != nil {
		return nil, err
	}
	var files signing.IndexFiles
	if err := json.Unmarshal(data, &files); err != nil {
		return nil, fault.Mismatch.Errorf("%s: %w", release.CandidatesFile, err)
	}
	return signing.VerifyCandidates(collection, files)
}
