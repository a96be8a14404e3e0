package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

func TestSiteInSpanishOfAReleaseWithNoTranslations(t *testing.T) {
	u := newUser(t)
	u.collection = "regional-spanish"
	saved := func(path string) []byte {
		data, err := os.ReadFile(filepath.Join("testdata/fixtures/2/mirror/regional-spanish/v1", path))
		u.must(err)
		return data
	}
	// A restore leaves the old definition in the catalog like this, where it hides the built-in one.
	var manifest struct{ Definition json.RawMessage }
	u.must(json.Unmarshal(saved("manifest.json"), &manifest))
	u.write("old.yaml", manifest.Definition)
	u.run("collection", "add", "old.yaml")
	for _, path := range []string{"fasttext/MX-8d.bin", "voc/MX.tsv.gz"} {
		u.write("v1/"+path, saved(path))
	}
	u.write("v1/voc/CU.tsv.gz", nil)
	u.run("publish", "v1", "--release", "v1", "--allow-missing", "--waive", "file/empty:voc/CU.tsv.gz=pendiente")

	const v1 = "/releases/regional-spanish/v1"
	u.browse(v1).says("FT is fastText", "Pooled regions")
	u.browse(v1+"?lang=es").says("Recursos regionalizados", "aprendidos de tuits", "Región muestra", "Modelo de fastText", "FT es fastText")
	u.browse(v1+"/files/voc/CU.tsv.gz?lang=es").says("file/empty El archivo está vacío", "en el manifiesto firmado: the file", "Excepción: pendiente")
	u.browse(v1+"/files/fasttext/MX-8d.bin?lang=es").
		says("De la versión v1 de Recursos regionalizados", "región México, MX", "Hiperparámetros", "ngramas de palabras", `tokens de entrenamiento \d+\.\d{3}`).
		// The lines to paste have a flag and a file named words, so only a count of them is English.
		neverSays(`\b(the|Model|fact|value|dimensions|words \d+|\d words|kind|Use|Citation)\b.*@misc`)
}
