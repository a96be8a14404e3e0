package wordpiece_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/wordpiece"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
	"github.com/ingeotec/acervo/internal/testbed/kerastest"
)

func TestWordPiece(t *testing.T) {
	sound := string(kerastest.Vocabulary())
	for _, test := range [][3]string{
		{"", "", ""},
		{"\n", "\r\n", "wordpiece/line-ends"},
		{"vus\n", "vus", "wordpiece/line-ends: :200:"},
		{"[PAD]", "\uFEFF[PAD]", "wordpiece/encoding: byte order mark"},
		{"\nba\n", "\n\xf1a\n", "wordpiece/encoding: :6:"},
		{"\nbe\n", "\nba\n", "wordpiece/token: also on line 6"},
		{"\nbe\n", "\n\n", "wordpiece/token: empty"},
		{"\nbe\n", "\nb e\n", "wordpiece/space"},
		{"[START]", "[CLS]", ""},
		{"[UNK]", "[OOV]", "wordpiece/special-tokens: [UNK]"},
	} {
		inspection := checktest.InspectAs(t, wordpiece.Name, "vocab.txt", []byte(strings.ReplaceAll(sound, test[0], test[1])))
		if checktest.ExpectFindings(t, test[1], inspection, test[2]); factsOf(inspection).Words != 200 {
			t.Errorf("%q: got %d words", test[1], factsOf(inspection).Words)
		}
	}
}

func TestPublishedWordPiece(t *testing.T) {
	data, err := os.ReadFile(testbed.Reference(t, "data/models/vocab_file_All.txt"))
	if err != nil {
		t.Fatal(err)
	}
	inspection := checktest.InspectAs(t, wordpiece.Name, "vocab.txt", data)
	if checktest.ExpectFindings(t, "published", inspection, ""); factsOf(inspection).Words != 29024 {
		t.Errorf("got %d words", factsOf(inspection).Words)
	}
}

func factsOf(inspection check.Inspection) wordpiece.Facts {
	return release.FactsAs[wordpiece.Facts](inspection.Facts)
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, wordpiece.Format, checktest.Texts{"vocab.txt": string(kerastest.Vocabulary()), "faults.txt": "a\r\na\r\n\r\nb c"})
}
