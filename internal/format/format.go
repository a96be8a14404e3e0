// Package format lists the formats. Each has a folder below this one, with its
// reader, its rules and its facts. The other folders hold what several formats share.
package format

import (
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/format/conllu"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/csv"
	"github.com/ingeotec/acervo/internal/format/emojis"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/json"
	"github.com/ingeotec/acervo/internal/format/jsonl"
	"github.com/ingeotec/acervo/internal/format/keras"
	"github.com/ingeotec/acervo/internal/format/opaque"
	"github.com/ingeotec/acervo/internal/format/parquet"
	"github.com/ingeotec/acervo/internal/format/safetensors"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/text"
	"github.com/ingeotec/acervo/internal/format/transformers"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/format/wordpiece"
)

// All returns the table of formats. Where two would be proposed for one file,
// or a region has models in two, the earlier is taken.
func All() check.Formats {
	return check.Formats{
		sample.Format,
		sample.SourceFormat,
		vocabulary.Format,
		emojis.Format,
		corpusstats.Format,
		fasttext.BinFormat,
		fasttext.VecFormat,
		keras.Format,
		wordpiece.Format,
		safetensors.Format,
		transformers.Format,
		conllu.Format,
		card.Format,
		parquet.Format,
		jsonl.Format,
		csv.Format,
		json.Format,
		text.Format,
		opaque.Format,
	}
}
