package collection

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/ingeotec/acervo/configs"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/yamlfile"
)

// Default names the collection that commands use unless told otherwise.
const Default = "regional-spanish"

// BuiltInNames lists the collections that ship with acervo.
func BuiltInNames() []string {
	names, _ := fs.Glob(configs.Collections, "*.yaml") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".yaml")
	}
	return names
}

// BuiltIn returns a collection that ships with acervo, or a fault.NotFound.
func BuiltIn(name string) (*Collection, error) {
	data, err := configs.Collections.ReadFile(name + ".yaml")
	if err != nil {
		return nil, fault.NotFound.Errorf("no collection is named %q; `acervo collection list` names them", name)
	}
	return Parse(name, data)
}

// Parse reads and validates a definition. Errors start with name, and give the line where there is one.
// If the known formats are given, each kind must have one of them.
func Parse(name string, data []byte, known ...Format) (*Collection, error) {
	c := new(Collection)
	if err := yamlfile.Decode(name, data, c); err != nil {
		if bareMark.Match(data) {
			return nil, fmt.Errorf("%w; a path needs quotes if it starts with { or stands between braces", err)
		}
		return nil, err
	}
	err := c.Validate()
	if err == nil {
		err = c.requireLicenseName()
	}
	if err == nil && len(known) > 0 {
		err = c.ValidateFormats(known)
	}
	if placed, ok := errors.AsType[placedError](err); ok {
		return nil, fault.Invalid.Errorf("%s: line %d: %w", name, yamlfile.Line(data, placed.place...), err)
	} else if err != nil {
		return nil, fault.Invalid.Errorf("%s: %w", name, err)
	}
	return c, nil
}

// bareMark finds a {region} or {n} that YAML takes for a mapping.
var bareMark = regexp.MustCompile(`path: *\{|\{.*path: *[^"'\s]*\{`)

// Read is Parse for the named file.
func Read(name string, known ...Format) (*Collection, error) {
	data, err := yamlfile.Load(name)
	if err != nil {
		return nil, err
	}
	return Parse(name, data, known...)
}
