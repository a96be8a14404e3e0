// Package testbed gives tests and benchmarks the real parts that they run
// against: the built command, Postgres, outside programs and reference data.
package testbed

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// Root returns the project's folder.
var Root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
})

// ReferencePath locates a file of the reference data, which may not be redistributed
// and so lies outside the project.
func ReferencePath(name string) string {
	dir := os.Getenv("ACERVO_REFERENCE")
	if dir == "" {
		dir = filepath.Join(Root(), "..", "shared")
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// Reference is ReferencePath for a test, which is skipped without the file, or
// fails if ACERVO_REFERENCE says that the data should be there.
func Reference(t testing.TB, name string) string {
	t.Helper()
	path := ReferencePath(name)
	_, err := os.Stat(path)
	if err != nil && os.Getenv("ACERVO_REFERENCE") != "" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
	return path
}

// FindTool looks for a program where scripts/tools installs them, then on the PATH.
func FindTool(name string) (string, error) {
	if path, err := exec.LookPath(filepath.Join(toolsHome, "tools", "bin", name)); err == nil {
		return path, nil
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is not installed; `make test` installs it", name)
	}
	return path, nil
}

// PeerPath locates a program that scripts/tools installs for the benchmarks.
func PeerPath(name string) string { return filepath.Join(toolsHome, "peers", "bin", name) }

// FindLabPython locates the Python in which scripts/tools installs PyTorch,
// transformers, datasets, pyarrow, peft and sentence-transformers.
func FindLabPython() (string, error) {
	path, err := exec.LookPath(filepath.Join(toolsHome, "lab", "bin", "python"))
	if err != nil {
		return "", errors.New("the Python with PyTorch and datasets is not installed; `make test` installs it")
	}
	return path, nil
}

// LabPython is FindLabPython for a test, which cannot go on without it.
func LabPython(t testing.TB) string {
	t.Helper()
	path, err := FindLabPython()
	need(t, err)
	return path
}

var toolsHome = func() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".cache", "acervo")
}()

// Tool is FindTool for a test, which cannot go on without the program.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := FindTool(name)
	need(t, err)
	return path
}

// need skips a test that lacks something, except in CI, where it fails.
func need(t testing.TB, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
}

// Binary builds the command, once for a process, and returns its path.
var Binary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(Root(), "bin", "acervo")
	return path, Build(path)
})

// Build builds the command at path, with more flags for go build.
func Build(path string, flags ...string) error {
	build := exec.Command("go", slices.Concat([]string{"build", "-tags", "nomsgpack", "-o", path}, flags, []string{"./cmd/acervo"})...)
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		return errors.Join(err, errors.New(string(output)))
	}
	return nil
}

// Offline is the environment that keeps outside programs and SDKs on loopback.
var Offline = []string{
	"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	"HF_HUB_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_UPDATE_CHECK=1", "HF_HUB_DISABLE_XET=1", "HF_UPDATE_DOWNLOAD_COUNTS=0",
	"DVC_NO_ANALYTICS=1", "DO_NOT_TRACK=1",
}
