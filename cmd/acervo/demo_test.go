package main

import (
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ingeotec/acervo/internal/testbed/demo"
)

func init() {
	// demo DIR [SEED] writes the made-up release.
	commands["demo"] = func(ts *testscript.TestScript, _ bool, args []string) {
		seed, err := strconv.ParseUint(append(args, "1")[1], 10, 64)
		ts.Check(err)
		ts.Check(demo.Write(ts.MkAbs(args[0]), seed))
	}
	// demolab DIR writes the made-up lab's folder.
	commands["demolab"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(demo.WriteLab(ts.MkAbs(args[0])))
	}
}
