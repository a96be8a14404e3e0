// Package fault sorts errors into the few classes that callers act on, and is
// the one place that turns a class into an HTTP status or an exit status.
package fault

import (
	"errors"
	"fmt"
	"net/http"
)

// A Class is a kind of error. Test for one with errors.Is.
type Class struct {
	Name   string
	Status int // in an HTTP reply
	Exit   int // of a command
}

// The classes. Exit status 1 says that the data did not pass, 2 that the
// command could not run.
var (
	Invalid      = &Class{"invalid", http.StatusBadRequest, 2}
	Unauthorized = &Class{"unauthorized", http.StatusUnauthorized, 2}
	Forbidden    = &Class{"forbidden", http.StatusForbidden, 2}
	NotFound     = &Class{"not-found", http.StatusNotFound, 2}
	Conflict     = &Class{"conflict", http.StatusConflict, 1}
	Gone         = &Class{"gone", http.StatusGone, 1}
	TooLarge     = &Class{"too-large", http.StatusRequestEntityTooLarge, 2}
	Rejected     = &Class{"rejected", http.StatusUnprocessableEntity, 1}
	Mismatch     = &Class{"mismatch", http.StatusUnprocessableEntity, 1}
	Busy         = &Class{"busy", http.StatusLocked, 2}
	Internal     = &Class{"internal", http.StatusInternalServerError, 2}
	Unavailable  = &Class{"unavailable", http.StatusServiceUnavailable, 2}
	NoSpace      = &Class{"no-space", http.StatusInsufficientStorage, 2}
)

var classes = []*Class{
	Invalid, Unauthorized, Forbidden, NotFound, Conflict, Gone, TooLarge,
	Rejected, Mismatch, Busy, Internal, Unavailable, NoSpace,
}

func (c *Class) Error() string { return c.Name }

// Errorf is fmt.Errorf for an error of this class. The class adds no words.
func (c *Class) Errorf(format string, args ...any) error {
	return &classed{c, fmt.Errorf(format, args...)}
}

// Of returns the outermost class in err's chain, or Internal.
func Of(err error) *Class {
	if class, ok := errors.AsType[*Class](err); ok {
		return class
	}
	return Internal
}

// Named returns the class with that name, or Internal.
func Named(name string) *Class {
	for _, class := range classes {
		if class.Name == name {
			return class
		}
	}
	return Internal
}

type classed struct {
	class *Class
	err   error
}

func (e *classed) Error() string   { return e.err.Error() }
func (e *classed) Unwrap() []error { return []error{e.class, e.err} }
