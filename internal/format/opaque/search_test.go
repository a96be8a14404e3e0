package opaque_test

import (
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/format/opaque"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func TestTweetsAreFoundInBytes(t *testing.T) {
	const id, unproven = "710338394438512641", "table/unproven"
	labelled := strings.Repeat(id+",pos\n", 5000)
	for text, want := range map[string]string{
		"id,screen_name,text\n" + id + ",ana,hola\n":                                                unproven,
		"screen_name\ttext\nana\thola\n":                                                            unproven,
		"Tweets of 2016\nTweet ID;x\n" + id + ";@ana\n":                                             unproven,
		id + " hoy fui al mercado\n":                                                                unproven,
		"id,label\n" + labelled + id + ",hoy fui a ver a mi tía\n":                                  unproven,
		`[{"id_str": "` + id + `", "full_text": "hola"}]`:                                           unproven,
		`{"screen_name": "ana", "text": "hola"}` + "\n" + `{"screen_name": "eva", "text": "adiós"}`: unproven,

		"id,label\n" + labelled:                                 "",
		"id,text\n1,hoy fui a ver a mi tía\n":                   "",
		"An ID such as " + id + " names a tweet, not a user.\n": "",
		"time_ns,note\n1710338394438512641,the pump was off\n":  "",
	} {
		name := text[:min(len(text), 40)]
		checktest.ExpectFindings(t, name, checktest.InspectAs(t, opaque.Name, "a.dat", []byte(text)), want)
		if len(text) < len(labelled) { // so many equal rows would grow past the limit on gzip
			checktest.ExpectFindings(t, name, checktest.InspectAs(t, opaque.Name, "a.dat.gz", []byte(checktest.Gzipped(text))), want)
		}
	}
}
