// Command manual writes acervo's manual pages and shell completions, laid out
// as under /usr/share. It is a program of its own, to keep the Markdown
// converter that it needs out of acervo.
//
//	go run ./deploy/manual DIR
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/ingeotec/acervo/internal/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./deploy/manual DIR")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(share string) error {
	// These defaults are the user's own, and would be this machine's.
	err := errors.Join(os.Setenv("ACERVO_DATA", "~/.local/share/acervo"), os.Unsetenv("ACERVO_COLLECTION"))
	folder := func(name string) string {
		dir := filepath.Join(share, name)
		err = errors.Join(err, os.MkdirAll(dir, 0o755))
		return dir
	}
	man, bash, zsh, fish := folder("man/man1"), folder("bash-completion/completions"), folder("zsh/vendor-completions"), folder("fish/vendor_completions.d")
	if err != nil {
		return err
	}
	root := cli.Commands()
	root.DisableAutoGenTag = true
	escape(root)
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Source: "acervo", Manual: "acervo manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(bash, "acervo"), true),
		root.GenZshCompletionFile(filepath.Join(zsh, "_acervo")),
		root.GenFishCompletionFile(filepath.Join(fish, "acervo.fish"), true),
	)
}

// escape keeps the help's plain text from being read as Markdown.
func escape(cmd *cobra.Command) {
	cmd.Long = markup.Replace(cmd.Long)
	for _, child := range cmd.Commands() {
		escape(child)
	}
}

var markup = strings.NewReplacer("*", `\*`, "_", `\_`, "<", `\<`)
