package safetensors

import (
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/tensor"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a safetensors file. Its facts are tensor.Facts.
const Name collection.Format = "safetensors"

// Format is its entry in the table of formats.
var Format = &check.Format{
	Name:    Name,
	Version: 2,
	Rules: []*check.Rule{
		ruleSafetensorsTruncated, ruleSafetensorsHeader, ruleSafetensorsPadded, ruleSafetensorsNaN, ruleSafetensorsBlank,
		tensor.RuleParameters,
	},
	Inspect:  inspectSafetensors,
	Gate:     tensor.GateParameters,
	Magic:    startsWithHeader,
	Layout:   layOut,
	Sniff:    check.HasSuffix(".safetensors"),
	Summary:  summarize,
	Describe: describe,
	Loaders:  []check.Loader{{Tool: "safetensors", Code: "from safetensors.numpy import load_file\ntensors = load_file(%q)"}},
}

// startsWithHeader looks for a length of under 4 GiB, followed by a JSON object.
func startsWithHeader(head []byte) bool {
	return len(head) > 8 && string(head[4:9]) == "\x00\x00\x00\x00{"
}

func summarize(facts release.Facts) []string {
	return check.Counted(release.FactsAs[tensor.Facts](facts).Parameters, "parameter")
}

func describe(a release.Artifact, _ []release.Artifact) check.Description {
	return check.Description{Model: release.FactsAs[tensor.Facts](a.Facts).Rows()}
}
