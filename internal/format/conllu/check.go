package conllu

import (
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
)

var (
	ruleCoNLLUUnreadable = check.ErrorRule("conllu/unreadable",
		"The treebank has no sentence, a line over 1 MiB or a sentence over 16 MiB.",
		"check that it is the right file")

	conlluRules = [...]*check.Rule{
		NotText: check.ErrorRule("conllu/encoding", "A line is not UTF-8.", "save the file as UTF-8"),
		Layout: check.WarningRule("conllu/layout",
			"The file has a byte order mark, CRLF, trailing spaces, stray or missing empty lines, or text not in NFC. acervo reads it alike, but strict tools refuse it.",
			"save it as UTF-8 in NFC, with LF line ends and one empty line after each sentence"),
		BadLine: check.ErrorRule("conllu/columns", "A line is neither a comment before a sentence nor ten filled columns.",
			"correct the line, and look for an editor that turned tabs into spaces"),
		BadID: check.ErrorRule("conllu/id", "Words are not numbered 1, 2, 3…, or a range or an empty node is out of place.",
			"renumber the sentence, or put back the empty line before it"),
		BadTree: check.ErrorRule("conllu/tree", "A sentence's heads do not form one tree: one is unknown, there are two roots, or there is a cycle.",
			"correct the HEAD column"),
		NoTree: check.WarningRule("conllu/no-tree", "A sentence has _ for every head.", "parse it, unless the file is meant to hold only tags"),
		BadLabel: check.WarningRule("conllu/label", "A UPOS, FEATS, DEPREL or MISC value departs from Universal Dependencies.",
			"correct it, unless the treebank follows another scheme"),
		BadGraph: check.WarningRule("conllu/enhanced", "The enhanced dependencies are malformed, disconnected, or in only some sentences.",
			"correct the DEPS column, or set it to _ throughout"),
		BadComment: check.WarningRule("conllu/comment", "A sentence lacks a unique sent_id, or a text that spells its tokens, or its parallel_id is malformed or repeated.",
			"correct the sentence's comments"),
	}
)

func inspectCoNLLU(f *check.File) {
	if f.HasByteOrderMark() {
		f.Add(conlluRules[Layout], 1, "the file starts with a byte order mark")
	}
	marks := newMarks()
	counts, err := validate(table.Text(f.Reader), func(kind Kind, line int64, format string, args ...any) {
		f.Add(conlluRules[kind], line, format, args...)
	}, func(sentence mark) {
		if marks.Admits(sentence) {
			marks.Add(sentence)
		}
	})
	switch {
	case err != nil:
		f.Add(ruleCoNLLUUnreadable, 0, "%v", err)
	case counts.Sentences == 0:
		f.Add(ruleCoNLLUUnreadable, 0, "the file has no sentence")
	default:
		f.Facts = Facts{Words: counts.Words, Sentences: counts.Sentences, Tokens: counts.Tokens}
		f.Sketch = treebankSketch{marks.List()}
	}
}
