package blob_test

import (
	"testing"

	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/internal/storage/blob/blobtest"
)

func TestDisk(t *testing.T) {
	blobtest.Run(t, func(t *testing.T) blob.Store { return blob.NewDisk(t.TempDir()) })
}
