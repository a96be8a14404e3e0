package main

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ingeotec/acervo/internal/testbed/kerastest"
)

func init() {
	// bilma FILE SEED writes a model, and bilma FILE writes the vocabulary that fits it.
	commands["bilma"] = func(ts *testscript.TestScript, _ bool, args []string) {
		data := kerastest.Vocabulary()
		if len(args) > 1 {
			seed, err := strconv.ParseUint(args[1], 10, 64)
			ts.Check(err)
			data = kerastest.Model(seed)
		}
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o755))
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o644))
	}
}
