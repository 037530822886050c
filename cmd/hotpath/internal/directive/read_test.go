package directive

import (
	"fmt"
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

// describe returns a line for each directive in text, and then for each fault.
func describe(text string) (lines []string) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", text, parser.ParseComments)
	if err != nil {
		return nil
	}
	list, faults := Read(fset, file, []byte(text))
	for _, d := range list {
		lines = append(lines, fmt.Sprintf("%s on %T", d, d.On()))
	}
	for _, f := range faults {
		lines = append(lines, fmt.Sprintf("%s (%v)", f.Text, f.Transform))
	}
	return lines
}

func TestRead(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{"//hotpath:expand g // why\nfunc f() {}", "//hotpath:expand g on *ast.FuncDecl"},
		{"//hotpath:noescape p, q\n// More.\nfunc f() {}", "//hotpath:noescape p q on *ast.FuncDecl"},
		{"func f() {\n//hotpath:vector\nouter:\nfor range 3 {}\n}", "//hotpath:vector on *ast.RangeStmt"},
		{"func f() {\n//hotpath:inline,nobounds\nouter:\nfor {}\n}", "//hotpath:inline,nobounds on *ast.LabeledStmt"},
		{"func f() {\ng() // gcassert:bce\n}", "//gcassert:bce on *ast.ExprStmt"},
		{"//line x.y:9\nfunc f() {\n//hotpath:unroll\nfor {}\n}", "//hotpath:unroll on *ast.ForStmt"},
		{"// hotpath: expand is what this is about.\nfunc f() {}", ""},

		{"func f() {\n//hotpath:vector\ng()\n}", "//hotpath:vector belongs on a line of its own, before a loop (true)"},
		{"func f() {\nfor {} //hotpath:vector\nfor {}\n}", "//hotpath:vector belongs on a line of its own, before a loop (true)"},
		{"func f() {\n//hotpath:vector 8\nfor {}\n}", "//hotpath:vector takes no argument: start a remark with // (true)"},
		{"func f() {\n//hotpath:unroll\n//hotpath:vector\nfor {}\n}", "//hotpath:unroll on *ast.ForStmt\n//hotpath:vector is the second directive for this loop (true)"},
		{"func f() {\n//hotpath:vectr\nfor {}\n}", "unknown directive //hotpath:vectr: did you mean //hotpath:vector? (false)"},
		{"func f() {\n//hotpath:expand g\nfor {}\n}", "//hotpath:expand belongs in the doc comment of a function or method (true)"},
		{"//hotpath:expand g h\nfunc f() {}", "//hotpath:expand takes one name, for the expanded function (true)"},
		{"//hotpath:inline\nvar f = func() {}", "misplaced directive //hotpath:inline: it belongs in a function's doc comment, or on the line before a statement (false)"},
		{"//hotpth:inline\nfunc f() {}", `malformed directive "//hotpth:inline": the form is //hotpath:name (false)`},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			text := strings.ReplaceAll("package p\n\n"+c.source+"\n", "\n", lineEnd)
			if got := strings.Join(describe(text), "\n"); got != c.want {
				t.Errorf("%q gives %q, want %q", text, got, c.want)
			}
		}
	}
	for _, comment := range []string{"// hotpath:vector", "//Hotpath:unroll", "//hotpath:nobounds,vector", "/* hotpath:expand g */"} {
		if got := describe("package p\nfunc f() {\n" + comment + "\nfor {}\n}"); len(got) != 1 || !strings.HasPrefix(got[0], "malformed") {
			t.Errorf("%s gives %q", comment, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("package p\n\n//hotpath:noescape p\nfunc (t *T[K]) F(p []byte) {\n\t//hotpath:inline,nobounds // why\n\tg(p[0]) //gcassert:bce\n}\n")
	f.Add("package p\n//line x.y:9\n//hotpath:noaloc\nvar f = func() {\n// hotpath:inline\n}")
	f.Add("package p\n//hotpath:expand q\nfunc () F()")
	f.Fuzz(func(t *testing.T, text string) {
		for _, line := range describe(text) {
			if strings.HasSuffix(line, " on <nil>") {
				t.Error(line)
			}
		}
	})
}
