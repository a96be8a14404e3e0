package check

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleTwoFiles = AbsoluteRule("grid/two-files", "Two files in the folder would fill the same cell.",
		"remove one, or list it in "+release.IgnoreFile)
	ruleNearMiss = ErrorRule("grid/near-miss", "A file's name is one slip away from that of a cell that stays empty, or from those of the shards beside it.",
		"rename it, or list it in "+release.IgnoreFile)
	ruleNoMatch = ErrorRule("grid/no-match", "No file fills any cell of the collection.",
		"check the path, the files' names and --collection")
)

// IsOfNames reports whether a rule is one of those that Names applies.
func IsOfNames(ruleID string) bool {
	return ruleID == ruleTwoFiles.ID || ruleID == ruleNearMiss.ID || ruleID == ruleNoMatch.ID
}

// NoMatch reports whether a finding says that no file fills any cell.
func NoMatch(f release.Finding) bool { return f.Rule == ruleNoMatch.ID }

// Names returns the findings on a folder's file names, which need no file read.
func Names(folder *release.Folder) (findings []release.Finding) {
	say := func(path string, rule *Rule, format string, args ...any) {
		var r Report
		r.Add(rule, 0, format, args...)
		findings = append(findings, r.findings(path)...)
	}
	c, filled := folder.Collection(), release.Cells(folder.Artifacts())
	told := map[collection.Cell]bool{} // a second folder is one fault, however many files it has
	for _, rival := range folder.Rivals {
		if files := filled[rival.Cell]; !told[rival.Cell] {
			say(files.Path(c), ruleTwoFiles, "both %s and %s fill the cell %s", files[0].Source, rival.Source, rival.Cell)
		}
		told[rival.Cell] = c.ShapeOf(rival.Cell) != collection.OneFile
	}
	missed := map[collection.Cell]bool{} // and so is a misnamed folder
	for _, name := range folder.Ignored {
		if collection.IsHidden(filepath.Base(name)) {
			continue // such as the ._NAME that macOS leaves beside a file
		}
		cell, near := c.NearMiss(filepath.Base(name))
		if _, taken := filled[cell]; near && !taken {
			say(name, ruleNearMiss, "it fills no cell, and probably should be named %s", nameFor(c, cell, name))
			continue
		}
		cell, near = c.NearMissOfMany(filepath.ToSlash(name))
		if !near || missed[cell] {
			continue
		}
		wanted, _ := c.PathOf(cell)
		if _, taken := filled[cell]; !taken || isBesideShards(name, wanted) {
			say(name, ruleNearMiss, "it fills no cell, and probably belongs in %s", wanted)
			missed[cell] = true
		}
	}
	if len(filled) == 0 {
		say(strings.Join(folder.Paths, " "), ruleNoMatch, "no file here fills a cell of %s", c.Name)
	}
	return findings
}

// isBesideShards reports whether a file is a numbered one of the same type as some shards, in their folder.
func isBesideShards(name, pattern string) bool {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	return strings.Contains(pattern, "*") && strings.ContainsAny(stem, "0123456789") &&
		path.Dir(name) == path.Dir(pattern) && path.Ext(name) == path.Ext(pattern)
}

// nameFor returns the name under which a file would fill a cell, and promise no compression that it lacks.
func nameFor(c *collection.Collection, cell collection.Cell, given string) string {
	wanted, _ := c.PathOf(cell)
	name := path.Base(wanted)
	plain := strings.TrimSuffix(name, ".gz")
	if filled, _, _ := c.Match(plain); filled == cell && !strings.HasSuffix(strings.ToLower(given), "gz") {
		return plain
	}
	return name
}
