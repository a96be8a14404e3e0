package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/base/words"
)

func init() { suites["vectors"] = vectorsSuite }

// vectorsSuite times a request for 10,000 words, one in ten of them unknown, to a daemon on
// loopback. fastText loads the same model from the page cache, and must print the same digits.
func vectorsSuite(b *bench) {
	const count = 10_000
	models, alone := b.paraguay(), b.scratch()
	model := filepath.Join(models, "PY.bin")
	var list strings.Builder
	row := 0
	b.eachRow(filepath.Join(models, "PY-8d.vec"), func(line []byte) {
		word, _, _ := bytes.Cut(line, []byte(" "))
		switch {
		case row >= 10*count || row%10 != 0:
		case row%100 == 0:
			fmt.Fprintf(&list, "%sQ\n", word)
		default:
			fmt.Fprintf(&list, "%s\n", word)
		}
		row++
	})

	d := b.daemon()
	b.check(os.Link(model, filepath.Join(alone, "PY.bin")))
	b.time(d.acervo("publish", alone, "--release", "v1", "--allow-missing"))
	b.warm(d.blobs(), model)
	d.peak()

	var ours, theirs bytes.Buffer
	b.compare("vectors of 10,000 words from a model of 2.7 GB", "fastText loading it and printing them", "5x",
		func() timing {
			ours.Reset()
			cmd := d.acervo("export", "vec", "v1", "fasttext/PY.bin", "--words", "-")
			cmd.Stdin, cmd.Stdout = strings.NewReader(list.String()), &ours
			return b.time(cmd)
		},
		func() timing {
			theirs.Reset()
			cmd := b.command(b.tool("fasttext"), "print-word-vectors", model)
			cmd.Stdin, cmd.Stdout = strings.NewReader(list.String()), &theirs
			return b.time(cmd)
		})
	if ours.String() != fmt.Sprintf("%d 300\n%s", count, &theirs) {
		b.check(fmt.Errorf("the vectors of %s differ from fastText's", model))
	}
	b.row("the daemon's memory meanwhile", words.Bytes(d.peak()), "", "", "under 300 MB")
}
