package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// unreported are the commands with no result to format: they change something,
// or write a file. Every other command must take --format.
var unreported = []string{
	"alias", "collection add", "collection make-public", "collection remove", "discard",
	"export vec", "key import", "key rotate", "postgres", "serve", "token revoke", "withdraw", "yank",
}

func TestEveryCommandExplainsItself(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		path := cmd.CommandPath()
		if cmd.Short == "" || len(cmd.Short) > 90 || strings.HasSuffix(cmd.Short, ".") {
			t.Errorf("%s: want a short description with no full stop, got %q", path, cmd.Short)
		}
		if !strings.Contains(cmd.Example, path) {
			t.Errorf("%s has no example of itself", path)
		}
		if cmd.Parent() == cmd.Root() && cmd.GroupID == "" && cmd.Name() != "version" {
			t.Errorf("%s is in no group", path)
		}
		format := cmd.Flags().Lookup("format")
		reports := !cmd.HasSubCommands() && !slices.Contains(unreported, strings.TrimPrefix(path, "acervo "))
		if takesJSON := format != nil && format.Value.Set("json") == nil; takesJSON != reports {
			t.Errorf("%s: takes --format json is %t, want %t", path, takesJSON, reports)
		}
		for _, child := range cmd.Commands() {
			if !child.Hidden {
				visit(child)
			}
		}
	}
	visit(Commands())
}
