package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/testbed"
)

func init() { suites["check"] = checkSuite }

const pandasReads = `
import glob, sys, pandas
for name in glob.glob(sys.argv[1] + "/voc/*.gz") + glob.glob(sys.argv[1] + "/messages/sample/*.gz"):
    pandas.read_csv(name, sep="\t", na_filter=False)
`

// checkSuite times `check` of the published samples and vocabularies, with
// every rule and digest, beside pandas only reading them with its C parser.
// Both are whole processes. It then takes check's peak memory on the same
// files grown to ten times their rows.
func checkSuite(b *bench) {
	published := testbed.ReferencePath("data/regional-spanish")
	b.compare("`check` of the published samples and vocabularies", "pandas reading them", "2x",
		func() timing { return b.time(b.acervo("check", published)) },
		func() timing { return b.time(b.command(b.tool("python"), "-c", pandasReads, published)) })

	tenfold := b.input("tenfold-tables", func(dir string) {
		b.grow(filepath.Join(published, "voc"), dir, tenfoldVocabulary)
		b.grow(filepath.Join(published, "messages", "sample"), dir, tenfoldSample)
	})
	run := b.time(b.acervo("check", tenfold))
	b.row("`check` of ten times their rows", run.String(), "", humanize.Bytes(run.peak), "under 200 MB")
}

// grow rewrites each file of a folder into another, gzipped.
func (b *bench) grow(from, to string, rewrite func(io.Writer, io.Reader) error) {
	entries, err := os.ReadDir(from)
	b.check(err)
	for _, entry := range entries {
		file, err := os.Open(filepath.Join(from, entry.Name()))
		b.check(err)
		b.check(durable.Write(filepath.Join(to, entry.Name()), 0o644, func(w io.Writer) error {
			zip := gzip.NewWriter(w)
			b.check(rewrite(zip, file))
			return zip.Close()
		}))
		b.check(file.Close())
	}
}

// tenfoldVocabulary gives each token ten endings.
func tenfoldVocabulary(w io.Writer, r io.Reader) error {
	var entries []vocabulary.Entry
	if _, err := vocabulary.Each(r, func(e vocabulary.Entry) { entries = append(entries, e) }); err != nil {
		return err
	}
	return vocabulary.Write(w, func(yield func(vocabulary.Entry) bool) {
		for i := range 10 * len(entries) {
			e := entries[i%len(entries)]
			if e.Token += strconv.Itoa(i / len(entries)); !yield(e) {
				return
			}
		}
	}, false)
}

// tenfoldSample gives each tweet ten numbers within its millisecond.
func tenfoldSample(w io.Writer, r io.Reader) error {
	var ids []int64
	err := sample.Each(r, func(id int64) {
		for i := range int64(10) {
			ids = append(ids, id+i*101)
		}
	})
	if err != nil {
		return err
	}
	return sample.Write(w, slices.Values(ids))
}
