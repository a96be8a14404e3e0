package docs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/format"
)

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
	compareOrUpdate(t, "reference/rules.md", page)
}
