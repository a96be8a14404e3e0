package studies

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/research/compare"
)

// Command names the hidden command that must call Perform.
const Command = "perform-study"

// An order is what the daemon sends to a study's process.
type order struct {
	URL   string
	Token string
	Job   studyJob
}

// A report is what comes back: one for each part, then a last one.
type report struct {
	Part           catalog.StudyPart
	Last           bool
	Class, Failure string
}

// run starts a study's process, and gives store the way to its parts.
func run(ctx context.Context, o order, store func(next func() (catalog.StudyPart, error)) error) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, self, Command)
	cmd.Stderr = &stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return err
	}
	if err := startAtLowPriority(cmd); err != nil {
		return err
	}
	_ = gob.NewEncoder(stdin).Encode(o) // if the process is gone, its reports will say so

	var broken bool
	reports := gob.NewDecoder(stdout)
	err = store(func() (catalog.StudyPart, error) {
		var r report
		broken = reports.Decode(&r) != nil
		switch {
		case broken:
			return r.Part, io.ErrUnexpectedEOF
		case r.Failure != "":
			return r.Part, fault.Named(r.Class).Errorf("%s", r.Failure)
		case r.Last:
			return r.Part, io.EOF
		}
		return r.Part, nil
	})
	cancel()
	exit := cmd.Wait()
	if broken {
		return fmt.Errorf("its process ended early, perhaps for lack of memory: %w: %.2000s", cmp.Or(exit, err), &stderr)
	}
	return err
}

// Perform is a study's process. It ends when stdin does, so it never outlives its daemon.
func Perform(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	var o order
	if err := gob.NewDecoder(stdin).Decode(&o); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, stdin)
		cancel()
	}()
	reports, last := gob.NewEncoder(stdout), report{Last: true}
	if err := o.perform(ctx, func(p compare.Part) error { return reports.Encode(report{Part: catalog.StudyPart(p)}) }); err != nil {
		last.Class, last.Failure = fault.Of(err).Name, err.Error()
	}
	return reports.Encode(last)
}

func (o order) perform(ctx context.Context, put func(compare.Part) error) error {
	source, err := (&client.Client{URL: o.URL, Token: o.Token}).Release(ctx, o.Job.Collection, o.Job.Release)
	if err != nil {
		return err
	}
	plan, current := o.Job.plan(source)
	if !current {
		return fault.Conflict.Errorf("an input was withdrawn, or acervo upgraded, since the study was ordered")
	}
	return plan.Run(ctx, source, put)
}
