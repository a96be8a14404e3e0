package main

import (
	"net"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ingeotec/acervo/internal/testbed"
)

func init() {
	// onpath PROGRAM puts an outside program on the PATH, without its neighbours.
	commands["onpath"] = func(ts *testscript.TestScript, _ bool, args []string) {
		dir := testOf(ts).TempDir()
		ts.Check(os.Symlink(testbed.Tool(testOf(ts), args[0]), filepath.Join(dir, args[0])))
		ts.Setenv("PATH", dir+string(os.PathListSeparator)+ts.Getenv("PATH"))
	}
	// database VAR sets a variable to the URL of an empty database.
	commands["database"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], testbed.Database(testOf(ts)))
	}
	// address VAR sets a variable to a free address on loopback.
	commands["address"] = func(ts *testscript.TestScript, _ bool, args []string) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		ts.Check(err)
		ts.Setenv(args[0], listener.Addr().String())
		ts.Check(listener.Close())
	}
	// optin VAR takes a variable from outside, and skips the script if it is not set.
	commands["optin"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if os.Getenv(args[0]) == "" {
			testOf(ts).Skipf("set %s to run this", args[0])
		}
		ts.Setenv(args[0], os.Getenv(args[0]))
	}
}
