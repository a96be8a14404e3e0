// Package yamlfile reads the YAML that people write by hand: collection
// definitions and daemon settings. It refuses unknown and repeated keys, and
// files over 1 MiB.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/base/fault"
)

const (
	maxSize = 1 << 20
	// MaxKeys bounds a mapping, since the decoder compares each key with every other.
	MaxKeys   = 1000
	maxErrors = 10
)

var (
	unknownField = regexp.MustCompile(`field (\S+) not found in type \S+`)
	notANumber   = regexp.MustCompile("cannot unmarshal !!str (`[^;]*`) into (u?int|float)\\d*")
	notABool     = regexp.MustCompile("cannot unmarshal !!\\w+ (`[^;]*`) into bool")
	notAList     = regexp.MustCompile(`cannot unmarshal [^;]* into \[\][^;]+`)
	notAMapping  = regexp.MustCompile(`cannot unmarshal [^;]* into (map\[[^;]+|\w+\.[A-Z]\w*)`)
)

// Read decodes the named file into v.
func Read(name string, v any) error {
	data, err := Load(name)
	if err != nil {
		return err
	}
	return Decode(name, data, v)
}

// Load returns as much of the named file as Decode needs.
func Load(name string) ([]byte, error) {
	file, err := os.Open(name)
	var data []byte
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, maxSize+1))
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	return data, nil
}

// Line returns the line of the value under some keys (strings) and positions
// (ints), or of the nearest thing above it that is there.
func Line(data []byte, place ...any) int {
	var document yaml.Node
	if yaml.Unmarshal(data, &document) != nil || len(document.Content) == 0 {
		return 1
	}
	node := document.Content[0]
	line := node.Line
	for _, step := range place {
		parent := node
		for i, child := range parent.Content {
			if parent.Kind == yaml.SequenceNode && step == i {
				node, line = child, child.Line
			} else if parent.Kind == yaml.MappingNode && i%2 == 0 && step == child.Value {
				node, line = parent.Content[i+1], child.Line
			}
		}
		if node == parent {
			break
		}
	}
	return line
}

// Decode decodes data into v. Errors give name and the line. An empty document
// leaves v as it was.
func Decode(name string, data []byte, v any) error {
	if len(data) > maxSize {
		return fault.TooLarge.Errorf("%s: larger than the limit of 1 MiB; is this the right file?", name)
	}
	var document yaml.Node
	_ = yaml.Unmarshal(data, &document) // the decoder meets the same error
	if err := CheckKeys(&document); err != nil {
		return fault.Invalid.Errorf("%s: %w", name, err)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err := decoder.Decode(v)
	if err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = strings.Join(typeErr.Errors[:min(len(typeErr.Errors), maxErrors)], "; ")
	}
	message = unknownField.ReplaceAllString(message, `unknown setting "$1"; correct its spelling or remove it`)
	if strings.Contains(message, "cannot start any token") {
		message += "; indent with spaces, not tabs, and quote a value that starts with @, % or `"
	}
	if bytes.Contains(data, []byte(":\u00a0")) {
		message += "; a no-break space follows a colon, as in text copied from a web page, so type a plain one"
	}
	message = notANumber.ReplaceAllString(message, "this setting takes a number without quotes, not $1")
	message = notABool.ReplaceAllString(message, "this setting takes true or false without quotes, not $1")
	message = notAList.ReplaceAllString(message, "this setting takes a list, as in [a, b]")
	message = notAMapping.ReplaceAllString(message, "settings belong here, as in key: value")
	return fault.Invalid.Errorf("%s: %s", name, message)
}

// CheckKeys refuses too many keys or a repeated one, at any depth. Call it
// before decoding, which would make a message for each pair of equal keys.
func CheckKeys(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		if len(node.Content) > 2*MaxKeys {
			return fmt.Errorf("line %d: a mapping has more than the limit of 1,000 keys", node.Line)
		}
		lines := map[string]int{}
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0]
			if first, repeated := lines[key.Value]; repeated {
				return fmt.Errorf("line %d: mapping key %.80q already defined at line %d", key.Line, key.Value, first)
			}
			lines[key.Value] = key.Line
		}
	}
	for _, child := range node.Content {
		if err := CheckKeys(child); err != nil {
			return err
		}
	}
	return nil
}
