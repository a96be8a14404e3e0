package catalog

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

func TestStudies(t *testing.T) {
	c, ctx, input := open(t), t.Context(), digest.RefOf([]byte("input"))
	study := Study{Key: digest.Of([]byte("key")), Inputs: []digest.Digest{input.Digest}}
	add := func(end error, names ...string) error {
		return c.AddStudy(ctx, study, func() (StudyPart, error) {
			if len(names) == 0 {
				return StudyPart{}, end
			}
			part := StudyPart{Name: names[0], Body: []byte("body of " + names[0])}
			names = names[1:]
			return part, nil
		})
	}
	// Names are separated by spaces.
	finds := func(from, names string, want error) {
		t.Helper()
		parts, err := c.StudyParts(ctx, study.Key, strings.Fields(from)...)
		var got []string
		for _, part := range parts {
			got = append(got, part.Name)
			if string(part.Body) != "body of "+part.Name {
				t.Errorf("%s has the %s", part.Name, part.Body)
			}
		}
		if strings.Join(got, " ") != names || !errors.Is(err, want) {
			t.Errorf("from %q: got %q, %v; want %q, %v", from, got, err, names, want)
		}
	}

	if add(io.ErrUnexpectedEOF, "a") == nil {
		t.Error("a study that was cut short is stored")
	}
	finds("", "", ErrNoStudy)

	must(t, c.FailStudy(ctx, study, fault.Rejected.Errorf("a broken file")))
	finds("", "", fault.Rejected)
	must(t, c.exec(ctx, `UPDATE studies SET ended_at = now() - $1::interval`, failureLife))
	finds("", "", ErrNoStudy)

	must(t, add(io.EOF, "Z", "n", "z", "ñ"))
	finds("a", "n", nil)
	finds("{", "ñ", nil)
	finds("\xff", "", nil)
	finds("{ b \xff a n A", "Z n ñ", nil)
	finds("", "", nil)

	must(t, c.AloneOnStudy(ctx, study.Key, func(context.Context) error {
		return c.AloneOnStudy(ctx, study.Key, func(context.Context) error { return errors.New("two are at work on one study") })
	}))

	must(t, c.RemoveWithdrawnStudies(ctx))
	finds("a", "n", nil)
	must(t, c.AddWithdrawals(ctx, release.Withdrawal{Digest: input.Digest}))
	must(t, c.RemoveWithdrawnStudies(ctx))
	finds("a", "", ErrNoStudy)
}
