package hubtest_test

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
)

func TestRealClient(t *testing.T) {
	h, dir := hubtest.Start(t), t.TempDir()
	h.Storage.Inject(testbed.Status(http.StatusBadGateway), 1, hubtest.Route(`PUT .*partNumber=12$`))
	h.Storage.Inject(testbed.CutReply, 1, hubtest.Route(`GET /cdn/`))
	h.Front.Inject(hubtest.RateLimit(0, 0), 1, hubtest.Route(`cursor=`))

	client := exec.Command(testbed.Tool(t, "python"), filepath.Join("testdata", "client.py"), dir)
	client.Env = slices.Concat(testbed.Offline, h.Env(), []string{"HOME=" + dir})
	if output, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if unmet := h.Front.Heal() + h.Storage.Heal(); unmet > 0 {
		t.Errorf("the client never met %d of the faults", unmet)
	}
}
