package keras

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/wordpiece"
)

var (
	ruleBILMAName = check.ErrorRule("bilma/wrong-model",
		"A file named bilma… holds another kind of model, or has a classifier's layers without \"classification\" in its name, or the reverse.",
		"rename it, or put the right model here")
	ruleBILMAVocabulary = check.ErrorRule("bilma/vocabulary",
		"The embedding does not have a row for each line of the vocabulary, or has other rows than the other models.",
		"publish the models with the one vocabulary that they were all trained with")
	ruleBILMANoSpareRow = check.WarningRule("bilma/no-spare-row",
		"The embedding has exactly a row for each line of the vocabulary. That loads, but BILMA's training adds one more.",
		"make sure that the vocabulary has not gained a line")
	ruleBILMAAlone = check.WarningRule("bilma/no-vocabulary", "There is no vocabulary to hold the embedding to.",
		"add the vocabulary, or name a release that has it with --against or --from")
)

func checkBILMA(f *check.File, facts *Facts, model *Model, config *Config) {
	b, err := model.BILMA(config)
	if err != nil {
		f.Add(ruleKerasShape, 0, "%v", err)
	}
	if b != nil {
		facts.setBILMA(b)
	}
	name := strings.ToLower(path.Base(f.Path))
	switch classifier := strings.Contains(name, "classification"); {
	case err != nil || !strings.HasPrefix(name, "bilma"):
	case b == nil:
		f.Add(ruleBILMAName, 0, "its layers are not BILMA's embedding and encoder")
	case classifier && b.Classes == 0:
		f.Add(ruleBILMAName, 0, "it is named as a classifier, but holds only the language model")
	case !classifier && b.Classes > 0:
		f.Add(ruleBILMAName, 0, "it is named as a language model, but holds a classifier of %d classes", b.Classes)
	}
}

// fitVocabulary holds each BILMA model to its vocabulary, or with none to the other models.
func fitVocabulary(ctx context.Context, s *check.Set) error {
	models := s.Of(Name)
	slices.Reverse(models) // so that a released model, if there is one, is the standard
	var standard *check.Item
	var standardRows int64
	for _, model := range models {
		own := slices.Concat(s.In(model.Region, wordpiece.Name), s.In("", wordpiece.Name))
		compared := models
		if len(own) > 0 {
			compared = []*check.Item{model, own[0]}
		}
		if !check.AnyFresh(compared...) {
			continue
		}
		facts, err := check.FactsOf[Facts](ctx, model)
		if err != nil {
			return err
		}
		if facts.Network == nil || facts.Network.EmbeddingRows == 0 {
			continue
		}
		rows := facts.Network.EmbeddingRows
		if len(own) > 0 {
			if err := fitRows(ctx, model, rows, own[0]); err != nil {
				return err
			}
			if err := fitSpecialTokens(ctx, model, own[0]); err != nil {
				return err
			}
			continue
		}
		if standard == nil {
			standard, standardRows = model, rows
		}
		if !model.Fresh {
			continue
		}
		model.Add(ruleBILMAAlone, 0, "its embedding of %s rows was compared with no vocabulary", humanize.Comma(rows))
		if rows != standardRows {
			model.Add(ruleBILMAVocabulary, 0, "its embedding has %s rows, but that of %s has %s", humanize.Comma(rows), standard, humanize.Comma(standardRows))
		}
	}
	return nil
}

func fitRows(ctx context.Context, model *check.Item, rows int64, vocabulary *check.Item) error {
	facts, err := check.FactsOf[wordpiece.Facts](ctx, vocabulary)
	if err != nil || facts.Words == 0 || facts.Words+1 == rows {
		return err
	}
	rule := ruleBILMAVocabulary
	if facts.Words == rows {
		rule = ruleBILMANoSpareRow
	}
	check.FirstFresh(model, vocabulary).Add(rule, 0, "the embedding of %s has %s rows, but the %s lines of %s call for %s",
		model, humanize.Comma(rows), humanize.Comma(facts.Words), vocabulary, humanize.Comma(facts.Words+1))
	return nil
}

// specialTokens are the first lines of the vocabulary, where BILMA's tokenizer expects them.
var specialTokens = []string{"[PAD]", "[UNK]", "[START]", "[END]", "[MASK]"}

func fitSpecialTokens(ctx context.Context, model, vocabulary *check.Item) error {
	sketch, err := check.SketchOf[wordpiece.Sketch](ctx, vocabulary)
	if sketch == nil {
		return err
	}
	blamed := check.FirstFresh(vocabulary, model)
	for i, token := range specialTokens {
		inPlace := i < len(sketch.First) && sketch.First[i] == token
		if !inPlace && !blamed.Broke(wordpiece.RuleSpecialTokens) {
			blamed.Add(wordpiece.RuleSpecialTokens, 0, "line %d of %s is not exactly %s, which the BILMA model %s expects there", i+1, vocabulary, token, model)
		}
	}
	return nil
}
