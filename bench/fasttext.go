package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/words"
)

func init() { suites["fasttext"] = benchFastText }

// benchFastText times check, which also hashes the file, against the peers
// merely loading it: gensim for a 300d .vec, and the fastText program for a
// .bin with the default buckets. The files are in the page cache and acervo's
// own cache is empty. export vec is timed against fastText printing the
// vectors of the same words, with the output of both thrown away.
func benchFastText(b *bench) {
	bin, vec := filepath.Join(b.models(), "CR.bin"), b.largeVec()
	size := func(name string) string {
		info, err := os.Stat(name)
		b.check(err)
		return words.Bytes(info.Size())
	}
	printVectors := func(model, input string) *exec.Cmd {
		cmd := b.command(b.tool("fasttext"), "print-word-vectors", model)
		cmd.Stdin = strings.NewReader(input)
		return cmd
	}

	const load = "import sys; from gensim.models import KeyedVectors; KeyedVectors.load_word2vec_format(sys.argv[1])"
	b.compare("`check` of a 300d `.vec` of "+size(vec), "gensim loading it", "20x",
		func() timing { return b.time(b.acervo("check", vec)) },
		func() timing { return b.time(b.command(b.tool("python"), "-c", load, vec)) })
	b.compare("`check` of a `.bin` of "+size(bin), "fastText loading it", "2x, in a tenth of the memory",
		func() timing { return b.time(b.acervo("check", bin)) },
		func() timing { return b.time(printVectors(bin, "")) })

	var dictionary strings.Builder
	b.eachRow(filepath.Join(b.models(), "CR-8d.vec"), func(row []byte) {
		word, _, _ := bytes.Cut(row, []byte(" "))
		fmt.Fprintf(&dictionary, "%s\n", word)
	})
	b.compare("`export vec` of that `.bin`", "fastText printing the vectors", "2x",
		func() timing { return b.time(b.acervo("export", "vec", bin)) },
		func() timing { return b.time(printVectors(bin, dictionary.String())) })
}

// largeVec returns the region's 300d .vec, grown past 300 MB by repeating
// every fourth vector under another word.
func (b *bench) largeVec() string {
	const name = "CR.vec"
	source := filepath.Join(b.models(), name)
	return filepath.Join(b.input("large-vec", func(dir string) {
		rows := 0
		b.eachRow(source, func([]byte) { rows++ })
		b.check(durable.Write(filepath.Join(dir, name), 0o644, func(file io.Writer) error {
			w := bufio.NewWriter(file)
			fmt.Fprintf(w, "%d 300\n", rows+rows/4)
			n := 0
			b.eachRow(source, func(row []byte) {
				fmt.Fprintf(w, "%s\n", row)
				if n++; n%4 == 0 {
					fmt.Fprintf(w, "again-%s\n", row)
				}
			})
			return w.Flush()
		}))
	}), name)
}

// eachRow visits the lines of a .vec after its header.
func (b *bench) eachRow(name string, visit func([]byte)) {
	file, err := os.Open(name)
	b.check(err)
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan(); lines.Scan(); {
		visit(lines.Bytes())
	}
	b.check(lines.Err())
}
