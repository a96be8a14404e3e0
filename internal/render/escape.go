package render

import (
	"strconv"
	"strings"
)

var (
	// Braces are entities because Jekyll reads {{ and {% before any Markdown.
	markdown = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "#", `\#`, "~", "&#126;", "$", "&#36;",
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "{", "&#123;", "}", "&#125;", "\r\n", " ", "\n", " ", "\r", " ")
	latex = strings.NewReplacer(
		`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
		"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
		"[", "{[}", "]", "{]}", "\r\n", " ", "\n", " ", "\r", " ")
	safeURL = strings.NewReplacer(
		" ", "%20", "(", "%28", ")", "%29", "|", "%7C", "<", "%3C", ">", "%3E", "{", "%7B", "}", "%7D",
		`\`, "%5C", `"`, "%22", "`", "%60", "^", "%5E", "\n", "%0A", "\r", "%0D")
	latexURL = strings.NewReplacer("%", `\%`, "#", `\#`, "&", `\&`)
)

// Markdown escapes text for use inside a line or a table.
func Markdown(text string) string { return markdown.Replace(text) }

// MarkdownLink links text to a URL, if there is one.
func MarkdownLink(text, url string) string {
	if url == "" {
		return Markdown(text)
	}
	return "[" + Markdown(text) + "](" + safeURL.Replace(url) + ")"
}

func escapeLaTeX(text string) string { return latex.Replace(text) }

// escapeCSV keeps a spreadsheet from taking a field for a formula.
func escapeCSV(field string) string {
	if _, err := strconv.ParseFloat(field, 64); err != nil && len(field) > 1 && strings.ContainsAny(field[:1], "=+-@\t\r") {
		return "'" + field
	}
	return field
}

// SafeURL escapes what would end a URL early in Markdown or in an attribute of HTML.
func SafeURL(link string) string { return safeURL.Replace(link) }
