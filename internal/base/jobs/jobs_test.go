package jobs

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"
)

func TestAChoreReportsEachRunOfFailuresOnce(t *testing.T) {
	first, second, third := errors.New("first"), errors.New("second"), errors.New("third")
	outcomes := []error{first, second, nil, third, nil}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	chore := Chore{Every: time.Microsecond, Do: func(ctx context.Context) error {
		if len(outcomes) == 0 {
			stop()
			return ctx.Err()
		}
		outcome := outcomes[0]
		outcomes = outcomes[1:]
		return outcome
	}}

	var reported []error
	chore.Run(ctx, func(err error) { reported = append(reported, err) })
	if want := []error{first, third}; !slices.Equal(reported, want) {
		t.Errorf("got %v, want %v", reported, want)
	}
}
