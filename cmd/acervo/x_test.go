package main

import (
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ingeotec/acervo/internal/testbed/xtest"
)

func init() {
	// x-api starts a stand-in for the X API, from which every tweet is gone.
	commands["x-api"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Setenv("ACERVO_X_URL", xtest.Start(testOf(ts)).URL)
		ts.Setenv("X_BEARER_TOKEN", xtest.Token)
	}
}
