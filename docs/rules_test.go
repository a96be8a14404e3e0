package docs

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/format"
)

var update = flag.Bool("update", false, "rewrite rules.md")

const rulesPreface = `# Rules

<!-- Generated from internal/check and internal/format by: go test ./docs -update -->

Each finding names one of these rules. An error fails [` + "`check`" + `](checking.md), and stops ` + "`publish`" + ` unless it is waived
with ` + "`--waive RULE:PATH=REASON`" + `. A warning fails only ` + "`check --strict`" + `.
`

func TestRulesPageIsCurrent(t *testing.T) {
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`).Replace
	page, group := rulesPreface, ""
	for _, rule := range format.All().Rules() {
		if prefix, _, _ := strings.Cut(rule.ID, "/"); prefix != group {
			group = prefix
			page += fmt.Sprintf("\n## %s\n\n| rule | severity | meaning | cure |\n|---|---|---|---|\n", group)
		}
		severity := string(rule.Severity)
		if rule.Absolute {
			severity += ", never waived"
		}
		page += fmt.Sprintf("| `%s` | %s | %s | %s |\n", rule.ID, severity, cell(rule.Meaning), cell(rule.Cure))
	}
	if *update {
		if err := os.WriteFile("reference/rules.md", []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if saved, _ := os.ReadFile("reference/rules.md"); string(saved) != page {
		t.Error("rules.md is out of date; run: go test ./docs -update")
	}
}
