package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/testbed"
)

// A daemon is `acervo serve` on an empty data folder. It ends with the suite.
type daemon struct {
	*testbed.Daemon
	bench *bench
}

func (b *bench) daemon(env ...string) daemon {
	d := daemon{&testbed.Daemon{Data: filepath.Join(b.scratch(), "data"), Env: env}, b}
	b.check(d.Start())
	b.cleanup(d.Stop)
	return d
}

// acervo returns a command that reaches the daemon as its owner.
func (d daemon) acervo(args ...string) *exec.Cmd {
	cmd := d.bench.acervo(args...)
	cmd.Env = append(cmd.Env, d.ClientEnv()...)
	return cmd
}

func (d daemon) blobs() string { return filepath.Join(d.Data, "blobs") }

func (d daemon) restart(settings string) {
	d.Stop()
	d.Settings = settings
	d.bench.check(d.Start())
}

// remove frees the daemon's disk before the suite ends.
func (d daemon) remove() {
	d.Stop()
	d.bench.check(os.RemoveAll(d.Data))
}

// peak returns the most memory that the daemon has used since the last call. Its Postgres is not counted.
func (d daemon) peak() int64 {
	peak := d.proc("status", "VmHWM") << 10
	d.bench.check(os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", d.PID()), []byte("5"), 0))
	return peak
}

// proc reads a number from one of the daemon's files in /proc.
func (d daemon) proc(file, field string) (n int64) {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", d.PID(), file))
	d.bench.check(err)
	_, after, _ := strings.Cut(string(data), field+":")
	_, err = fmt.Sscan(after, &n)
	d.bench.check(err)
	return n
}
