package main

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ingeotec/acervo/internal/testbed"
)

// operations returns the operator's page's blocks of commands, by the name after "```sh".
func operations(t testing.TB) map[string]string {
	page, err := os.ReadFile(filepath.Join(testbed.Root(), "docs", "reference", "operating.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := map[string]string{}
	for _, match := range regexp.MustCompile("(?s)```sh ?([^\n]*)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks[match[1]] = match[2]
	}
	return blocks
}

func init() {
	// operate NAME runs that block of docs/reference/operating.md.
	commands["operate"] = func(ts *testscript.TestScript, neg bool, args []string) {
		block, ok := operations(testOf(ts))[args[0]]
		if !ok {
			ts.Fatalf("docs/reference/operating.md has no block %q", args[0])
		}
		if err := ts.Exec("sh", "-ec", block); (err != nil) != neg {
			ts.Fatalf("%s ended with %v", args[0], err)
		}
	}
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

func TestEveryOperationIsRun(t *testing.T) {
	names, _ := filepath.Glob("testdata/script/operating_*.txtar")
	var scripts strings.Builder
	for _, name := range names {
		script, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		scripts.Write(script)
	}
	for name := range operations(t) {
		if !strings.Contains(scripts.String(), "\noperate "+name+"\n") {
			t.Errorf("no script runs the block %q of docs/reference/operating.md", name)
		}
	}
}
