package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/testbed"
)

// A bench runs one suite. As in a test, a step that fails ends the suite.
type bench struct {
	rounds   int
	dir      string
	cleanups []func()
}

type failure struct{ error }

func (b *bench) check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func (b *bench) cleanup(f func()) { b.cleanups = append(b.cleanups, f) }

func (b *bench) run(suite func(*bench)) (err error) {
	defer func() {
		for _, cleanup := range slices.Backward(b.cleanups) {
			cleanup()
		}
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r
		default:
			panic(r)
		}
	}()
	b.check(os.MkdirAll(b.dir, 0o755))
	suite(b)
	return nil
}

// scratch returns an empty folder that is removed when the suite ends.
func (b *bench) scratch() string {
	dir, err := os.MkdirTemp(b.dir, "scratch-")
	b.check(err)
	b.check(os.Chmod(dir, 0o755))
	b.cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// input returns a folder that fill makes on first use, and later runs find.
func (b *bench) input(name string, fill func(dir string)) string {
	dir := filepath.Join(b.dir, name)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		unfinished := b.scratch()
		fill(unfinished)
		b.check(os.Rename(unfinished, dir))
	}
	return dir
}

// models returns a region's real-size fastText models and their vocabulary.
func (b *bench) models() string { return b.regionModels("CR", "CR") }

// regionModels trains a region's models on text drawn from a reference vocabulary.
func (b *bench) regionModels(region, vocabulary string, options ...string) string {
	return b.input("models-"+region, func(dir string) {
		args := []string{testbed.ReferencePath("tools/make-models"), testbed.ReferencePath("data/regional-spanish/voc/" + vocabulary + ".tsv.gz"), region, dir}
		b.time(b.command(b.tool("python"), append(args, options...)...))
	})
}

// warm puts folders' files in the page cache, from which an idle machine may have dropped them.
func (b *bench) warm(dirs ...string) {
	for _, dir := range dirs {
		b.time(b.command("find", dir, "-type", "f", "-exec", "cat", "{}", "+"))
	}
}

func (b *bench) tool(name string) string {
	path, err := testbed.FindTool(name)
	b.check(err)
	return path
}

func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), testbed.Offline...)
	return cmd
}

// acervo returns a command with an empty cache and no pinned keys.
func (b *bench) acervo(args ...string) *exec.Cmd {
	binary, err := testbed.Binary()
	b.check(err)
	cmd := b.command(binary, args...)
	cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+b.scratch(), "XDG_CONFIG_HOME="+b.scratch())
	return cmd
}

// A timing is one run of one side.
type timing struct {
	wall time.Duration
	peak uint64 // bytes of memory
}

func (t timing) String() string {
	if t.peak == 0 {
		return fmt.Sprintf("%.3g s", t.wall.Seconds())
	}
	return fmt.Sprintf("%.3g s, %s", t.wall.Seconds(), humanize.Bytes(t.peak))
}

// time runs commands one after another. Each must succeed.
func (b *bench) time(cmds ...*exec.Cmd) (t timing) {
	for _, cmd := range cmds {
		// A child inherits this process's peak of memory, so that is brought down first.
		debug.FreeOSMemory()
		b.check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
		var stderr bytes.Buffer
		cmd.Stderr = &stderr
		start := time.Now()
		if err := cmd.Run(); err != nil {
			b.check(fmt.Errorf("%s: %w\n%s", cmd, err, &stderr))
		}
		t.wall += time.Since(start)
		t.peak = max(t.peak, uint64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)<<10)
	}
	return t
}

func (b *bench) timeCall(call func() error) timing {
	start := time.Now()
	b.check(call())
	return timing{wall: time.Since(start)}
}

// medians runs the sides in turn, round after round, and returns each one's
// median time with its highest peak.
func (b *bench) medians(sides ...func() timing) []timing {
	runs, medians := make([][]timing, len(sides)), make([]timing, len(sides))
	for range b.rounds {
		for i, side := range sides {
			run := side()
			runs[i], medians[i].peak = append(runs[i], run), max(medians[i].peak, run.peak)
		}
	}
	for i := range sides {
		slices.SortFunc(runs[i], func(x, y timing) int { return cmp.Compare(x.wall, y.wall) })
		medians[i].wall = runs[i][b.rounds/2].wall
	}
	return medians
}

// compare times two sides and prints their row.
func (b *bench) compare(work, peer, goal string, ours, theirs func() timing) {
	m := b.medians(ours, theirs)
	b.ratio(work, peer, goal, m[0], m[1])
}

// ratio prints how many times faster ours was.
func (b *bench) ratio(work, peer, goal string, ours, theirs timing) {
	b.row(work, ours.String(), peer+": "+theirs.String(), fmt.Sprintf("%.2fx", theirs.wall.Seconds()/ours.wall.Seconds()), goal)
}

func (b *bench) row(work, ours, peer, result, goal string) {
	fmt.Printf("| %s | %s | %s | %s | %s |\n", work, ours, peer, result, goal)
}
