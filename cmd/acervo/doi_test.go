package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ingeotec/acervo/internal/testbed/inveniotest"
)

// invenios holds the stand-in of each script that started one.
var invenios sync.Map

func init() {
	// invenio start starts a stand-in for InvenioRDM at $INVENIO. The other words set it up or look into it.
	commands["invenio"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if args[0] == "start" {
			server := inveniotest.Start(testOf(ts))
			invenios.Store(ts, server)
			ts.Setenv("INVENIO", server.URL)
			ts.Setenv("ACERVO_DOI_TOKEN", inveniotest.Token)
			return
		}
		stored, _ := invenios.Load(ts)
		server := stored.(*inveniotest.Server)
		switch args[0] {
		case "records": // prints those that are published
			for _, r := range server.Published() {
				fmt.Fprintf(ts.Stdout(), "%s of %s %s %s\n", r.DOI, r.Parent, slices.Sorted(maps.Keys(r.Files)), r.Metadata)
			}
			fmt.Fprintln(ts.Stdout(), "total", len(server.Published()))
		case "prefix":
			server.Set(func() { server.Prefix = args[1] })
		case "corrupt":
			server.Set(func() { server.Corrupt = args[1] == "on" })
		case "interrupt":
			interruptDeposits(ts, server)
		}
	}
}

// interruptDeposits loses the reply to each request of a deposit in turn, while searches
// find nothing. A second run must leave each new release of c with exactly one record.
func interruptDeposits(ts *testscript.TestScript, server *inveniotest.Server) {
	for n, interrupted := 1, true; interrupted; n++ {
		name := "cut" + strconv.Itoa(n)
		ts.Check(ts.Exec("acervo", "publish", "--from", "latest", "--release", name, "--collection", "c"))
		before := server.Published()
		deposit := []string{"doi", name, "--collection", "c", "--service", server.URL, "--yes"}

		server.Set(func() { server.FailAt, server.SearchLags = n, true })
		interrupted = ts.Exec("acervo", deposit...) != nil
		server.Set(func() { server.FailAt = 0 })
		ts.Check(ts.Exec("acervo", deposit...))

		after := server.Published()
		if len(after) != len(before)+1 || after[len(before)].Parent != before[0].Parent || len(after[len(before)].Files) != 4 {
			ts.Fatalf("after losing reply %d there are %d records, and there were %d", n, len(after), len(before))
		}
		if !interrupted && n < 15 {
			ts.Fatalf("a deposit took only %d requests", n-1)
		}
	}
	server.Set(func() { server.SearchLags = false })
}
