package card

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/base/yamlfile"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A mapping is a YAML mapping whose values keep their lines.
type mapping map[string]yaml.Node

var yamlPlace = lazy.Regexp(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

func (c *Card) readFrontMatter(text string) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return yamlFlaw(err)
	}
	front := mapping{}
	if len(document.Content) > 0 {
		root := document.Content[0]
		if root.Kind != yaml.MappingNode {
			return &Flaw{BadFrontMatter, root.Line, "the front matter is not a mapping of keys to values"}
		}
		c.tidy(root)
		if err := yamlfile.CheckKeys(root); err != nil {
			return yamlFlaw(err)
		}
		// Decoding it whole finds runaway aliases at any depth.
		if err := errors.Join(root.Decode(new(any)), root.Decode(&front)); err != nil {
			return yamlFlaw(err)
		}
	}
	for _, key := range []string{"datasets", "base_model", "language_bcp47", "tags", "metrics"} {
		c.texts(front, key)
	}
	for _, key := range []string{"library_name", "pipeline_tag"} {
		c.text(BadFrontMatter, front, key)
	}
	c.readLicense(front)
	c.readLanguage(front)
	c.readModelIndex(front)
	return nil
}

func yamlFlaw(err error) *Flaw {
	message := err.Error()
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = typeErr.Errors[0]
	}
	parts := yamlPlace().FindStringSubmatch(message)
	line, _ := strconv.Atoi(parts[1])
	return &Flaw{BadFrontMatter, line, "the front matter is not valid YAML: " + parts[2]}
}

// tidy flags the placeholders under a node and mends its decimal commas.
func (c *Card) tidy(node *yaml.Node) {
	if node.Kind == yaml.MappingNode && len(node.Content) <= 2*yamlfile.MaxKeys {
		joinDecimalCommas(node)
	}
	if found, _ := placeholderIn(node.Value); found != "" {
		c.flag(Placeholder, node.Line, "the front matter holds the placeholder %s", found)
	}
	for _, child := range node.Content {
		c.tidy(child)
	}
}

var fractionDigits = lazy.Regexp(`^\d+ ?%?$`)

// joinDecimalCommas mends {value: 0,01}, which to YAML is the value 0 and then a key 01.
func joinDecimalCommas(node *yaml.Node) {
	for i := 1; i+2 < len(node.Content); i += 2 {
		whole, key, value := node.Content[i], node.Content[i+1], node.Content[i+2]
		if whole.Tag == "!!int" && key.Line == whole.Line && fractionDigits().MatchString(key.Value) && value.Tag == "!!null" {
			whole.SetString(whole.Value + "," + key.Value)
			node.Content = slices.Delete(node.Content, i+1, i+3)
		}
	}
}

// get returns a key's value, or nil if it has none.
func (m mapping) get(key string) *yaml.Node {
	node, ok := m[key]
	if !ok || node.Tag == "!!null" {
		return nil
	}
	return resolve(&node)
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// maxText bounds a name, which the facts repeat for each metric.
const maxText = 1000

// text returns a key's single value.
func (c *Card) text(kind Kind, m mapping, key string) string {
	node := m.get(key)
	if node == nil {
		return ""
	}
	if node.Kind != yaml.ScalarNode || len(node.Value) > maxText {
		c.flag(kind, node.Line, "%s must be a single value of up to 1,000 bytes", key)
		return ""
	}
	return strings.TrimSpace(node.Value)
}

// texts returns the values of a key that takes one or a list.
func (c *Card) texts(m mapping, key string) (values []*yaml.Node) {
	node := m.get(key)
	if node == nil {
		return nil
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		if item = resolve(item); item.Kind != yaml.ScalarNode || item.Tag == "!!null" {
			c.flag(BadFrontMatter, item.Line, "%s must be a name or a list of names", key)
			continue
		}
		values = append(values, item)
	}
	return values
}

func (c *Card) readLicense(front mapping) {
	var ids []string
	for _, node := range c.texts(front, "license") {
		id := strings.ToLower(node.Value)
		switch err := collection.ValidateLicense(node.Value); {
		case isPlaceholder(node.Value):
		case err != nil:
			c.flag(BadLicense, node.Line, "%v", err)
		case id == "other":
			name := c.text(BadFrontMatter, front, "license_name")
			link := c.text(BadFrontMatter, front, "license_link")
			if !collection.IsLicenseName(name) || link == "" {
				c.flag(BadLicense, node.Line, "the licence other needs a license_link, and a license_name of lower-case letters, digits, dots and dashes")
			}
		}
		ids = append(ids, id)
	}
	if c.License = strings.Join(ids, ", "); c.License == "" {
		c.flag(BadLicense, 0, "the front matter has no license")
	}
}

func (c *Card) readLanguage(front mapping) {
	for _, node := range c.texts(front, "language") {
		code := node.Value
		switch err, base := collection.ValidateLanguage(code), collection.BaseLanguage(code); {
		case err == nil, isPlaceholder(code):
		case strings.ContainsAny(code, "-_") && collection.ValidateLanguage(base) == nil:
			c.flag(BadLanguage, node.Line, "the language %.80s is a regional tag, which belongs under language_bcp47, with %s here", code, base)
		default:
			c.flag(BadLanguage, node.Line, "%v", err)
		}
		c.Language, c.languageLine = append(c.Language, code), node.Line
	}
	if len(c.Language) == 0 {
		c.flag(BadLanguage, 0, "the front matter has no language")
	}
}

// Speaks reports whether the card could be for one of the languages: it does
// not name only others. line is where it names them.
func (c *Card) Speaks(languages []string) (line int, ok bool) {
	for _, code := range c.Language {
		own, err := language.ParseBase(collection.BaseLanguage(code))
		if err != nil || slices.ContainsFunc(languages, func(wanted string) bool {
			base, _ := language.ParseBase(collection.BaseLanguage(wanted))
			return base == own
		}) {
			return c.languageLine, true
		}
	}
	return c.languageLine, len(c.Language) == 0 || len(languages) == 0
}
