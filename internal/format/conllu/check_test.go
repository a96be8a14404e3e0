package conllu_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/conllu"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

var treebank = strings.ReplaceAll(`# sent_id = 1
# text = Salió del mar.
1→Salió→salir→VERB→_→Number=Sing|Person=3→0→root→0:root→_
2-3→del→_→_→_→_→_→_→_→_
2→de→de→ADP→_→_→4→case→4:case→_
3→el→el→DET→_→_→4→det→4:det→_
4→mar→mar→NOUN→_→_→1→obl:arg→1:obl→SpaceAfter=No
5→.→.→PUNCT→_→_→1→punct→1:punct→_

# sent_id = 2
# text = Yo también
1→Yo→yo→PRON→_→_→0→root→1.1:nsubj→_
1.1→salí→salir→VERB→_→_→_→_→0:root→_
2→también→también→ADV→_→_→1→advmod→1.1:advmod→_

`, "→", "\t")

func TestTreebankSavedAnyWay(t *testing.T) {
	for _, test := range [][3]string{
		{"", "", ""},
		{"\n", "\r\n", "conllu/layout: CRLF"},
		{"\n", "\r", "conllu/layout: CR"},
		{"\n", "  \n", "conllu/layout: space"},
		{"# sent_id = 1", "\uFEFF# sent_id = 1", "conllu/layout: byte order mark"},
		{"\n\n", "\n\n\n", "conllu/layout: :10:"},
		{"\n\n", "\n \t\n", "conllu/layout: :9:"},
		{"advmod\t_\n\n", "advmod\t_", "conllu/layout: no empty line ends"},
		{"ó", "o\u0301", "conllu/layout: normal form"},
	} {
		inspection := checktest.InspectAs(t, conllu.Name, "a.conllu", []byte(strings.ReplaceAll(treebank, test[0], test[1])))
		checktest.ExpectFindings(t, test[1], inspection, test[2])
		if f := factsOf(inspection); f.Sentences != 2 || f.Tokens != 6 || f.Words != 7 {
			t.Errorf("%q: got %+v", test[1], f)
		}
	}
}

func TestTreebankFlaws(t *testing.T) {
	for _, test := range [][3]string{
		{"salir", "sal\xedr", "conllu/encoding: :3:"},
		{"de\tde\t", "de de\t", "conllu/columns: 9 columns"},
		{"\tADP\t", "\t\t", "conllu/columns: UPOS is empty"},
		{"\tADP\t", "\tADP \t", "conllu/columns: UPOS has a space"},
		{"3\tel", "# note\n3\tel", "conllu/columns: :6:"},
		{"3\tel", "03\tel", `conllu/id: "03"`},
		{"2-3", "3-4", "conllu/id: :4:"},
		{"2-3", "2-9", "conllu/label conllu/id"},
		{"1.1\t", "1.2\t", "conllu/id: :13:"},
		{"4\tcase", "9\tcase", "conllu/tree: :5:"},
		{"4\tcase", "2\tcase", "conllu/tree: cycle through word 2"},
		{"1\tobl", "3\tobl", "conllu/tree: cycle"},
		{"1\tpunct", "0\troot", "conllu/tree: 1 and 5 are both roots"},
		{"NOUN", "Noun", "conllu/label: UPOS"},
		{"obl:arg", "obl:Arg", "conllu/label: DEPREL"},
		{"0\troot", "0\tdep", "conllu/label: DEPREL root"},
		{"Number=Sing|Person=3", "Person=3|Number=Sing", "conllu/label: not sorted"},
		{"Person=3", "person=3", "conllu/label: Name=Value"},
		{"del\t_", "del\tdel", "conllu/label: range"},
		{"4:det", "7:det", "conllu/enhanced: 7:det"},
		{"1:obl", "2:obl", "conllu/enhanced: connect"},
		{"sent_id = 2", "sent_id = 1", "conllu/comment: earlier"},
		{"# text = Yo también\n", "", "conllu/comment: # text"},
		{"mar.", "mar .", "conllu/comment: token 4"},
		{treebank, "1\thola\t_\tINTJ\t_\t_\t_\t_\t_\t_\n\n", "conllu/no-tree conllu/comment"},
		{treebank, "# nothing\n\n", "conllu/layout conllu/unreadable"},
		{"Yo también", strings.Repeat("a", 1<<20), "conllu/unreadable: line 11"},
	} {
		text := strings.Replace(treebank, test[0], test[1], 1)
		checktest.ExpectFindings(t, test[1], checktest.InspectAs(t, conllu.Name, "a.conllu", []byte(text)), test[2])
	}
}

// Only a cut between two sentences leaves a valid treebank.
func TestTreebankTruncated(t *testing.T) {
	for size := range len(treebank) {
		found := checktest.InspectAs(t, conllu.Name, "a.conllu", []byte(treebank[:size])).Findings != nil
		if found == strings.HasSuffix(treebank[:size], "\n\n") {
			t.Errorf("cut at %d: found something: %v", size, found)
		}
	}
}

func TestTreesAreWhatAWalkFinds(t *testing.T) {
	rapid.Check(t, func(t2 *rapid.T) {
		n := rapid.IntRange(1, 5).Draw(t2, "words")
		heads := rapid.SliceOfN(rapid.IntRange(0, n), n, n).Draw(t2, "heads")
		text, roots, rooted := "", 0, 0
		for i, head := range heads {
			text += fmt.Sprintf("%d\tw\t_\tX\t_\t_\t%d\tdep\t_\t_\n", i+1, head)
			if head == 0 {
				roots++
			}
			for steps := 0; head != 0 && steps < n; steps++ {
				head = heads[head-1]
			}
			if head == 0 {
				rooted++
			}
		}
		findings := fmt.Sprint(checktest.InspectAs(t, conllu.Name, "a.conllu", []byte(text+"\n")).Findings)
		if strings.Contains(findings, "conllu/tree") == (roots == 1 && rooted == n) {
			t2.Fatal(findings)
		}
	})
}

func FuzzCoNLLU(f *testing.F) {
	f.Add(treebank)
	f.Fuzz(func(t *testing.T, text string) {
		inspection := checktest.InspectAs(t, conllu.Name, "a.conllu", []byte(text))
		if f := factsOf(inspection); inspection.Findings == nil && (f.Sentences == 0 || f.Tokens < f.Sentences || f.Words < f.Tokens) {
			t.Fatalf("no finding, but %+v", f)
		}
	})
}

func factsOf(inspection check.Inspection) conllu.Facts {
	return release.FactsAs[conllu.Facts](inspection.Facts)
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, conllu.Format, checktest.Texts{"sound.conllu": treebank, "windows.conllu": strings.ReplaceAll(treebank, "\n", "\r\n")})
}
