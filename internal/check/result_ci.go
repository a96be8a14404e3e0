package check

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
)

// How a workflow command of GitHub Actions escapes its message and its properties.
var (
	githubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WriteGitHub prints each finding as an annotation of GitHub Actions, on its
// local file, named from the repository's root. One that fails the result is
// an error there, whatever its severity.
func (r *Result) WriteGitHub(w io.Writer, root string) error {
	var text strings.Builder
	for _, f := range r.Findings {
		text.WriteString(r.annotation(f, root))
	}
	_, err := fmt.Fprintln(w, text.String()+r.summary())
	return err
}

// annotation repeats the file and the rule in the message. GitHub keeps ten
// annotations of each level, and its log shows nothing but the messages.
func (r *Result) annotation(f release.Finding, root string) string {
	level := release.Warning
	switch {
	case r.fails(f):
		level = release.Error
	case f.Waived != "":
		level, f.Message = "notice", "waived: "+f.Message
	}
	place, properties := f.Path, ""
	if file := r.fileOf(f.Path); file != "" {
		place = relativeTo(root, file)
		properties = "file=" + githubProperty.Replace(place) + ","
		if f.Line > 0 {
			properties += fmt.Sprintf("line=%d,", f.Line)
		}
	} else if file := r.mainFiles[f.Path]; file != "" { // GitHub cannot annotate a folder
		properties = "file=" + githubProperty.Replace(relativeTo(root, file)) + ","
	}
	properties += "title=" + githubProperty.Replace(f.Rule)
	if f.Line > 0 {
		place += fmt.Sprintf(":%d", f.Line)
	}
	message := fmt.Sprintf("%s: %s [%s]", place, f.Message, f.Rule)
	return fmt.Sprintf("::%s %s::%s\n", level, properties, githubMessage.Replace(message))
}

// fileOf returns the local file behind a finding's path, or "" if it has none.
func (r *Result) fileOf(path string) string {
	if source := artifactAt(r.Artifacts, path).Source; source != "" {
		return source
	}
	// An ignored file is named from the folder that it is in, or as it was given.
	for _, given := range r.folder.Paths {
		name := filepath.Join(given, path)
		if given == path {
			name = given
		}
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			return name
		}
	}
	return ""
}

func relativeTo(root, file string) string {
	absolute, _ := filepath.Abs(file)
	root, _ = filepath.Abs(root)
	if relative, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(relative) {
		file = relative
	}
	return filepath.ToSlash(file)
}

type junitSuite struct {
	Name     string       `xml:"name,attr"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Cases    []*junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

// A junitFailure has its findings as text, since GitLab shows no attribute.
type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit prints a JUnit report with a test for each artifact, and for each
// other path that has a finding. Warnings that pass are the test's output.
func (r *Result) WriteJUnit(w io.Writer) error {
	suite := junitSuite{Name: "acervo check"}
	byPath := map[string]*junitCase{}
	caseOf := func(path string) *junitCase {
		if byPath[path] == nil {
			byPath[path] = &junitCase{Class: cmp.Or(artifactAt(r.Artifacts, path).Kind, "folder"), Name: path, File: r.fileOf(path)}
			suite.Cases = append(suite.Cases, byPath[path])
			suite.Tests++
		}
		return byPath[path]
	}
	for _, a := range r.Artifacts {
		caseOf(a.Path)
	}
	for _, f := range r.Findings {
		switch c := caseOf(f.Path); {
		case !r.fails(f):
			c.Output += f.String() + "\n"
		case c.Failure == nil:
			c.Failure = &junitFailure{Type: f.Rule, Message: f.Message, Text: f.String() + "\n"}
			suite.Failures++
		default:
			c.Failure.Text += f.String() + "\n"
		}
	}
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}
