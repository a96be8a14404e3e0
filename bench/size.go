package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/testbed/demo"
)

func init() { suites["full-size"] = fullSizeSuite }

// fullSizeSuite takes the made-up release of 279 cells through its life once,
// with its 300d models grown by rows of random weights: ALL.bin to 6.5 GB, and
// the whole to 21 GB. The mirror is a folder on the same disk, whose copies are
// read back as they are made. It needs 45 GB of disk.
func fullSizeSuite(b *bench) {
	source, mirror := b.scratch(), b.scratch()
	var total int64
	for path, data := range demo.Files(1) {
		size := int64(len(data))
		if code, ok := strings.CutSuffix(filepath.Base(path), ".bin"); code == "ALL" {
			size = 6.5e9
		} else if ok && !strings.Contains(code, "-") {
			size = 560e6
		}
		b.check(writeGrown(filepath.Join(source, path), data, size))
		total += size
	}
	syscall.Sync()

	d := b.daemon()
	step := func(work string, args ...string) {
		t := b.time(d.acervo(args...))
		b.row(fmt.Sprintf("%s, %s", work, words.Bytes(total)), fmt.Sprintf("%s; the daemon %s", t, words.Bytes(d.peak())), "",
			fmt.Sprintf("120 GB in %s", (time.Duration(float64(t.wall)*120e9/float64(total))).Round(time.Second)), "")
	}
	step("`publish`", "publish", source, "--release", "v1")
	b.check(os.RemoveAll(source))
	d.restart(fmt.Sprintf("mirrors: [{name: nas, type: folder, path: %q}]", mirror))
	step("`sync --wait` to a folder", "sync", "--wait")
	step("`scrub --deep` of the store and that mirror", "scrub", "--deep")
	b.check(os.RemoveAll(mirror))
	step("`pull`", "pull", "v1", "--to", b.scratch())
}

// writeGrown writes a file, and grows a fastText model with no n-grams to about
// size by giving it buckets, which none of its words use.
func writeGrown(name string, data []byte, size int64) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil || size == int64(len(data)) {
		return errors.Join(err, os.WriteFile(name, data, 0o644))
	}
	le := binary.LittleEndian
	dim, wordCount := int(le.Uint32(data[8:])), int(le.Uint32(data[68:]))
	block := make([]byte, 0, 4*dim*1000)
	for len(block) < cap(block) {
		block = le.AppendUint32(block, math.Float32bits(rand.Float32()-0.5))
	}
	blocks, matrix := int(size)/len(block), 17+4*dim*wordCount
	le.PutUint32(data[40:], uint32(1000*blocks))
	le.PutUint64(data[len(data)-2*matrix+1:], uint64(wordCount+1000*blocks))

	file, err := os.Create(name)
	if err != nil {
		return err
	}
	_, err = file.Write(data[:len(data)-matrix])
	for ; blocks > 0 && err == nil; blocks-- {
		_, err = file.Write(block)
	}
	if err == nil {
		_, err = file.Write(data[len(data)-matrix:])
	}
	return errors.Join(err, file.Close())
}
