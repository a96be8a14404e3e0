// Command acervo publishes, checks, mirrors and downloads datasets and models.
package main

import (
	"os"

	"github.com/ingeotec/acervo/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
