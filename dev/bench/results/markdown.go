package results

import "strings"

// Heading starts a table in Markdown. A column whose name ends in a colon is aligned right.
func Heading(columns ...string) string {
	names, rules := make([]string, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		names[i] = strings.TrimSuffix(column, ":")
		rules[i] = "---" + column[len(names[i]):]
	}
	return Line(names...) + Line(rules...)
}

// Line is one line of a table in Markdown.
func Line(cells ...string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(escaped, " | ") + " |\n"
}
