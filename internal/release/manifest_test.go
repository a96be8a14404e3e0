package release

import (
	"errors"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
)

func TestOwnFilesAreLimitedTogether(t *testing.T) {
	half := make([]byte, MaxOwnSize/2)
	own := map[string][]byte{ManifestFile: half, ReadmeFile: half}
	if err := CheckOwnSize(own); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	own[SumsFile] = []byte("\n")
	if err := CheckOwnSize(own); !errors.Is(err, fault.TooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}
