// Package opaque is the format of the files that acervo publishes unread. Only
// the rules that hold for any file apply to them.
package opaque

import (
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of such files.
const Name collection.Format = "bytes"

// Format is its entry in the table of formats.
var Format = &check.Format{Name: Name, Version: 1}
