package web

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/format"
)

var fmtVerb = regexp.MustCompile(`%(\[\d\])?[.\d]*[a-z]`)

// wantSpanish says what to add, and where, for a phrase with no translation.
func wantSpanish(t *testing.T, place, english, file string) {
	t.Helper()
	translated := spanish()[english]
	if translated == "" {
		line, _ := yaml.Marshal(map[string]string{english: "ITS SPANISH"})
		t.Errorf("%s: add to registry/web/spanish/%s:\n%s", place, file, line)
	} else if !slices.Equal(fmtVerb.FindAllString(english, -1), fmtVerb.FindAllString(translated, -1)) {
		t.Errorf("%s: %q needs the %% verbs of %q, in the same order", place, translated, english)
	}
}

func eachTemplate(t *testing.T, visit func(name, text string)) {
	names, err := fs.Glob(files, "templates/*.html")
	if err != nil || len(names) == 0 {
		t.Fatal("found no templates: ", err)
	}
	for _, name := range names {
		text, _ := files.ReadFile(name)
		visit(name, string(text))
	}
}

// eachPackage visits the parsed sources of every package in or below a folder of the project.
func eachPackage(t *testing.T, folder string, visit func(dir string, sources []*ast.File)) {
	packages := map[string][]*ast.File{}
	err := filepath.WalkDir(filepath.Join("../..", folder), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		dir := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), "../../")
		packages[dir] = append(packages[dir], source)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for dir, sources := range packages {
		visit(dir, sources)
	}
}

func nodesOf[T ast.Node, Root ast.Node](roots ...Root) (found []T) {
	for _, root := range roots {
		for node := range ast.Preorder(root) {
			if wanted, ok := node.(T); ok {
				found = append(found, wanted)
			}
		}
	}
	return found
}

func literal(e ast.Expr) (string, bool) {
	text, err := strconv.Unquote(types.ExprString(e))
	return text, err == nil
}

// firstArguments lists the literal strings that begin calls of some methods.
func firstArguments(sources []*ast.File, methods ...string) (texts []string) {
	for _, call := range nodesOf[*ast.CallExpr](sources...) {
		method, ok := call.Fun.(*ast.SelectorExpr)
		if !ok || !slices.Contains(methods, method.Sel.Name) || len(call.Args) == 0 {
			continue
		}
		if text, ok := literal(call.Args[0]); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func TestEveryPhraseHasItsSpanish(t *testing.T) {
	phrase := regexp.MustCompile(`[{( ]t ("(?:[^"\\]|\\.)+")`)
	eachTemplate(t, func(name, text string) {
		for _, match := range phrase.FindAllStringSubmatch(text, -1) {
			english, _ := strconv.Unquote(match[1])
			wantSpanish(t, name, english, "site.yaml")
		}
	})
	for _, folder := range []string{"registry", "internal/render"} {
		eachPackage(t, folder, func(dir string, sources []*ast.File) {
			for _, english := range firstArguments(sources, "Say") {
				wantSpanish(t, dir, english, "site.yaml")
			}
		})
	}
	for month := time.January; month <= time.December; month++ {
		wantSpanish(t, "dates", month.String(), "site.yaml")
	}
}

func TestTemplatesHaveNoWordsButPhrases(t *testing.T) {
	var (
		action    = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
		code      = regexp.MustCompile(`(?s)<code.*?</code>`)
		tag       = regexp.MustCompile(`<[^>]*>`)
		attribute = regexp.MustCompile(` (?:title|alt|aria-label|placeholder)="([^"]*)"`)
		word      = regexp.MustCompile(`&\w+;|\pL[\pL\d.-]*[\pL\d]`)
	)
	names := strings.Fields(`acervo API English Español minisign BibTeX citation.bib CITATION.cff SHA-256 SHA256SUMS
		manifest.json README.md Croissant schema.org pooch SVG CSV JSON DOI`)
	eachTemplate(t, func(name, text string) {
		text = code.ReplaceAllString(action.ReplaceAllString(text, " "), " ")
		shown := tag.ReplaceAllString(text, " ")
		for _, match := range attribute.FindAllStringSubmatch(text, -1) {
			shown += " " + match[1]
		}
		for _, bare := range word.FindAllString(shown, -1) {
			if bare[0] != '&' && !slices.Contains(names, bare) {
				t.Errorf(`%s: put %q within {{t "…"}} or, if it is the same in every language, in this test's names`, name, bare)
			}
		}
	})
}

// Pages show the values of these types as words.
func TestEveryStateHasItsSpanish(t *testing.T) {
	for _, shown := range []struct{ folder, typeName string }{
		{"internal/render", "Rank"},
		{"internal/release", "Severity"},
		{"internal/release", "Verdict"},
		{"internal/format/corpusstats", "Basis"},
		{"internal/client/api", "State"},
	} {
		found := false
		eachPackage(t, shown.folder, func(dir string, sources []*ast.File) {
			for _, spec := range nodesOf[*ast.ValueSpec](sources...) {
				if len(spec.Values) == 0 || spec.Type == nil || types.ExprString(spec.Type) != shown.typeName {
					continue
				}
				if english, ok := literal(spec.Values[0]); ok {
					wantSpanish(t, dir, english, "site.yaml")
					found = true
				}
			}
		})
		if !found {
			t.Errorf("%s no longer has constants of the type %s; say here where they went", shown.folder, shown.typeName)
		}
	}
}

func TestEveryRuleHasItsSpanish(t *testing.T) {
	for _, rule := range format.All().Rules() {
		if spanish()[rule.ID] == "" {
			t.Errorf("add to registry/web/spanish/rules.yaml, in Spanish:\n%s: %s", rule.ID, rule.Meaning)
		}
	}
}

// A format's facts are the keys of its type Facts, and the rows that it gives a generated card.
func TestEveryFactHasItsSpanish(t *testing.T) {
	found := 0
	eachPackage(t, "internal/format", func(dir string, sources []*ast.File) {
		structs := map[string]*ast.StructType{}
		for _, spec := range nodesOf[*ast.TypeSpec](sources...) {
			structs[spec.Name.Name], _ = spec.Type.(*ast.StructType)
		}
		for _, english := range slices.Concat(factLabels(structs, "Facts"), firstArguments(sources, "Add", "Count")) {
			wantSpanish(t, dir, english, "facts.yaml")
			found++
		}
	})
	if found == 0 {
		t.Error("found no facts")
	}
}

func factLabels(structs map[string]*ast.StructType, name string) (labels []string) {
	if structs[name] == nil {
		return nil
	}
	for _, field := range structs[name].Fields.List {
		if inner := strings.TrimPrefix(types.ExprString(field.Type), "*"); structs[inner] != nil {
			labels = append(labels, factLabels(structs, inner)...)
		} else if field.Tag != nil {
			key, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
			labels = append(labels, factLabel(key))
		}
	}
	return labels
}
