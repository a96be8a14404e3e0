package render

import "strings"

// MarkdownLines escapes text of many lines, and keeps its lines and paragraphs apart.
func MarkdownLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		line = paragraph(line)
		if rest, underlines := strings.CutPrefix(line, "="); underlines { // it would make a heading of the line above
			line = "&#61;" + rest
		}
		if line != "" && i+1 < len(lines) && lines[i+1] != "" {
			line += "  " // a line break
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}
