package sync_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/hubtest"
)

func TestArchivedCopiesAreNoDamage(t *testing.T) {
	t.Parallel()
	server := testbed.NewS3(t, testbed.MinIO)
	proxy := testbed.NewProxy(t, server.URL)
	r := newRig(t, "mirrors:"+s3Mirror(proxy.URL), server.Env...)
	r.publish("v1", "--wait")
	proxy.Inject(testbed.Archived, testbed.Always, hubtest.Route(`^GET \S*/data/`))

	report, err := r.api().Scrub(t.Context(), api.Scrub{Deep: true}, nil)
	r.must(err)
	if !report.OK || len(report.Damage) > 0 || len(report.Unread) != 1 {
		t.Fatalf("the scrub gives %+v", report)
	}
	if unread := report.Unread[0]; unread.Copies != 3 || !strings.Contains(unread.Reason, "archive storage class") {
		t.Errorf("got %+v", unread)
	}

	// The service copies nothing out of an archive either.
	proxy.Inject(testbed.Archived, testbed.Always, func(r *http.Request) bool { return r.Header.Get("X-Amz-Copy-Source") != "" })
	r.publish("v2", "--wait")
}
