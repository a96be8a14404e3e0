package format_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/release"
)

func TestEveryFormatIsNamedOnceAndPinned(t *testing.T) {
	all := format.All()
	for _, f := range all {
		if all.Get(f.Name) != f || f.Version < 1 {
			t.Errorf("%s needs a name of its own, and a Version", f.Name)
		}
		if pinned, _ := filepath.Glob("*/testdata/" + string(f.Name) + ".pinned"); len(pinned) != 1 {
			t.Errorf("%s needs a test that calls checktest.Pin", f.Name)
		}
	}
}

// A rule that its format does not list would work, but be absent from the manual.
func TestEveryRuleIsListedOnce(t *testing.T) {
	inFormats, _ := filepath.Glob("*/*.go")
	inEngine, _ := filepath.Glob("../check/*.go")
	definition := regexp.MustCompile(`\wRule\("([^"]+)"`)
	var defined, listed []string
	for _, name := range slices.Concat(inFormats, inEngine) {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range definition.FindAllStringSubmatch(string(source), -1) {
			defined = append(defined, match[1])
		}
	}
	defined = append(defined, release.StaleCard) // the core names this one
	slices.Sort(defined)
	for _, rule := range format.All().Rules() {
		listed = append(listed, rule.ID)
	}
	if diff := cmp.Diff(defined, listed); diff != "" {
		t.Errorf("-defined +listed:\n%s", diff)
	}
}

func TestTheCoreImportsNoFormat(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", "../check/...", "../release/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for dep := range strings.Lines(string(deps)) {
		if strings.Contains(dep, "acervo/internal/format") {
			t.Errorf("check or release depends on %s", dep)
		}
	}
}

func TestAFormatOfALaterProgramIsNotPassedAsSound(t *testing.T) {
	_, err := format.All().Inspect(check.Subject{Path: "a", Format: "later"}, strings.NewReader("data"), nil)
	if !errors.Is(err, fault.Invalid) {
		t.Errorf("got %v", err)
	}
}
