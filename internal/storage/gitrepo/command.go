package gitrepo

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/words"
)

// userGit runs the user's own git in a folder, or in the current one if it is
// empty. Only git follows all its includes, URL rewrites and credential helpers.
type userGit string

// run returns what git printed, without the last line end. It never prompts on the terminal.
func (dir userGit) run(ctx context.Context, input string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = string(dir)
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &complaint
	cmd.WaitDelay = time.Second // a helper that outlives git may hold its output open
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git: %w: %s", err, words.Line(complaint.String()))
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// ask returns git's answer, or "" if it has none or is not installed.
func (dir userGit) ask(ctx context.Context, args ...string) string {
	answer, _ := dir.run(ctx, "", args...)
	return answer
}

// fieldsOf gathers lines that hold a name, a separator and a value.
func fieldsOf(text, separator string) fields {
	found := fields{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), separator)
		found[name] = append(found[name], value)
	}
	return found
}

type fields map[string][]string

func (f fields) first(name string) string {
	if len(f[name]) == 0 {
		return ""
	}
	return f[name][0]
}
