package contract

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A contract is one promise about a function or a statement.
type contract struct {
	name      string
	directive source.Pos
	gcassert  bool
	params    []string // that a noescape is limited to

	fset *token.FileSet
	decl ast.Decl // the function, or the declaration around the statement
	stmt ast.Stmt // nil for a contract on the function
}

// A span is a range of lines.
type span struct {
	file        string
	first, last int
}

func (s span) has(pos source.Pos) bool {
	return pos.File == s.file && s.first <= pos.Line && pos.Line <= s.last
}

func (c *contract) spanOf(n ast.Node) span {
	start := source.PosOf(c.fset, n.Pos())
	return span{start.File, start.Line, source.PosOf(c.fset, n.End()).Line}
}

// node returns what the contract is on.
func (c *contract) node() ast.Node {
	if c.stmt != nil {
		return c.stmt
	}
	return c.decl
}

func (c *contract) funcName() string {
	if decl, ok := c.decl.(*ast.FuncDecl); ok {
		return typed.FuncName(decl)
	}
	return ""
}

// readContracts returns the contracts in a file, and the directives that are
// wrong. If the file has a function to expand, expands is the first such directive.
func readContracts(path string, lines []string) (contracts []*contract, problems []Problem, expands source.Pos) {
	text := []byte(strings.Join(lines, "\n"))
	if !directive.Mentioned(text) {
		return nil, nil, expands
	}
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, path, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, []Problem{newProblem(Invalid, source.Pos{File: path, Line: 1, Col: 1}, "cannot read the contracts: "+err.Error())}, expands
	}
	list, faults := directive.Read(fset, file, text)
	for _, f := range faults {
		problems = append(problems, newProblem(Invalid, source.PosOf(fset, f.Pos), f.Text))
	}
	all := directive.Set{}
	all.Add(list...)
	for _, d := range list {
		c := contract{directive: source.PosOf(fset, d.Pos), gcassert: d.Gcassert, params: d.Args, fset: fset, decl: d.Decl, stmt: d.Stmt}
		if !d.IsContract() {
			if d.Names[0] == directive.Expand && expands.File == "" {
				expands = c.directive
			}
			continue
		}
		if i := slices.IndexFunc(d.Args, func(param string) bool {
			return !slices.Contains(source.DeclOf(fset, d.Decl.(*ast.FuncDecl)).Params, param)
		}); i >= 0 {
			problems = append(problems, newProblem(Invalid, c.directive, fmt.Sprintf("//hotpath:noescape names %s, which is no parameter of %s", d.Args[i], c.funcName())))
			continue
		}
		// The expanded function has a copy of the directive, and is the one judged.
		copied := all.Has(d.Decl, directive.Expand) && (d.Stmt == nil || d.Listed && !d.Gcassert)
		for _, c.name = range d.Names {
			if !copied || c.name == directive.MayAlloc {
				contracts = append(contracts, new(c))
			}
		}
	}
	return contracts, problems, expands
}
