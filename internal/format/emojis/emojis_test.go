package emojis_test

import (
	"testing"

	"github.com/ingeotec/acervo/internal/format/emojis"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, emojis.Format, checktest.Texts{
		"sound.tsv":  "emoji\tcountry_code\tndocs\n😂\tGT\t5\n😍\tHN\t7\n",
		"faults.csv": "emoji,country_code,ndocs\n😂,GT,5\n😂,GT,5\nx,GT,1\n",
	})
}
