package catalog

import (
	"errors"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/testbed"
)

func TestPoolerMustKeepSessions(t *testing.T) {
	database := testbed.Database(t)
	for _, settings := range []string{"pool_mode = transaction", "pool_mode = transaction\nserver_round_robin = 1", "pool_mode = statement"} {
		_, err := Open(t.Context(), testbed.PgBouncer(t, database, settings))
		if !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), "pool_mode=session") {
			t.Errorf("%q gives %v", settings, err)
		}
	}
	c, err := Open(t.Context(), testbed.PgBouncer(t, database, "pool_mode = session"))
	must(t, err)
	c.Close()
}
