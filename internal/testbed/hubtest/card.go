package hubtest

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/storage/hub"
)

// licenses is the part of the Hub's list that data and small models use.
const licenses = `apache-2.0 mit bsd bsd-2-clause bsd-3-clause isc mpl-2.0 gpl-2.0 gpl-3.0 lgpl-2.1 lgpl-3.0 agpl-3.0 cc cc0-1.0
	cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nd-4.0 cc-by-nc-nd-4.0
	cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 odc-by odbl pddl openrail unlicense unknown other`

func validate(r request) (any, error) {
	var body hub.CardRequest
	if err := r.decode(plainJSON, &body); err != nil {
		return nil, err
	}
	problems := []map[string]string{}
	if problem := cardProblem(body.Content); problem != "" {
		problems = append(problems, map[string]string{"message": problem})
		r.reply.WriteHeader(http.StatusBadRequest)
	}
	return map[string][]map[string]string{"errors": problems, "warnings": {}}, nil
}

// words is a list of strings, which YAML may also give as one string.
type words []string

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

// cardProblem says what is wrong with a README's front matter, if anything.
func cardProblem(readme string) string {
	front := regexp.MustCompile(`(?s)\A---\r?\n(.*?)\n---`).FindStringSubmatch(readme)
	if front == nil {
		return ""
	}
	type typed struct{ Type, Name string }
	var card struct {
		License     words
		LicenseName string `yaml:"license_name"`
		Language    words
		Index       []struct {
			Results []struct {
				Task, Dataset typed
				Metrics       []typed
			}
		} `yaml:"model-index"`
	}
	if err := yaml.Unmarshal([]byte(front[1]), &card); err != nil {
		return strings.Join(strings.Fields(err.Error()), " ")
	}
	for _, license := range card.License {
		if !slices.Contains(strings.Fields(licenses), license) {
			return `"license" must be one of the Hub's list`
		}
	}
	if ok, _ := regexp.MatchString(`^[a-z0-9-.]+$`, cmp.Or(card.LicenseName, "none")); !ok {
		return `"license_name" must only contain lowercase characters`
	}
	code := regexp.MustCompile(`^([a-z]{2,3}|code|multilingual)$`)
	for _, language := range card.Language {
		if !code.MatchString(language) {
			return `"language" must be an ISO 639 code; use "language_bcp47" for ` + language
		}
	}
	for _, model := range card.Index {
		for _, r := range model.Results {
			if r.Task.Type == "" || r.Dataset.Type == "" || r.Dataset.Name == "" || len(r.Metrics) == 0 {
				return `"model-index" has a result without its task, dataset or metrics`
			}
		}
	}
	return ""
}
