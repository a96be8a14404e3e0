package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/words"
)

func init() {
	suites["files"] = filesSuite
	suites["more-files"] = moreFilesSuite
}

const manyDefinition = `name: many
regions: [DZ, MA, TN, EG]
kinds:
  - {name: clips, format: bytes, path: "clips/{region}/"}
`

// manyFiles returns a folder of so many files of random bytes, in four cells,
// with its definition in many.yaml.
func (b *bench) manyFiles(count, size int) string {
	return b.input(fmt.Sprintf("many-%d-of-%d", count, size), func(dir string) {
		b.check(os.WriteFile(filepath.Join(dir, "many.yaml"), []byte(manyDefinition), 0o644))
		random, data := rand.NewChaCha8([32]byte{}), make([]byte, size)
		for i := range count {
			folder := filepath.Join(dir, "clips", []string{"DZ", "MA", "TN", "EG"}[i%4], fmt.Sprint(i/4000))
			b.check(os.MkdirAll(folder, 0o755))
			_, _ = random.Read(data[1:]) // the first byte stays 0, so that none starts as an archive or a pickle
			b.check(os.WriteFile(filepath.Join(folder, fmt.Sprintf("%06d.bin", i)), data, 0o644))
		}
	})
}

// filesSuite publishes 20,000 files of 50 kB into an empty store, then pulls
// them. Every side starts with its input in the page cache, and ends when the bytes are durable.
// `hf download` takes minutes, so it is timed once.
func filesSuite(b *bench) {
	files := b.manyFiles(20_000, 50_000)
	var d daemon
	var daemonPeak int64
	publish := func() timing {
		if d.Daemon != nil {
			d.remove()
		}
		d = b.daemon()
		b.warm(files)
		syscall.Sync()
		t := b.time(d.acervo("publish", files, "--collection", filepath.Join(files, "many.yaml"), "--release", "v1"))
		daemonPeak = max(daemonPeak, d.peak())
		return t
	}
	b.compare("`publish` of 20,000 files of 50 kB", "`dvc add` and `sync`", "2x", publish, b.dvcAdd(files))
	b.row("the daemon's memory meanwhile", words.Bytes(daemonPeak), "", "", "under 300 MB")

	download := func(program func(to string) *exec.Cmd) func() timing {
		return func() timing {
			to := b.scratch()
			defer os.RemoveAll(to)
			b.warm(d.blobs())
			syscall.Sync()
			cmd := program(to)
			cmd.Env = append(cmd.Env, "HF_ENDPOINT="+d.URL, "HF_HOME="+b.scratch())
			return b.time(cmd, b.command("sync"))
		}
	}
	pull := download(func(to string) *exec.Cmd { return d.acervo("pull", "v1", "--collection", "many", "--to", to) })
	hf := download(func(to string) *exec.Cmd {
		return b.command(b.tool("hf"), "download", "acervo/many", "--revision", "v1", "--local-dir", to, "--quiet")
	})
	b.ratio("`pull` of them, verified and on disk", "`hf download`", "2x", b.medians(pull)[0], hf())
}

// onManyFiles has the commands and pages that a release's files bear on, in an order in which each can run once.
var onManyFiles = []string{
	"check FILES", "publish FILES --release v1", "publish CHANGE --release v2 --from v1", "check FILES/clips/DZ --against v1",
	"releases", "ls v1", "diff v1 v2", "cite v1", "table resources v1", "pull v1 --to COPY", "verify COPY", "pull v2 --to COPY",
	"scrub", "status", "gc",

	"/releases/many/v1", "/releases/many/v1/files/clips/DZ/", "/releases/many/v1/files/clips/DZ/0/000000.bin", "/diff/many?to=v2",
	"/releases/many", "/feed/many", "/releases/many/v1/about/croissant.json", "/releases/many/v1/about/picked.sha256?region=DZ",
	"/api/v1/collections/many/releases/v1", "/api/models/acervo/many/revision/v1", "/api/models/acervo/many/tree/v1/clips/DZ/0",
}

// moreFilesSuite takes 20,000 and then 100,000 files through each of those. The
// files are of 1 kB, so that what is timed is what each file costs, and not its bytes.
func moreFilesSuite(b *bench) {
	const few, many = 20_000, 100_000
	small, large := b.lifeOf(few), b.lifeOf(many)
	for i, step := range small {
		b.row("`"+step.work+"`", humanize.Comma(many)+" files: "+large[i].String(), humanize.Comma(few)+": "+step.String(),
			fmt.Sprintf("%.1f times as long", large[i].wall.Seconds()/step.wall.Seconds()), "at most 5")
	}
}

// A step is one piece of work, timed.
type step struct {
	work string
	timing
}

// lifeOf times onManyFiles on a new daemon, then a first sync to a folder, and a restore from there.
func (b *bench) lifeOf(count int) (steps []step) {
	files, nas, d := b.manyFiles(count, 1000), b.scratch(), b.daemon()
	pins := b.scratch() // verify needs the key that pull saw
	spelled := strings.NewReplacer("FILES", files, "CHANGE", b.manyFiles(1, 999), "COPY", b.scratch(), "NAS", nas)
	run := func(d daemon, work string) {
		syscall.Sync()
		if strings.HasPrefix(work, "/") {
			steps = append(steps, step{work, b.timeCall(func() error { return discard(d.URL + work) })})
			return
		}
		args := append(strings.Fields(spelled.Replace(work)), "--collection", filepath.Join(files, "many.yaml"))
		cmd := d.acervo(args...)
		cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME="+pins)
		steps = append(steps, step{work, b.time(cmd)})
	}
	b.warm(files)
	for _, work := range onManyFiles {
		run(d, work)
	}
	d.restart(fmt.Sprintf("mirrors: [{name: nas, type: folder, path: %q}]", nas))
	run(d, "sync --wait")
	d.remove()

	restored := b.daemon()
	defer restored.remove()
	run(restored, "restore --from NAS")
	return steps
}
