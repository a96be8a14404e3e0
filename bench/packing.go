package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/words"
)

func init() {
	suites["packed-bytes"] = packedBytesSuite
	suites["packed-cuba"] = func(b *bench) { b.overLink("Cuba's", b.cuba(), 200, "8x", "5x") }
	suites["packed-paraguay"] = func(b *bench) { b.overLink("Paraguay's", b.paraguay(), 200, "3.5x", "3.5x") }
	suites["packed-gigabit"] = func(b *bench) { b.overLink("Paraguay's", b.paraguay(), 1000, "2.5x", "2.5x") }
	suites["untuned"] = func(b *bench) {
		b.publishOnLoopback("Guatemala's", b.guatemala())
		b.overLink("Guatemala's", b.guatemala(), 1000, "2.5x", "2.5x")
	}
}

// guatemala is held out: measure on it, but never profile or tune on it.
func (b *bench) guatemala() string { return b.regionModels("GT", "GT") }

func (b *bench) cuba() string { return b.regionModels("CU", "CU") }

// paraguay has as many words as the published models. Its own vocabulary is not
// among the reference data, so they are Chile's most frequent.
func (b *bench) paraguay() string { return b.regionModels("PY", "CL", "--words", "124162") }

// through makes a command reach the daemon over a link.
func (l *link) through(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Env, "ACERVO_URL="+l.URL, "HF_ENDPOINT="+l.URL)
	return cmd
}

// packedBytesSuite counts every byte that crosses a link of 200 Mbit/s in a publish and in a pull.
func packedBytesSuite(b *bench) {
	definition := filepath.Join(b.scratch(), "weights.yaml")
	b.check(os.WriteFile(definition, []byte(`{name: weights, license: mit, regions: [CU], kinds: [{name: model, format: safetensors, path: "{region}.safetensors"}]}`), 0o644))
	for _, row := range []struct{ what, dir, collection, goal string }{
		{"Cuba's eight files", b.cuba(), "regional-spanish", "8%"},
		{"Paraguay's", b.paraguay(), "regional-spanish", "26%"},
		{"Guatemala's, to which nothing was tuned", b.guatemala(), "regional-spanish", "26%"},
		{"a bfloat16 model", b.bfloat16Model(), "weights", "70%"},
	} {
		d, to := b.daemon(), b.scratch()
		l := b.link(d.URL, 200)
		b.time(d.acervo("collection", "add", definition))
		size := b.folderSize(row.dir)
		moved := func(args ...string) int64 {
			b.time(l.through(d.acervo(append(args, "--collection", row.collection)...)))
			return l.moved.Swap(0)
		}
		up := moved("publish", row.dir, "--release", "v1", "--allow-missing")
		down := moved("pull", "v1", "--to", to)
		b.row("bytes moved for "+row.what, fmt.Sprintf("`publish` %s, `pull` %s", words.Bytes(up), words.Bytes(down)), "plain: "+words.Bytes(size),
			fmt.Sprintf("%.1f%%, %.1f%%", 100*float64(up)/float64(size), 100*float64(down)/float64(size)), row.goal)
		d.remove()
		b.check(os.RemoveAll(to))
	}
}

// overLink times publish and pull over a link that all connections share. The
// peers only wait for the link, for minutes, so each is timed once. They verify
// nothing and flush nothing. The peer of publish is curl alone, which fills the
// link for a server that keeps nothing: no tool that sends plain bytes can do better.
func (b *bench) overLink(whose, models string, megabits float64, pullGoal, publishGoal string) {
	var d daemon
	var l *link
	var daemonPeak int64
	publish := func() timing {
		if l != nil {
			d.remove()
		}
		d = b.daemon()
		l = b.link(d.URL, megabits)
		b.warm(models)
		syscall.Sync()
		t := b.time(l.through(d.acervo("publish", models, "--release", "v1", "--allow-missing")))
		daemonPeak = max(daemonPeak, d.peak())
		return t
	}
	to := b.scratch()
	download := func(cmd *exec.Cmd) timing {
		b.check(os.RemoveAll(to))
		b.warm(d.blobs())
		syscall.Sync()
		cmd.Env = append(cmd.Env, "HF_HOME="+b.scratch())
		return b.time(l.through(cmd))
	}
	pull := func() timing {
		t := download(d.acervo("pull", "v1", "--to", to))
		daemonPeak = max(daemonPeak, d.peak())
		return t
	}
	ours := b.medians(publish, pull)

	work := fmt.Sprintf("of %s models at %g Mbit/s", whose, megabits)
	b.ratio("`publish` "+work, "curl", publishGoal, ours[0], b.curlUpload(models, megabits))
	paths, list := b.releasePaths(d)
	all := l.URL + v1Files + "{" + strings.Join(paths, ",") + "}"
	b.ratio("`pull` "+work, "curl", pullGoal, ours[1], download(b.command("curl", "-fsS", "--parallel", "--create-dirs", "-o", to+"/#1", all)))
	b.ratio("", "`hf download`", pullGoal, ours[1], download(b.hfDownload(to)))
	b.ratio("", "rclone", pullGoal, ours[1], download(b.rcloneDownload(l.URL, list, to)))
	b.row("the daemon's memory during both", words.Bytes(daemonPeak), "", "", "under 300 MB")
}

func (b *bench) curlUpload(dir string, megabits float64) timing {
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer sink.Close()
	names, err := filepath.Glob(filepath.Join(dir, "*"))
	b.check(err)
	b.warm(dir)
	return b.time(b.command("curl", "-fsS", "--parallel", "-T", "{"+strings.Join(names, ",")+"}", b.link(sink.URL, megabits).URL+"/"))
}

func (b *bench) folderSize(dir string) (size int64) {
	entries, err := os.ReadDir(dir)
	b.check(err)
	for _, entry := range entries {
		info, err := entry.Info()
		b.check(err)
		size += info.Size()
	}
	return size
}

// bfloat16Model returns 268 MB of made-up weights: normal, with another spread in each row.
func (b *bench) bfloat16Model() string {
	const layers, side = 32, 2048
	return b.input("bfloat16", func(dir string) {
		var tensors []string
		for i := range layers {
			const size = 2 * side * side
			tensors = append(tensors, fmt.Sprintf(`"layer%d":{"dtype":"BF16","shape":[%d,%[2]d],"data_offsets":[%d,%d]}`, i, side, i*size, (i+1)*size))
		}
		header := "{" + strings.Join(tensors, ",") + "}"
		b.check(durable.Write(filepath.Join(dir, "CU.safetensors"), 0o644, func(file io.Writer) error {
			w := bufio.NewWriter(file) // Flush reports a failed write
			_, _ = w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...))
			random, row := rand.New(rand.NewPCG(1, 1)), make([]byte, 2*side)
			for range layers * side {
				spread := 0.02 * math.Exp(0.4*random.NormFloat64())
				for i := range side {
					weight := float32(spread * random.NormFloat64())
					binary.LittleEndian.PutUint16(row[2*i:], uint16(math.Float32bits(weight)>>16))
				}
				_, _ = w.Write(row)
			}
			return w.Flush()
		}))
	})
}
