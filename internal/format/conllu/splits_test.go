package conllu_test

import (
	"fmt"
	"testing"

	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func oneWord(id, word, comments string) string {
	return fmt.Sprintf("%s# sent_id = %s\n# text = %s\n1\t%[3]s\t%[3]s\tINTJ\t_\t_\t0\troot\t_\t_\n\n", comments, id, word)
}

func splits(train, test string) checktest.Texts {
	return checktest.Texts{"train.conllu": train, "test.conllu": test, ".grid.yaml": `
name: trees
regions: [GT]
kinds:
  - {name: trees, format: conllu, variants: [{name: train, path: train.conllu}, {name: test, path: test.conllu}]}
`}
}

func TestASentenceInTwoSplits(t *testing.T) {
	train := oneWord("1", "hola", "") + oneWord("2", "gracias", "")
	splits(train, oneWord("2", "gracias", "")).Give(t, nil, "test.conllu:3: warning: …line 7 of train.conllu…[conllu/shared-sentence]")
	splits(train, oneWord("1", "gracias", "")).Give(t, nil)
}

func TestParallelIDs(t *testing.T) {
	for ids, sound := range map[[2]string]bool{
		{"toy/1", "toy/2"}:                        true,
		{"toy/1/part1", "toy/1/part2"}:            true,
		{"toy/1/alt1", "toy/1/alt2part1"}:         true,
		{"toy/1", "toy/1"}:                        false,
		{"toy/1", "Toy 2"}:                        false,
		{"toy/1", "toy/2/alt2"}:                   false,
		{"toy/1\n# parallel_id = toy/2", "toy/3"}: false,
	} {
		text := oneWord("1", "hola", "# parallel_id = "+ids[0]+"\n") + oneWord("2", "adiós", "# parallel_id = "+ids[1]+"\n")
		if got := checktest.InspectAs(t, "conllu", "a.conllu", []byte(text)); sound != (len(got.Findings) == 0) {
			t.Errorf("%q: %v", ids, got.Findings)
		}
	}
}
