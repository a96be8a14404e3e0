package registry

import (
	"bytes"
	"errors"
	"testing"

	"golang.org/x/sync/semaphore"

	"github.com/ingeotec/acervo/internal/base/turns"
	"github.com/ingeotec/acervo/internal/format/fasttext"
)

func TestUnreadVectorsKeepToTheirRoom(t *testing.T) {
	bin, _ := fasttext.Build([]fasttext.Word{{Text: "sol", Count: 5, Vector: []float32{1, 2}}})
	model, err := fasttext.Selection{Words: []string{"sol"}}.Open(bytes.NewReader(bin), int64(len(bin)))
	if err != nil {
		t.Fatal(err)
	}
	roomForOne := semaphore.NewWeighted(3 * bytesPerNumber)
	first, second, third := &vecReply{room: roomForOne}, &vecReply{room: roomForOne}, &vecReply{room: roomForOne}
	if err := first.fill(t.Context(), model); err != nil {
		t.Fatal(err)
	}
	if err := second.fill(t.Context(), model); !errors.Is(err, turns.ErrFull) {
		t.Errorf("with no room left, got %v", err)
	}
	second.close()
	first.close()
	if err := third.fill(t.Context(), model); err != nil {
		t.Errorf("once the first reply was read, got %v", err)
	}
	third.close()
}
