package origin

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
)

func TestOnlyABadCopyIsPassedOver(t *testing.T) {
	const sound = "the whole file"
	want := digest.RefOf([]byte(sound))
	for name, c := range map[string]struct {
		held   string // from an earlier run
		copies []string
		blamed int
		class  *fault.Class
	}{
		"a short copy alone":          {copies: []string{"junk"}, class: fault.Mismatch},
		"an empty copy alone":         {copies: []string{""}, class: fault.Mismatch},
		"a short copy first":          {copies: []string{"junk", sound}, blamed: 1},
		"a wrong copy first":          {copies: []string{"the wrong file", sound}, blamed: 1},
		"wrong bytes from a last run": {held: "junk", copies: []string{sound, sound}},
	} {
		t.Run(name, func(t *testing.T) {
			holding := func(text string) string {
				dir := t.TempDir()
				if err := os.WriteFile(filepath.Join(dir, "file"), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
				return dir
			}
			set, blamed := NewSet(), []error{}
			set.PassedOver = func(err error) { blamed = append(blamed, err) }
			for _, text := range c.copies {
				set.Add(folder(holding(text)))
			}
			partial := filepath.Join(holding(c.held), "file")
			err := set.Fetch(t.Context(), "", "file", want, int64(len(c.held)), func(offset int64, r io.Reader) error {
				return durable.Complete(partial, partial+".done", want, offset, r, io.Discard)
			})
			if c.class == nil && err != nil || c.class != nil && !errors.Is(err, c.class) {
				t.Errorf("got %v, want %v", err, c.class)
			}
			if len(blamed) != c.blamed {
				t.Errorf("passed over %v, want %d origins", blamed, c.blamed)
			}
		})
	}
}
