package check

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// WriteText prints the findings, then a few lines on what was missing, what was
// ignored and what was checked. Files that are checked against a base are usually
// a few replacements, so the cells that they leave alone are not listed.
func (r *Result) WriteText(w io.Writer) error {
	var text strings.Builder
	text.WriteString(describeFindings(r.Findings, r.Artifacts))
	if text.Len() > 0 {
		text.WriteString("\n")
	}
	if len(r.Missing) > 0 && len(r.Artifacts) > 0 && !r.hasBase {
		fmt.Fprintf(&text, "Missing %s:\n%s", words.Count(len(r.Missing), "cell"), describeMissing(r.folder.Collection(), r.Missing))
	}
	if len(r.Ignored) > 0 {
		fmt.Fprintf(&text, "Ignored %s: %s\n", words.Count(len(r.Ignored), "file"), words.Some(r.Ignored))
	}
	_, err := fmt.Fprintln(w, text.String()+r.summary())
	return err
}

func (r *Result) summary() string {
	summary := fmt.Sprintf("Checked %s (%s): %s", words.Count(len(r.Artifacts), "file"),
		words.Bytes(release.TotalSize(r.Artifacts)), countFindings(r.Findings))
	if strict := len(r.failing) - len(release.Errors(r.failing)); strict > 0 {
		summary += fmt.Sprintf(", of which --strict refuses %d", strict)
	}
	if waived := countWhere(r.Findings, func(f release.Finding) bool { return f.Waived != "" }); waived > 0 {
		summary += fmt.Sprintf("; %d waived", waived)
	}
	return summary
}

// countFindings says how many errors and warnings there are: "no errors, 2 warnings".
func countFindings(findings []release.Finding) string {
	count := func(n int, noun string) string {
		if n == 0 {
			return "no " + noun + "s"
		}
		return words.Count(n, noun)
	}
	warnings := countWhere(findings, func(f release.Finding) bool { return f.Severity == release.Warning })
	return count(len(release.Errors(findings)), "error") + ", " + count(warnings, "warning")
}

func countWhere(findings []release.Finding, counts func(release.Finding) bool) (n int) {
	for _, f := range findings {
		if counts(f) {
			n++
		}
	}
	return n
}

// describeFindings gives each finding a line. Where its artifact is a local
// file that its path in the release does not lead to, a second line names the file.
func describeFindings(findings []release.Finding, artifacts []release.Artifact) string {
	var text strings.Builder
	for i, f := range findings {
		fmt.Fprintln(&text, f)
		source := artifactAt(artifacts, f.Path).Source
		last := i+1 == len(findings) || findings[i+1].Path != f.Path
		if last && source != "" && !strings.HasSuffix("/"+filepath.ToSlash(source), "/"+f.Path) {
			fmt.Fprintf(&text, "  in %s\n", source)
		}
	}
	return text.String()
}

func artifactAt(artifacts []release.Artifact, path string) release.Artifact {
	if i := slices.IndexFunc(artifacts, func(a release.Artifact) bool { return a.Path == path }); i >= 0 {
		return artifacts[i]
	}
	return release.Artifact{}
}

// describeMissing gives an indented line to each kind that lacks cells, or to
// each of its variants where they lack different regions.
func describeMissing(c *collection.Collection, missing []collection.Cell) string {
	var rows [][2]string
	width := 0
	for _, kind := range c.Kinds {
		var order []string
		variants := map[string][]string{} // by the regions that they lack
		for _, form := range kind.Forms() {
			if regions := missingRegions(c, missing, kind.Name, form.Name); regions != "" {
				variants[regions] = append(variants[regions], form.Name)
				if len(variants[regions]) == 1 {
					order = append(order, regions)
				}
			}
		}
		for _, regions := range order {
			label := strings.TrimSpace(kind.Name + " " + strings.Join(variants[regions], ", "))
			rows = append(rows, [2]string{label, regions})
			width = max(width, len(label))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&text, "  %-*s  %s\n", width, row[0], row[1])
	}
	return text.String()
}

// missingRegions names the regions that lack a variant, or those that have it if they are few.
// A cell that has no region goes by its path.
func missingRegions(c *collection.Collection, missing []collection.Cell, kind, variant string) string {
	var lacking, having []string
	for _, cell := range c.Required() {
		switch {
		case cell.Kind != kind || cell.Variant != variant:
		case slices.Contains(missing, cell):
			path, _ := c.PathOf(cell)
			lacking = append(lacking, cmp.Or(cell.Region, path))
		default:
			having = append(having, cell.Region)
		}
	}
	switch {
	case len(lacking) <= 3 || len(lacking) <= 2*len(having):
		return strings.Join(lacking, " ")
	case len(having) == 0:
		return fmt.Sprintf("all %d", len(lacking))
	default:
		return "all but " + strings.Join(having, " ")
	}
}
