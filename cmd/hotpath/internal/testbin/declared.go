package testbin

import (
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"regexp"
	"strings"
)

// Declared returns the source, less comments and layout, of the benchmark
// functions in files that pattern may select, and whether there may be any.
// That saves building the packages that have none.
func Declared(files []string, pattern string) (sources map[string]string, some bool) {
	sources = map[string]string{}
	top, _, nested := strings.Cut(pattern, "/")
	re, err := regexp.Compile(top)
	anything := err != nil || nested && strings.Contains(pattern, "|")
	for _, path := range files {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, true // for the build to report
		}
		for _, decl := range file.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if ok && f.Recv == nil && strings.HasPrefix(f.Name.Name, "Benchmark") && (anything || re.MatchString(f.Name.Name)) {
				var text strings.Builder
				_ = printer.Fprint(&text, token.NewFileSet(), f) // a Builder does not fail
				sources[f.Name.Name] = text.String()
			}
		}
	}
	return sources, len(sources) > 0
}
