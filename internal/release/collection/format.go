package collection

import (
	"fmt"
	"slices"
)

// A Format names the way in which a kind's files are read and checked. The
// formats themselves are in package format, of which this one knows nothing.
type Format string

// ValidateFormats reports the first kind whose format is not among the known ones.
func (c *Collection) ValidateFormats(known []Format) error {
	for i, kind := range c.Kinds {
		if !slices.Contains(known, kind.Format) {
			return at(fmt.Errorf("kind %s: unknown format %q; use one of %v", kind.Name, kind.Format, known), "kinds", i, "format")
		}
	}
	return nil
}
