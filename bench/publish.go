package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/testbed"
)

func init() { suites["publish"] = func(b *bench) { b.publishOnLoopback("a region's", b.models()) } }

// publishOnLoopback gives each side a region's models in the page cache and an empty
// store. acervo's time has every check, in the command and again in the daemon,
// and ends when the release is durable; DVC's ends when `sync` does.
func (b *bench) publishOnLoopback(whose, models string) {
	var d daemon
	var cache string
	var daemonPeak int64
	publish := func(name string) timing {
		cmd := d.acervo("publish", models, "--release", name, "--allow-missing")
		cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+cache)
		return b.time(cmd)
	}
	first := func() timing {
		d, cache = b.daemon(), b.scratch()
		b.warm(models)
		syscall.Sync()
		return publish("v1")
	}
	again := func() timing {
		defer d.remove()
		t := publish("v2")
		daemonPeak = max(daemonPeak, d.peak())
		return t
	}
	m := b.medians(first, again, b.dvcAdd(models), b.bareWrite(models))
	b.ratio("`publish` of "+whose+" models, checked and durable", "`dvc add` and `sync`", "2x", m[0], m[2])
	b.ratio("", "a bare durable copy", "", m[0], m[3])
	b.ratio("the same again, under a new name", "the first time", "10x", m[1], m[0])
	b.row("the daemon's memory during both", words.Bytes(daemonPeak), "", "", "under 200 MB")
}

// dvcAdd times DVC on a copy of a folder, in a new repository.
func (b *bench) dvcAdd(files string) func() timing {
	return func() timing {
		dir := b.scratch()
		defer os.RemoveAll(dir)
		in := func(args ...string) *exec.Cmd {
			cmd := b.command(testbed.PeerPath("dvc"), args...)
			cmd.Dir, cmd.Env = dir, append(cmd.Env, "CI=true", "DVC_SITE_CACHE_DIR="+filepath.Join(dir, "site"))
			return cmd
		}
		b.time(in("init", "--no-scm"), in("config", "core.check_update", "false"), b.command("cp", "-r", files, filepath.Join(dir, "files")), b.command("sync"))
		return b.time(in("add", "files"), b.command("sync"))
	}
}

// bareWrite gives the disk's limit: a folder's files written past the page
// cache and flushed, with nothing hashed or checked.
func (b *bench) bareWrite(dir string) func() timing {
	names, err := filepath.Glob(filepath.Join(dir, "*"))
	b.check(err)
	return func() timing {
		to := b.scratch()
		defer os.RemoveAll(to)
		b.warm(dir)
		syscall.Sync()
		return b.timeCall(func() error {
			for _, name := range names {
				file, err := os.Open(name)
				b.check(err)
				b.check(durable.Write(filepath.Join(to, filepath.Base(name)), 0o644, func(w io.Writer) error {
					_, err := fanout.CopyToDisk(file, w)
					return errors.Join(err, file.Close())
				}))
			}
			return nil
		})
	}
}
