package main

import (
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
)

// hubs holds the scripts' stand-in Hubs, by their endpoints.
var hubs sync.Map

func startHub(ts *testscript.TestScript) {
	h := hubtest.Start(testOf(ts))
	hubs.Store(h.URL, h)
	for _, pair := range h.Env() {
		name, value, _ := strings.Cut(pair, "=")
		ts.Setenv(name, value)
	}
}

func init() {
	// hub start starts a stand-in Hub, and sets $HF_ENDPOINT and $HF_TOKEN.
	// hub damage REPO FILE changes a byte of the repo's LFS object that has the file's bytes.
	// hub holds REPO FILE checks that the repo's storage has the file's bytes.
	// hub fill puts the account over its quota.
	commands["hub"] = func(ts *testscript.TestScript, neg bool, args []string) {
		if args[0] == "start" {
			startHub(ts)
			return
		}
		value, _ := hubs.Load(ts.Getenv("HF_ENDPOINT"))
		h := value.(*hubtest.Hub)
		switch args[0] {
		case "fill":
			h.SetOverQuota(true)
		case "damage":
			ts.Check(h.Damage(args[1], digest.Of([]byte(ts.ReadFile(args[2])))))
		case "holds":
			if holds := h.Holds(args[1], digest.Of([]byte(ts.ReadFile(args[2])))); holds == neg {
				ts.Fatalf("the Hub holds %s: %v", args[2], holds)
			}
		default:
			ts.Fatalf("hub has no command %q", args[0])
		}
	}

	// cut VAR request|reply PATTERN sets a variable to a proxy of the daemon, which breaks
	// off the first matching request or its reply. The script must meet that fault.
	commands["cut"] = func(ts *testscript.TestScript, _ bool, args []string) {
		t, proxy := testOf(ts), testbed.NewProxy(testOf(ts), ts.Getenv("ACERVO_URL"))
		proxy.Inject(map[string]testbed.Fault{"request": testbed.CutRequest, "reply": testbed.CutReply}[args[1]], 1, hubtest.Route(args[2]))
		ts.Setenv(args[0], proxy.URL)
		ts.Defer(func() {
			if proxy.Heal() > 0 {
				t.Errorf("no request matched %s", args[2])
			}
		})
	}
}
