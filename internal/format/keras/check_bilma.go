package check

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/keras"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleBILMAName = errorRule("bilma/wrong-model",
		"A file named bilma… holds another kind of model, or has a classifier's layers without \"classification\" in its name, or the reverse.",
		"rename it, or put the right model here")
	ruleBILMAVocabulary = errorRule("bilma/vocabulary",
		"The embedding does not have a row for each line of the vocabulary, or has other rows than the other models.",
		"publish the models with the one vocabulary that they were all trained with")
	ruleBILMANoSpareRow = warningRule("bilma/no-spare-row",
		"The embedding has exactly a row for each line of the vocabulary. That loads, but BILMA's training adds one more.",
		"make sure that the vocabulary has not gained a line")
	ruleBILMAAlone = warningRule("bilma/no-vocabulary", "There is no vocabulary to hold the embedding to.",
		"add the vocabulary, or name a release that has it with --against or --from")
	ruleParameters = warningRule("gate/parameters", "A model has another number of parameters than the one that it replaces.",
		"make sure that the change of architecture is meant")
)

func checkBILMA(f *file, model *keras.Model, config *keras.Config) {
	b, err := model.BILMA(config)
	if err != nil {
		f.add(ruleKerasShape, 0, "%v", err)
	}
	if b != nil {
		n := f.facts.Network
		n.EmbeddingRows, n.Blocks, n.Heads, n.FeedForward, n.Length, n.Classes = b.Rows, b.Blocks, b.Heads, b.FeedForward, b.Length, b.Classes
		f.facts.Dim = int(b.Width)
		if !n.WeightsOnly {
			n.CustomClasses = []string{"Encoder", "EncoderBlock"}
		}
	}
	name := strings.ToLower(path.Base(f.Path))
	switch classifier := strings.Contains(name, "classification"); {
	case err != nil || !strings.HasPrefix(name, "bilma"):
	case b == nil:
		f.add(ruleBILMAName, 0, "its layers are not BILMA's embedding and encoder")
	case classifier && b.Classes == 0:
		f.add(ruleBILMAName, 0, "it is named as a classifier, but holds only the language model")
	case !classifier && b.Classes > 0:
		f.add(ruleBILMAName, 0, "it is named as a language model, but holds a classifier of %d classes", b.Classes)
	}
}

// fitVocabulary holds each BILMA model to its vocabulary, or with none to the other models.
func fitVocabulary(ctx context.Context, s *set) error {
	models := s.of(collection.Keras)
	slices.Reverse(models) // those that are published already set the standard
	var standard *item
	var standardRows int64
	for _, model := range models {
		own := slices.Concat(s.in(model.Region, collection.WordPiece), s.in("", collection.WordPiece))
		if len(own) > 0 && !anyFresh(model, own[0]) || len(own) == 0 && !anyFresh(models...) {
			continue
		}
		facts, err := model.facts(ctx)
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
			continue
		}
		if standard == nil {
			standard, standardRows = model, rows
		}
		if !model.fresh {
			continue
		}
		model.add(ruleBILMAAlone, 0, "its embedding of %s rows was compared with no vocabulary", humanize.Comma(rows))
		if rows != standardRows {
			model.add(ruleBILMAVocabulary, 0, "its embedding has %s rows, but that of %s has %s", humanize.Comma(rows), standard, humanize.Comma(standardRows))
		}
	}
	return nil
}

func fitRows(ctx context.Context, model *item, rows int64, vocabulary *item) error {
	facts, err := vocabulary.facts(ctx)
	if err != nil || facts.Words == 0 || facts.Words+1 == rows {
		return err
	}
	rule := ruleBILMAVocabulary
	if facts.Words == rows {
		rule = ruleBILMANoSpareRow
	}
	firstFresh(model, vocabulary).add(rule, 0, "the embedding of %s has %s rows, but the %s lines of %s call for %s",
		model, humanize.Comma(rows), humanize.Comma(facts.Words), vocabulary, humanize.Comma(facts.Words+1))
	return nil
}

func gateParameters(ctx context.Context, _ collection.Gate, old, replacement *item) error {
	before, err := old.facts(ctx)
	if err != nil {
		return err
	}
	after, err := replacement.facts(ctx)
	if before.Parameters != after.Parameters && min(before.Parameters, after.Parameters) > 0 {
		replacement.add(ruleParameters, 0, "it has %s parameters, and the model that it replaces has %s",
			humanize.Comma(after.Parameters), humanize.Comma(before.Parameters))
	}
	return err
}
