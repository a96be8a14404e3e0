package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/testbed"
)

func init() {
	suites["jsonl"] = jsonlSuite
	suites["parquet"] = parquetSuite
}

const tablesDefinition = `
name: tables
kinds:
  - name: data
    format: %[1]s
    variants:
      - {name: train, path: "train-*.%[1]s"}
      - {name: validation, path: "validation-*.%[1]s"}
      - {name: test, path: "test-*.%[1]s"}
`

const datasetsPrepares = `
import shutil, sys, datasets
datasets.load_dataset("json", data_files={s: f"{sys.argv[1]}/{s}-*" for s in ["train", "validation", "test"]}, cache_dir=sys.argv[2])
shutil.rmtree(sys.argv[2])
`

const pyarrowReads = `
import glob, sys, pyarrow.parquet
for name in glob.glob(sys.argv[1] + "/*.parquet"):
    pyarrow.parquet.read_table(name)
`

// Tables of paragraphs, and of tens of millions of short rows.
var tableShapes = []struct {
	name  string
	words int // in a row
}{{"paragraphs", 100}, {"short rows", 6}}

// jsonlSuite times `check` of three splits, with every rule and digest, beside
// datasets turning them into its Arrow files. Both are whole processes.
func jsonlSuite(b *bench) {
	b.compareTables("jsonl", "JSON Lines", "`datasets` preparing it", "2x", func(dir string) *exec.Cmd {
		return b.labPython("-c", datasetsPrepares, dir, b.scratch())
	})
}

// parquetSuite does so beside pyarrow only reading each file, on all its threads.
func parquetSuite(b *bench) {
	b.compareTables("parquet", "Parquet", "pyarrow reading it", "1x, aiming at 2x", func(dir string) *exec.Cmd {
		return b.labPython("-c", pyarrowReads, dir)
	})
}

func (b *bench) compareTables(format, title, peer, goal string, peerCommand func(dir string) *exec.Cmd) {
	definition := filepath.Join(b.scratch(), "tables.yaml")
	b.check(os.WriteFile(definition, fmt.Appendf(nil, tablesDefinition, format), 0o644))
	for _, shape := range tableShapes {
		dir := b.input(fmt.Sprint(format, "-", shape.words), func(dir string) {
			b.time(b.labPython(filepath.Join(testbed.Root(), "bench", "tables.py"), format, dir, "2000000000", fmt.Sprint(shape.words)))
		})
		b.warm(dir)
		b.compare(fmt.Sprintf("`check` of 2 GB of %s, in %s", title, shape.name), peer, goal+", under 300 MB",
			func() timing { return b.time(b.acervo("check", dir, "--collection", definition)) },
			func() timing { return b.time(peerCommand(dir)) })
	}
}

func (b *bench) labPython(args ...string) *exec.Cmd {
	python, err := testbed.FindLabPython()
	b.check(err)
	cmd := b.command(python, args...)
	cmd.Env = append(cmd.Env, "HF_HUB_OFFLINE=1", "HF_HOME="+b.scratch())
	return cmd
}
