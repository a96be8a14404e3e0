package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const fixtures = "testdata/fixtures"

// TestFixtures opens what this and each earlier version saved with scripts/fixture.
// Each script runs on every fixture that has the part which it opens.
func TestFixtures(t *testing.T) {
	for script, part := range map[string]string{
		"open.txtar":    "catalog.sql.gz",
		"pulled.txtar":  "copy",
		"private.txtar": "private-mirror",
	} {
		parts, _ := filepath.Glob(filepath.Join(fixtures, "*", part))
		if len(parts) == 0 {
			t.Errorf("no fixture has %s", part)
		}
		for _, path := range parts {
			fixture := filepath.Dir(path)
			t.Run(filepath.Base(fixture)+"-"+part, func(t *testing.T) {
				t.Parallel()
				runOnFixture(t, filepath.Join(fixtures, script), fixture)
			})
		}
	}
}

// runOnFixture runs a script with a copy of the fixture in saved/.
func runOnFixture(t *testing.T, script, fixture string) {
	params := scriptsIn(t, "")
	params.Files = []string{script}
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := os.CopyFS(filepath.Join(env.WorkDir, "saved"), os.DirFS(fixture)); err != nil {
			return err
		}
		return setup(env)
	}
	testscript.Run(t, params)
}
