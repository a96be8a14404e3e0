package check

import (
	"context"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleWordPieceEncoding = errorRule("wordpiece/encoding",
		"The vocabulary is not plain UTF-8, or is past the limit of 16 MiB. A byte order mark would become part of the first token.",
		"save it as UTF-8 with no byte order mark")
	ruleWordPieceToken = errorRule("wordpiece/token", "A line is empty or repeats a token. A token's id is its line, so the lines after it may have moved.",
		"restore the file that the models were trained with")
	ruleWordPieceSpecial = errorRule("wordpiece/special-tokens", "The first five lines are not BILMA's [PAD], [UNK], [START], [END] and [MASK].",
		"restore the file that the models were trained with")
	ruleWordPieceLineEnds = warningRule("wordpiece/line-ends",
		"Lines end in CR or CRLF, or the last has no end, which makes BILMA's tokenizer drop its last character.", "end every line with LF")
	ruleWordPieceSpace = warningRule("wordpiece/space", "A token holds white space, so no text can produce it.",
		"look for an edit or a second column")
	ruleWordPieceChanged = warningRule("gate/token-ids",
		"A token's id differs from that in the vocabulary being replaced. A model does not record its vocabulary, so an old one would misread text silently.",
		"retrain every model that uses it, or keep the old vocabulary")
)

var wordPieceChecker = checker{inspect: inspectWordPiece, gate: gateWordPiece}

const maxWordPiece = 16 << 20

var specialTokens = []string{"[PAD]", "[UNK]", "[START]", "[END]", "[MASK]"}

// A wordPieceSketch identifies the tokens in their order, whatever the line ends.
type wordPieceSketch struct{ Tokens digest.Digest }

func inspectWordPiece(f *file) {
	if hasByteOrderMark(f) {
		f.add(ruleWordPieceEncoding, 1, "the file starts with a byte order mark")
	}
	data, err := io.ReadAll(io.LimitReader(table.Text(f.r), maxWordPiece+1))
	if err != nil || len(data) > maxWordPiece {
		f.add(ruleWordPieceEncoding, 0, "the file is not text of up to 16 MiB")
		return
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if text != string(data) {
		f.add(ruleWordPieceLineEnds, 0, "lines end in CR or CRLF")
	}
	text, ended := strings.CutSuffix(text, "\n")
	lines := map[string]int64{}
	for token := range strings.SplitSeq(text, "\n") {
		f.facts.Words++
		switch line := f.facts.Words; {
		case !utf8.ValidString(token):
			f.add(ruleWordPieceEncoding, line, "the line is not UTF-8")
		case strings.Trim(token, " \t") == "":
			f.add(ruleWordPieceToken, line, "the line is empty")
		case lines[token] != 0:
			f.add(ruleWordPieceToken, line, "the token %s is also on line %s", table.Show(token), humanize.Comma(lines[token]))
		case strings.ContainsFunc(token, unicode.IsSpace):
			f.add(ruleWordPieceSpace, line, "the token holds white space")
		default:
			lines[token] = line
		}
	}
	if !ended {
		f.add(ruleWordPieceLineEnds, f.facts.Words, "the last line has no end")
	}
	for id, token := range specialTokens {
		if line := int64(id + 1); lines[token] != line {
			f.add(ruleWordPieceSpecial, line, "the line is not exactly %s", token)
		}
	}
	f.sketch = wordPieceSketch{digest.Of([]byte(text))}
}

func gateWordPiece(ctx context.Context, _ collection.Gate, old, replacement *item) error {
	before, err := sketchOf[wordPieceSketch](ctx, old)
	if before == nil {
		return err
	}
	after, err := sketchOf[wordPieceSketch](ctx, replacement)
	if after != nil && *after != *before {
		replacement.add(ruleWordPieceChanged, 0, "its tokens or their order differ from those of the vocabulary that it replaces")
	}
	return err
}
