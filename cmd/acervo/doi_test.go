package main

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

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

func TestOfTwoDepositsAtOnceTheLoserDeletesItsDraft(t *testing.T) {
	u := newUser(t)
	u.collection = "cited"
	u.write("cited.yaml", []byte(`{name: cited, authors: [Ana Ruiz], regions: [A], kinds: [{name: data, format: bytes, path: "{region}.dat"}],
		citation: {title: A paper, authors: [Ana Ruiz], year: 2024, doi: 10.9999/paper}}`))
	u.run("collection", "add", "cited.yaml")
	u.write("out/A.dat", []byte("a"))
	u.run("publish", "out", "--release", "v1")

	service := inveniotest.Start(t)
	service.Set(func() { service.SearchLags = true }) // so that neither run finds the other's draft
	deposit := func() ([]byte, error) {
		cmd := u.command("doi", "v1", "--service", service.URL, "--yes")
		cmd.Env = append(cmd.Env, "ACERVO_DOI_TOKEN="+inveniotest.Token)
		return cmd.CombinedOutput()
	}
	u.proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if said, err := deposit(); err != nil {
			t.Errorf("the run that overtook the other: %v\n%s", err, said)
		}
		server.ServeHTTP(w, r)
	}, 1, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/deposit") })
	if said, err := deposit(); err == nil || !strings.Contains(string(said), "another run is depositing v1") {
		t.Errorf("the run that was overtaken: %v\n%s", err, said)
	}

	published := service.Published()
	if len(published) != 1 || service.Drafts() != 0 {
		t.Fatalf("the service has %d records and %d drafts", len(published), service.Drafts())
	}
	// The record points to the paper, and not to a page on loopback.
	const related = `"related_identifiers":[{"scheme":"doi","identifier":"10.9999/paper","relation_type":{"id":"issupplementto"}}]`
	if metadata := string(published[0].Metadata); !strings.Contains(metadata, related) {
		t.Errorf("the record has %s", metadata)
	}
}
