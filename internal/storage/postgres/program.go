package postgres

import "io"

// A Program is one of PostgreSQL's clients, such as pg_dump, with its arguments.
type Program struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}
