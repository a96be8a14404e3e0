package tensor

import (
	"context"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// RuleParameters is the rule of GateParameters.
var RuleParameters = check.WarningRule("gate/parameters", "A model has another number of parameters than the one that it replaces.",
	"make sure that the change of architecture is meant")

// Facts are those that every file of tensors has. A format with more embeds them.
type Facts struct {
	Parameters int64 `json:"parameters,omitempty"`
	Tensors    int   `json:"tensors,omitempty"`
}

// Rows gives the facts as a card shows them.
func (f Facts) Rows() check.Rows {
	var rows check.Rows
	rows.Count("parameters", f.Parameters)
	rows.Count("tensors", int64(f.Tensors))
	return rows
}

// GateParameters is the gate of a format whose facts hold Facts.
func GateParameters(ctx context.Context, _ collection.Gate, old, replacement *check.Item) error {
	before, err := check.FactsOf[Facts](ctx, old)
	if err != nil {
		return err
	}
	after, err := check.FactsOf[Facts](ctx, replacement)
	if err != nil {
		return err
	}
	CompareParameters(&replacement.Report, before, after)
	return nil
}

// CompareParameters reports a change in the number of parameters.
func CompareParameters(report *check.Report, before, after Facts) {
	if before.Parameters > 0 && after.Parameters > 0 && before.Parameters != after.Parameters {
		report.Add(RuleParameters, 0, "it has %s parameters, and the model that it replaces has %s",
			humanize.Comma(after.Parameters), humanize.Comma(before.Parameters))
	}
}
