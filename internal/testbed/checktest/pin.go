package checktest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var rewritePins = flag.Bool("pin", false, "rewrite the record of what a format's inspections yield")

// Pin fails if a format's inspections have changed while its version has not,
// since caches would then go on giving the old ones. It inspects each sample as
// it is, gzipped, cut and damaged, and keeps the record in testdata/NAME.pinned.
func Pin(t *testing.T, f *check.Format, samples Texts) {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("other processors may round a sketch's last digits differently")
	}
	name := filepath.Join("testdata", string(f.Name)+".pinned")
	saved, _ := os.ReadFile(name)
	record := recordOf(t, f, samples)
	if string(saved) == record {
		return
	}
	if line := changedUnderOneVersion(string(saved), record); line != "" {
		t.Fatalf("the inspections of %s have changed; raise its Version, then run this with -pin. It no longer yields:\n%s", f.Name, line)
	}
	if !*rewritePins {
		t.Fatalf("%s is out of date; run this with -pin", name)
	}
	if err := os.MkdirAll("testdata", 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(record), 0o644); err != nil {
		t.Fatal(err)
	}
}

// changedUnderOneVersion returns a saved line that the record lacks, if both are
// of one version. Lines that the record adds are those of new samples.
func changedUnderOneVersion(saved, record string) string {
	before, after := strings.Split(saved, "\n"), strings.Split(record, "\n")
	if before[0] != after[0] {
		return ""
	}
	for _, line := range before {
		if !slices.Contains(after, line) {
			return line
		}
	}
	return ""
}

// recordOf gives the version, the rules and each inspection a line.
func recordOf(t *testing.T, f *check.Format, samples Texts) string {
	var record strings.Builder
	c := &collection.Collection{Kinds: []collection.Kind{{Format: f.Name}}}
	fmt.Fprintln(&record, "version", format.All().Subject(c, release.Artifact{}).Version)

	// A new rule may find something in a file that no sample resembles.
	var rules []string
	for _, rule := range f.Rules {
		if !strings.HasPrefix(rule.ID, "gate/") {
			rules = append(rules, rule.ID+":"+string(rule.Severity))
		}
	}
	slices.Sort(rules)
	fmt.Fprintln(&record, "rules", rules)

	for _, path := range slices.Sorted(maps.Keys(samples)) {
		add := func(how, path, data string) {
			got := InspectAs(t, f.Name, path, []byte(data))
			fmt.Fprintf(&record, "%s, %s: %s %q sketch %s\n", path, how, got.Facts, got.Findings, digest.Of(got.Sketch).Short())
		}
		data := samples[path]
		add("whole", path, data)
		add("gzipped", path+".gz", Gzipped(data))
		add("cut", path, data[:len(data)*2/3])
		for _, at := range []int{0, len(data) / 3, len(data) - 2} {
			add(fmt.Sprint("damaged at ", at), path, data[:at]+string([]byte{^data[at]})+data[at+1:])
		}
	}
	return record.String()
}
