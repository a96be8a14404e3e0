package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ingeotec/acervo/internal/testbed"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

// commands are what scripts can use beside testscript's own. Each test file adds its own.
var commands = map[string]func(ts *testscript.TestScript, neg bool, args []string){}

func init() {
	// exits STATUS PROGRAM ARG... runs a program that must end with that status.
	commands["exits"] = func(ts *testscript.TestScript, _ bool, args []string) {
		status := 0
		err := ts.Exec(args[1], args[2:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			status, err = exit.ExitCode(), nil
		}
		ts.Check(err)
		if strconv.Itoa(status) != args[0] {
			ts.Fatalf("exit status %d, want %s", status, args[0])
		}
	}
	// reference VAR NAME sets a variable to the path of some reference data.
	commands["reference"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], testbed.Reference(testOf(ts), args[1]))
	}
	// labpython VAR sets a variable to the Python that has PyTorch, transformers and datasets.
	commands["labpython"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], testbed.LabPython(testOf(ts)))
	}
	// tool VAR NAME sets a variable to the path of an outside program.
	commands["tool"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], testbed.Tool(testOf(ts), args[1]))
	}
}

type testKey struct{}

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }

func TestScripts(t *testing.T) { testscript.Run(t, scriptsIn(t, filepath.Join("testdata", "script"))) }

func scriptsIn(t *testing.T, dir string) testscript.Params {
	binary, err := testbed.Binary()
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir:           dir,
		Cmds:          commands,
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			env.Vars = append(env.Vars, testbed.Offline...)
			env.Setenv("PATH", strings.Join([]string{filepath.Dir(binary), env.Getenv("PATH")}, string(os.PathListSeparator)))
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("ROOT", testbed.Root())
			// No script reaches a daemon that it did not start.
			env.Setenv("ACERVO_DATA", filepath.Join(env.WorkDir, ".data"))
			env.Setenv("ACERVO_URL", "http://127.0.0.1:0")
			return nil
		},
	}
}
