package card_test

import (
	"testing"

	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, card.Format, checktest.Texts{
		"bare.card.md": "# Model\n\nTODO\n\n## Use\n",
		"sound.card.md": `---
license: mit
language: [es]
model-index:
- name: model
  results:
  - task: {type: text-classification}
    dataset: {type: emoji, name: Emoji-15}
    metrics: [{type: accuracy, value: 0.49}]
---
# Model

Its accuracy is 0.49.
`,
	})
}
