// Command write puts made-up files in a folder: a release of regional-spanish,
// or with -lab a lab's Parquet splits and transformers models.
//
//	go run ./internal/testbed/demo/write [-lab] DIR
package main

import (
	"flag"
	"log"

	"github.com/ingeotec/acervo/internal/testbed/demo"
)

func main() {
	log.SetFlags(0)
	lab := flag.Bool("lab", false, "write a lab's Parquet splits and transformers models")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: go run ./internal/testbed/demo/write [-lab] DIR")
	}
	var err error
	if *lab {
		err = demo.WriteLab(flag.Arg(0))
	} else {
		err = demo.Write(flag.Arg(0), 1)
	}
	if err != nil {
		log.Fatal(err)
	}
}
