package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/demo"
)

// An action is what a runner needs of a composite action.
type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

type actionStep struct {
	Name, Run string
	Env       map[string]string
}

// run does as GitHub's runner does with a step whose shell is bash.
func (a action) run(t testing.TB, step actionStep, with map[string]string, workspace, temp string) (output string, status int) {
	t.Helper()
	if strings.Contains(step.Run, "${{") {
		t.Fatalf("the step %q splices an expression into its script", step.Name)
	}
	cmd := exec.Command(testbed.Tool(t, "bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir = workspace
	cmd.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+testbed.Root(), "GITHUB_WORKSPACE="+workspace, "RUNNER_TEMP="+temp,
		"ACERVO_URL=http://127.0.0.1:0", "ACERVO_DATA="+filepath.Join(temp, "data"))
	for name, expression := range step.Env {
		input := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		declared, ok := a.Inputs[input]
		if !ok {
			t.Fatalf("%s names no input", expression)
		}
		cmd.Env = append(cmd.Env, name+"="+cmp.Or(with[input], declared.Default))
	}
	text, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(text), cmd.ProcessState.ExitCode()
}

func readAction(t testing.TB) action {
	t.Helper()
	var a action
	text, err := os.ReadFile(filepath.Join(testbed.Root(), "action.yml"))
	if err := errors.Join(err, yaml.Unmarshal(text, &a)); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestActionLeavesLaterStepsAlone(t *testing.T) {
	t.Parallel()
	for _, step := range readAction(t).Runs.Steps {
		if step.Run == "" || strings.Contains(step.Run, "GITHUB_ENV") || strings.Contains(step.Run, "GITHUB_PATH") {
			t.Errorf("the step %q can change the caller's environment", step.Name)
		}
	}
}

func TestActionFetchesGoForARunnerWithNone(t *testing.T) {
	t.Parallel()
	// The runner's go fails, and curl delivers an archive whose go says how it was called.
	const standIns = `
mkdir -p bin go/bin
printf '#!/bin/sh\nexit 127\n' >bin/go
printf '#!/bin/sh\necho "fetched go $1"\n' >go/bin/go
chmod +x bin/go go/bin/go
PATH=$PWD/bin:$PATH
curl() { echo "$6"; tar -czf "$5" -C "$GITHUB_WORKSPACE" go; }
`
	a := readAction(t)
	build := a.Runs.Steps[0]
	build.Run = standIns + build.Run
	output, status := a.run(t, build, nil, t.TempDir(), t.TempDir())
	want := regexp.MustCompile(`/go1\.\d+\.\d+\.` + runtime.GOOS + "-" + runtime.GOARCH + `\.tar\.gz\nfetched go build\n`)
	if status != 0 || !want.MatchString(output) {
		t.Errorf("status %d:\n%s", status, output)
	}
}

func TestAction(t *testing.T) {
	t.Parallel()
	a := readAction(t)
	build, check := a.Runs.Steps[0], a.Runs.Steps[1]

	const odd = `-new $(touch ran) "; *`
	workspace, temp, retrained := t.TempDir(), t.TempDir(), demo.Files(2)
	err := demo.Write(filepath.Join(workspace, "old"), 1)
	for name, data := range map[string][]byte{
		odd + "/MX-32d.bin":       retrained["fasttext/MX-32d.bin"],
		odd + "/MX-32d.vec":       retrained["fasttext/MX-32d.vec"],
		"cut/MX.tsv.gz":           retrained["voc/MX.tsv.gz"][:500],
		"repeat/sample-id-CU.tsv": []byte("id\n710338394438512641\n710338394438512641\n"),
	} {
		name = filepath.Join(workspace, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, data, 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	if output, status := a.run(t, build, nil, workspace, temp); status != 0 {
		t.Fatal(output)
	}

	for _, c := range []struct {
		with   map[string]string
		status int
		says   string
	}{
		{map[string]string{"path": odd, "strict": "false"}, 0, "Checked 2 files"},
		{map[string]string{"path": "cut\r\n\n  repeat\n"}, 1, "::error file=cut/MX.tsv.gz,title=file/broken-gzip::"},
		{map[string]string{"path": "repeat", "against": "old"}, 1, "::error file=repeat/sample-id-CU.tsv,line=3,"},
		{map[string]string{"path": "repeat", "strict": "false"}, 0, "::warning file=repeat/sample-id-CU.tsv,line=3,"},
		{map[string]string{"path": "repeat", "strict": "maybe"}, 2, `invalid argument "maybe"`},
	} {
		if output, status := a.run(t, check, c.with, workspace, temp); status != c.status || !strings.Contains(output, c.says) {
			t.Errorf("with %q: status %d, want %d and %s:\n%s", c.with, status, c.status, c.says, output)
		}
	}
	if _, err := os.Stat(filepath.Join(workspace, "ran")); err == nil {
		t.Error("an input was run as a command")
	}
}
