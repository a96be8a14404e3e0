package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/testbed"
)

func isGuide(page string) bool { return strings.HasPrefix(page, "guides/") }

// isOutput reports whether a block of a guide shows what the step before it prints.
func (b block) isOutput() bool { return b.language == "text" }

// stepsOf returns the names of a guide's steps, which are all its blocks but those of output.
func stepsOf(t *testing.T, blocks []block) (names []string) {
	for i, b := range blocks {
		if !b.isOutput() {
			names = append(names, b.name)
		} else if i == 0 || blocks[i-1].language != "sh" {
			t.Errorf("this output follows no commands:\n%s", b.text)
		}
	}
	return names
}

// followGuide does as a reader does with the first of the blocks. Commands are
// run, and must print the output that the guide shows next. With inBackground,
// they are left running until the script ends. Any other block is saved under
// its name. The script's $ACERVO_URL takes the place of the guides' addresses.
func followGuide(ts *testscript.TestScript, neg bool, blocks []block, inBackground bool) {
	url := ts.Getenv("ACERVO_URL")
	addresses := strings.NewReplacer("https://models.example.org", url, "127.0.0.1:8080", strings.TrimPrefix(url, "http://"))
	step, text := blocks[0], addresses.Replace(blocks[0].text)
	shown := ""
	if len(blocks) > 1 && blocks[1].isOutput() {
		shown = addresses.Replace(blocks[1].text)
	}

	switch {
	case step.language != "sh":
		name := ts.MkAbs(step.name)
		ts.Check(os.MkdirAll(filepath.Dir(name), 0o755))
		ts.Check(os.WriteFile(name, []byte(text), 0o644))
	case inBackground:
		startInTerminal(ts, text, shown)
	default:
		if err := runInTerminal(ts, text); (err != nil) != neg {
			ts.Fatalf("%s ended with %v", step.name, err)
		}
		if line, ok := firstUnprinted(shown, ts.ReadFile("stdout")); ok {
			ts.Fatalf("the guide shows %q, which %s did not print", line, step.name)
		}
	}
}

// runInTerminal runs commands with both their streams on standard output, and
// keeps the folder and the variables that they leave for the script's next line.
func runInTerminal(ts *testscript.TestScript, commands string) error {
	state := filepath.Join(testOf(ts).TempDir(), "environment")
	err := ts.Exec("sh", "-aec", fmt.Sprintf("exec 2>&1; trap 'env -0 >%q' EXIT\n%s", state, commands))
	for variable := range strings.SplitSeq(ts.ReadFile(state), "\x00") {
		if name, value, ok := strings.Cut(variable, "="); ok {
			ts.Setenv(name, value)
		}
	}
	ts.Check(ts.Chdir(ts.Getenv("PWD")))
	return err
}

// startInTerminal starts one command, and returns once it has printed what is shown.
func startInTerminal(ts *testscript.TestScript, command, shown string) {
	cmd := exec.Command("sh", "-c", "exec 2>&1 "+command)
	cmd.Dir, cmd.Env = ts.MkAbs("."), environment(ts)
	output, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	ts.Defer(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	deadline := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Signal(os.Interrupt) })
	defer deadline.Stop()

	var printed strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); {
		printed.WriteString(lines.Text() + "\n")
		if _, waiting := firstUnprinted(shown, printed.String()); !waiting {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return
		}
	}
	ts.Fatalf("the guide shows:\n%sbut the command printed:\n%s", shown, &printed)
}

// firstUnprinted finds the first shown line that was not printed in its turn.
// A guide may leave lines out, "..." stands for any text within a line, and
// the width of white space does not count.
func firstUnprinted(shown, printed string) (line string, found bool) {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	rest := strings.Split(printed, "\n")
	for line := range strings.Lines(shown) {
		line = squeeze(line)
		if line == "..." {
			continue
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + "$")
		i := slices.IndexFunc(rest, func(candidate string) bool { return pattern.MatchString(squeeze(candidate)) })
		if i < 0 {
			return line, true
		}
		rest = rest[i+1:]
	}
	return "", false
}

func TestShownOutputMustBePrinted(t *testing.T) {
	const printed = "adding topics\nv1    28 files, 129 kB\ndone\n"
	for shown, want := range map[string]string{
		"adding topics\n...\ndone\n": "",
		"v1 28 files, ...\n":         "",
		"v1 27 files, ...\n":         "v1 27 files, ...",
		"adding\n":                   "adding",
		"done\nadding topics\n":      "adding topics",
	} {
		if got, _ := firstUnprinted(shown, printed); got != want {
			t.Errorf("of %q, %q is taken for unprinted, want %q", shown, got, want)
		}
	}
}

func init() {
	// gocache lets the script's go command use the modules and builds of the test's own.
	commands["gocache"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"}
		values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
		ts.Check(err)
		for i, value := range strings.Split(string(values), "\n")[:len(names)] {
			ts.Setenv(names[i], value)
		}
		ts.Setenv("GOPROXY", "off")
		ts.Check(ts.Exec("go", "telemetry", "off"))
	}

	// github-job FILE runs the Action's check with the inputs that a workflow's
	// last step gives it, and prints its output and its exit status.
	commands["github-job"] = func(ts *testscript.TestScript, _ bool, args []string) {
		var workflow struct {
			Jobs map[string]struct {
				Steps []struct{ With map[string]string }
			}
		}
		ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(args[0])), &workflow))
		steps := workflow.Jobs["check"].Steps
		inputs := steps[len(steps)-1].With

		t := testOf(ts)
		a := readAction(t)
		for name := range inputs {
			if _, ok := a.Inputs[name]; !ok {
				ts.Fatalf("the Action has no input %q", name)
			}
		}
		binary, err := testbed.Binary()
		ts.Check(err)
		temp := t.TempDir()
		ts.Check(os.Symlink(binary, filepath.Join(temp, "acervo")))
		output, status := a.run(t, a.Runs.Steps[1], inputs, ts.MkAbs("."), temp)
		_, _ = fmt.Fprintf(ts.Stdout(), "%sexit status %d\n", output, status)
	}

	// gitlab-job FILE runs a pipeline's script, after its first line, which installs acervo.
	commands["gitlab-job"] = func(ts *testscript.TestScript, neg bool, args []string) {
		var pipeline map[string]struct {
			Variables map[string]string
			Script    []string
		}
		ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(args[0])), &pipeline))
		job := pipeline["check"]
		command := []string{"ACERVO_URL=http://127.0.0.1:0", "ACERVO_DATA=" + testOf(ts).TempDir()}
		for name, value := range job.Variables {
			command = append(command, name+"="+value)
		}
		command = append(command, "sh", "-ec", strings.Join(job.Script[1:], "\n"))
		if err := ts.Exec("env", command...); (err != nil) != neg {
			ts.Fatalf("the job ended with %v", err)
		}
	}
}
