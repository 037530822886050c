package p

import (
	"os"
	"strings"
)

func anySeparator(s, sep string) string { return strings.Split(s, sep)[0] }
func characters(s string) string        { return strings.Split(s, "")[0] }
func bySystem(s string) string          { return strings.Split(s, os.DevNull)[0] }
func none(s string) int                 { return len(strings.SplitN(s, ",", 0)) }
func anyLimit(s string, n int) int      { return len(strings.SplitN(s, ",", n)) }
func returned(s string) []string        { return strings.Split(s, ",") }
func capacity(s string) int             { return cap(strings.Split(s, ",")) }
func beyond(s string) string            { return strings.Split(s, ",")[:2][1] }
func addressed(s string) *string        { return &strings.Split(s, ",")[0] }

func joined(s string) string {
	parts := strings.Split(s, ",")
	return parts[0] + strings.Join(parts, "")
}

func reassigned(s string) string {
	parts := strings.Split(s, ",")
	parts = append(parts, "")
	return parts[1]
}
