// Package check opens artifacts and says what is wrong with them.
//
// Each file is inspected alone, in one pass, which gives its facts, its
// findings and a small sketch. The rules between files then work from the
// sketches, so that a cached inspection spares reading a model again. The
// commands and the daemon run the same code.
//
// The package is only the engine. It holds the rules that apply to any file
// (file/… and grid/…), and is handed all others as Formats. inspect.go runs the
// rules for one file, set.go those between files, and gate.go those that
// compare a file with the one that it replaces.
package check

// engineRules lists the rules that belong to no format.
var engineRules = []*Rule{
	ruleCompression, ruleGzip, RulePastLimit, ruleSameBytes, RuleNotInspected,
	ruleEmpty, ruleWebPage, ruleServerError, ruleLFSPointer, ruleLink, RulePickle, ruleSecret,
	ruleTwoFiles, ruleNearMiss, ruleNoMatch,
}
