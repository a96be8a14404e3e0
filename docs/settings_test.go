package docs

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/registry"
)

const settingsPreface = `# Settings

<!-- Generated from registry.Settings and docs/variables.txt by: go test ./docs -update -->

The daemon runs with no settings at all. To change something, write it in a YAML file and pass that with ` + "`--config`" + `.
[configs/examples/daemon.yaml](../../configs/examples/daemon.yaml) is a whole example. An unknown setting is an error that
names its line. [Operating a daemon](operating.md), [Mirrors](mirrors.md) and [Pages in git](pages.md) explain what the settings are for.
`

func TestSettingsPageIsCurrent(t *testing.T) {
	serve, _, err := commandTree(t).Find([]string{"serve"})
	if err != nil {
		t.Fatal(err)
	}
	page := settingsPreface +
		"\n## The daemon's flags\n\n" + fenced(serve.LocalFlags().FlagUsages()) +
		"\n## The settings file\n\n" + describeSettings(t, reflect.TypeFor[registry.Settings](), "") +
		"\n## Environment variables\n\n" + readFile(t, "variables.txt")
	compareOrUpdate(t, "reference/settings.md", page)
}

// describeSettings makes a nested list of a struct's YAML keys, from the comments on its fields.
func describeSettings(t *testing.T, settings reflect.Type, indent string) string {
	for settings.Kind() == reflect.Pointer || settings.Kind() == reflect.Slice {
		settings = settings.Elem()
	}
	if settings.Kind() != reflect.Struct {
		return ""
	}
	comments := fieldComments(t, settings)
	var list strings.Builder
	for field := range settings.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case field.Anonymous:
			list.WriteString(describeSettings(t, field.Type, indent))
		case field.IsExported() && key != "-":
			meaning, ok := strings.CutPrefix(comments[field.Name], field.Name+" ")
			if !ok {
				t.Errorf("the setting %s.%s needs a comment above it that starts with its name", settings, field.Name)
			}
			fmt.Fprintf(&list, "%s- `%s` %s\n", indent, key, meaning)
			list.WriteString(describeSettings(t, field.Type, indent+"  "))
		}
	}
	return list.String()
}

// fieldComments reads from a struct's source the comment above each field, as one line.
func fieldComments(t *testing.T, settings reflect.Type) map[string]string {
	dir := strings.TrimPrefix(settings.PkgPath(), "github.com/ingeotec/acervo/")
	names, _ := filepath.Glob(filepath.Join("..", dir, "*.go"))
	comments := map[string]string{}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok || spec.Name.Name != settings.Name() {
				continue
			}
			for _, field := range spec.Type.(*ast.StructType).Fields.List {
				for _, name := range field.Names {
					comments[name.Name] = strings.Join(strings.Fields(field.Doc.Text()), " ")
				}
			}
		}
	}
	return comments
}

// The variables are read where they are needed, so their list is held to the program's source.
func TestEveryVariableIsDescribed(t *testing.T) {
	variable := regexp.MustCompile(`\bACERVO_[A-Z_]+`)
	used := map[string]bool{}
	collect := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testbed":
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			for _, found := range variable.FindAllString(readFile(t, name), -1) {
				used[found] = true
			}
		}
		return nil
	}
	for _, dir := range []string{"cmd", "registry", "publisher", "sync", "catalog", "internal"} {
		if err := filepath.WalkDir(filepath.Join("..", dir), collect); err != nil {
			t.Fatal(err)
		}
	}
	described := readFile(t, "variables.txt")
	for name := range used {
		if !strings.Contains(described, "- `"+name+"` ") {
			t.Errorf("docs/variables.txt does not describe %s", name)
		}
	}
	for _, name := range variable.FindAllString(described, -1) {
		if !used[name] {
			t.Errorf("docs/variables.txt names %s, which the program does not use", name)
		}
	}
}

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
