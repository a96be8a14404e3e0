package demo

import (
	"bytes"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed"
)

func written(t *testing.T, seed uint64) *check.Folder {
	t.Helper()
	dir := t.TempDir()
	c, err := collection.BuiltIn(collection.Default)
	if err == nil {
		err = Write(dir, seed)
	}
	if err != nil {
		t.Fatal(err)
	}
	folder, err := release.Scan(c, dir)
	if err != nil {
		t.Fatal(err)
	}
	return check.NewFolder(folder, format.All())
}

func TestItFillsEveryCellWithNoFinding(t *testing.T) {
	folder := written(t, 1)
	if err := folder.InspectAll(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	findings, err := check.Run(t.Context(), folder, nil)
	if err != nil {
		t.Fatal(err)
	}
	gating, err := check.Gate(t.Context(), folder, written(t, 2))
	findings = append(findings, gating.Findings...)
	if missing := release.Missing(folder.Collection(), folder.Artifacts()); err != nil || len(findings)+len(missing)+len(folder.Ignored) > 0 {
		t.Errorf("error %v, findings %v, missing %v, ignored %v", err, findings, missing, folder.Ignored)
	}
}

func TestTheSeedDecidesTheBytes(t *testing.T) {
	if !maps.EqualFunc(Files(7), Files(7), bytes.Equal) {
		t.Error("one seed gave two releases")
	}
}

func TestTheModelsLoadInTheirLibraries(t *testing.T) {
	dir := written(t, 1).Paths[0]
	nearest := exec.Command(testbed.Tool(t, "fasttext"), "nn", filepath.Join(dir, "fasttext", "MX-32d.bin"), "1")
	nearest.Stdin = strings.NewReader("camion\n")
	python := exec.Command(testbed.Tool(t, "python"), "-c", `
import h5py
from gensim.models import KeyedVectors, fasttext
print(KeyedVectors.load_word2vec_format("fasttext/AR.vec").most_similar("laburo")[0][0],
      fasttext.load_facebook_vectors("fasttext/ES.bin").most_similar("ordenador")[0][0],
      h5py.File("bilma/bilma_small_MX_epoch-1.h5")["model_weights/embedding/embedding/embeddings:0"][:].shape)`)
	python.Dir = dir
	for want, cmd := range map[string]*exec.Cmd{"autobus": nearest, "empleo computadora (201, 16)": python} {
		if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: %v: got %s, want %s", cmd.Path, err, output, want)
		}
	}
}
