package docs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/cli"
)

const commandsPreface = `# Commands

<!-- Generated from internal/cli by: go test ./docs -update -->

This page has the help of every command. Results go to standard output, and messages to standard error.
The exit status is 0 if all is well, 1 if the data did not pass, and 2 if the command could not run.
[Settings](settings.md) lists the environment variables. Every command takes this flag:
`

// commandTree returns the commands, with defaults that are the same on every machine.
func commandTree(t *testing.T) *cobra.Command {
	t.Setenv("ACERVO_DATA", "~/.local/share/acervo")
	t.Setenv("ACERVO_COLLECTION", "")
	return cli.Commands()
}

func TestCommandsPageIsCurrent(t *testing.T) {
	root := commandTree(t)
	var contents, sections strings.Builder
	for _, group := range append(root.Groups(), &cobra.Group{Title: "Other commands:"}) {
		title := strings.TrimSuffix(group.Title, ":")
		fmt.Fprintf(&contents, "\n| %s | |\n|---|---|\n", title)
		fmt.Fprintf(&sections, "\n## %s\n", title)
		for _, cmd := range visibleCommands(root) {
			if cmd.GroupID == group.ID {
				fmt.Fprintf(&contents, "| [`%s`](#acervo-%[1]s) | %s |\n", cmd.Name(), cmd.Short)
				sections.WriteString(commandSection(cmd))
			}
		}
	}
	page := commandsPreface + "\n" + fenced(root.PersistentFlags().FlagUsages()) + contents.String() + sections.String()
	compareOrUpdate(t, "reference/commands.md", page)
}

func visibleCommands(parent *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(parent.Commands()), func(cmd *cobra.Command) bool { return cmd.Hidden })
}

// commandSection gives the help of a command, and then that of its subcommands.
func commandSection(cmd *cobra.Command) string {
	help := cmp.Or(cmd.Long, cmd.Short)
	if !cmd.HasSubCommands() {
		help += "\n\nUsage:\n  " + cmd.UseLine() + "\n\nExamples:\n" + cmd.Example
	}
	if flags := cmd.LocalFlags().FlagUsages(); flags != "" {
		help += "\n\nFlags:\n" + flags
	}
	section := "\n### " + cmd.CommandPath() + "\n\n" + fenced(help)
	for _, child := range visibleCommands(cmd) {
		section += commandSection(child)
	}
	return section
}

func fenced(text string) string {
	return "```text\n" + strings.TrimRight(text, "\n") + "\n```\n"
}
