package opaque_test

import (
	"testing"

	"github.com/ingeotec/acervo/internal/format/opaque"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func TestALinkIsNotItsFile(t *testing.T) {
	for text, want := range map[string]string{
		"/annex/objects/SHA256E-s31390--f50d7ac4c6b9.pt\n":              "file/link",
		"../.git/annex/objects/Qx/7P/MD5E-s9--ab12.pt/MD5E-s9--ab12.pt": "file/link",
		"../../blobs/f50d7ac4c6b9":                                      "file/link",
		"runs/best model.pt":                                            "file/link",
		"/":                                                             "",
		"/x":                                                            "",
		"global_step100":                                                "",
		"../a.pt\n../b.pt\n":                                            "",
	} {
		checktest.ExpectFindings(t, text, checktest.InspectAs(t, opaque.Name, "model.pt", []byte(text)), want)
	}
}
