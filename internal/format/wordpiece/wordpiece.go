// Package wordpiece checks the vocabulary of a WordPiece tokenizer, such as BERT's
// vocab.txt: UTF-8 of up to 16 MiB, with a token on each line, whose id is its line.
package wordpiece

import (
	"context"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleEncoding = check.ErrorRule("wordpiece/encoding",
		"The vocabulary is not plain UTF-8, or is past the limit of 16 MiB. A byte order mark would become part of the first token.",
		"save it as UTF-8 with no byte order mark")
	ruleToken = check.ErrorRule("wordpiece/token", "A line is empty or repeats a token. A token's id is its line, so the lines after it may have moved.",
		"restore the file that the models were trained with")
	// RuleSpecialTokens also serves the formats of models, which know where they expect their own.
	RuleSpecialTokens = check.ErrorRule("wordpiece/special-tokens",
		"The vocabulary has no [UNK], or stands beside a BILMA model and does not start with [PAD], [UNK], [START], [END] and [MASK].",
		"restore the file that the models were trained with")
	ruleLineEnds = check.WarningRule("wordpiece/line-ends",
		"Lines end in CR or CRLF, or the last has no end, which makes some tokenizers drop its last character.", "end every line with LF")
	ruleSpace = check.WarningRule("wordpiece/space", "A token holds white space, so no text can produce it.",
		"look for an edit or a second column")
	ruleChanged = check.WarningRule("gate/token-ids",
		"A token's id differs from that in the vocabulary being replaced. A model does not record its vocabulary, so an old one would misread text silently.",
		"retrain every model that uses it, or keep the old vocabulary")
)

const maxWordPiece = 16 << 20

// A Sketch stands for a vocabulary.
type Sketch struct {
	// Tokens identifies the tokens in their order, whatever the line ends.
	Tokens digest.Digest `json:"tokens"`
	// First lists the first few, among which models expect their special tokens.
	First []string `json:"first"`
}

const (
	firstTokens  = 16
	longestFirst = 64 // bytes; a longer token is cut, which bounds the sketch
)

// unknownTokens are the spellings of the token that stands for what WordPiece cannot split.
var unknownTokens = []string{"[UNK]", "<unk>"}

func inspectWordPiece(f *check.File) {
	if f.HasByteOrderMark() {
		f.Add(ruleEncoding, 1, "the file starts with a byte order mark")
	}
	data, err := io.ReadAll(io.LimitReader(table.Text(f.Reader), maxWordPiece+1))
	if err != nil || len(data) > maxWordPiece {
		f.Add(ruleEncoding, 0, "the file is not text of up to 16 MiB")
		return
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if text != string(data) {
		f.Add(ruleLineEnds, 0, "lines end in CR or CRLF")
	}
	text, ended := strings.CutSuffix(text, "\n")
	sketch := Sketch{Tokens: digest.Of([]byte(text))}
	lines := map[string]int64{} // by token
	var line int64
	for token := range strings.SplitSeq(text, "\n") {
		line++
		if line <= firstTokens {
			sketch.First = append(sketch.First, token[:min(len(token), longestFirst)])
		}
		switch {
		case !utf8.ValidString(token):
			f.Add(ruleEncoding, line, "the line is not UTF-8")
		case strings.Trim(token, " \t") == "":
			f.Add(ruleToken, line, "the line is empty")
		case lines[token] != 0:
			f.Add(ruleToken, line, "the token %s is also on line %s", table.Show(token), humanize.Comma(lines[token]))
		case strings.ContainsFunc(token, unicode.IsSpace):
			f.Add(ruleSpace, line, "the token holds white space")
		default:
			lines[token] = line
		}
	}
	if !ended {
		f.Add(ruleLineEnds, line, "the last line has no end")
	}
	if !slices.ContainsFunc(unknownTokens, func(token string) bool { return lines[token] != 0 }) {
		f.Add(RuleSpecialTokens, 0, "no line is exactly [UNK]")
	}
	f.Facts = Facts{Words: line}
	f.Sketch = sketch
}

func gateWordPiece(ctx context.Context, _ collection.Gate, old, replacement *check.Item) error {
	before, err := check.SketchOf[Sketch](ctx, old)
	if before == nil {
		return err
	}
	after, err := check.SketchOf[Sketch](ctx, replacement)
	if after != nil && after.Tokens != before.Tokens {
		replacement.Add(ruleChanged, 0, "its tokens or their order differ from those of the vocabulary that it replaces")
	}
	return err
}
