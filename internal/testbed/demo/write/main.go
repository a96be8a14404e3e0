// Command write puts the made-up release in a folder.
//
//	go run ./internal/testbed/demo/write DIR
package main

import (
	"log"
	"os"

	"github.com/ingeotec/acervo/internal/testbed/demo"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./internal/testbed/demo/write DIR")
	}
	if err := demo.Write(os.Args[1], 1); err != nil {
		log.Fatal(err)
	}
}
