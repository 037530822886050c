package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
)

// A Cache reads and parses each file at most once. A file that is missing or
// is not Go, as a //line directive may name, simply has nothing in it. The zero
// value is ready.
type Cache struct {
	Overlay *Overlay

	lines   map[string][]string
	outline map[string]*outline
}

// A Call is an expression that looks like a call. Without types it may also
// be a conversion to a named type.
type Call struct {
	Pos      Pos    // of the opening parenthesis, which is where the compiler puts a call
	Name     string // the last identifier of Fun
	Fun      string // as written
	Selector bool   // Fun has the form x.Name
	Delayed  bool   // by go or defer
	Keyword  Pos    // of that go or defer
}

// A Decl is the declaration of a function.
type Decl struct {
	Params  []string // the receiver first; "_" for one without a name
	Results []string
	EndLine int
}

// An outline is the little that is kept of a syntax tree, by line.
type outline struct {
	calls map[int][]Call
	decls map[int]Decl
}

// Lines returns the lines of a file.
func (c *Cache) Lines(path string) []string {
	lines, ok := c.lines[path]
	if ok {
		return lines
	}
	if data, err := c.Overlay.ReadFile(path); err == nil {
		lines = strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	}
	if c.lines == nil {
		c.lines = map[string][]string{}
	}
	c.lines[path] = lines
	return lines
}

// Line returns the text of the line at p.
func (c *Cache) Line(p Pos) string {
	if lines := c.Lines(p.File); p.Line >= 1 && p.Line <= len(lines) {
		return lines[p.Line-1]
	}
	return ""
}

// WithCol returns p with a column: if it has none, where the line's text starts.
func (c *Cache) WithCol(p Pos) Pos {
	if p.Col == 0 {
		line := c.Line(p)
		p.Col = 1 + len(line) - len(strings.TrimLeft(line, " \t"))
	}
	return p
}

// Calls returns the calls on the line at p, in the order of evaluation. It
// leaves out built-in functions and evident conversions.
func (c *Cache) Calls(p Pos) []Call { return c.parse(p.File).calls[p.Line] }

// Decl returns the function declared on the line at p.
func (c *Cache) Decl(p Pos) Decl { return c.parse(p.File).decls[p.Line] }

func (c *Cache) parse(path string) *outline {
	if o := c.outline[path]; o != nil {
		return o
	}
	if c.outline == nil {
		c.outline = map[string]*outline{}
	}
	o := &outline{calls: map[int][]Call{}, decls: map[int]Decl{}}
	c.outline[path] = o
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, path, strings.Join(c.Lines(path), "\n"), parser.SkipObjectResolution)
	if err != nil {
		return o
	}
	var open []ast.Node
	ast.Inspect(file, func(n ast.Node) bool {
		if n != nil {
			open = append(open, n)
			return true
		}
		// Leaving a node, so arguments come before the call that takes them.
		n, open = open[len(open)-1], open[:len(open)-1]
		switch n := n.(type) {
		case *ast.FuncDecl:
			o.decls[PosOf(fset, n.Pos()).Line] = DeclOf(fset, n)
		case *ast.CallExpr:
			if call, ok := CallOf(fset, n); ok && call.Pos.File == path {
				switch parent := open[len(open)-1].(type) {
				case *ast.GoStmt, *ast.DeferStmt:
					call.Delayed, call.Keyword = true, PosOf(fset, parent.Pos())
				}
				o.calls[call.Pos.Line] = append(o.calls[call.Pos.Line], call)
			}
		}
		return true
	})
	return o
}

// PosOf converts a position of go/token.
func PosOf(fset *token.FileSet, pos token.Pos) Pos {
	p := fset.Position(pos)
	return Pos{File: p.Filename, Line: p.Line, Col: p.Column}
}

// DeclOf summarises a function declaration.
func DeclOf(fset *token.FileSet, decl *ast.FuncDecl) Decl {
	return Decl{
		Params:  append(fieldNames(decl.Recv), fieldNames(decl.Type.Params)...),
		Results: fieldNames(decl.Type.Results),
		EndLine: PosOf(fset, decl.End()).Line,
	}
}

func fieldNames(fields *ast.FieldList) (names []string) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		if len(field.Names) == 0 {
			names = append(names, "_")
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}

// CallOf summarises expr, unless it is a built-in function or an evident conversion.
func CallOf(fset *token.FileSet, expr *ast.CallExpr) (Call, bool) {
	call := Call{Pos: PosOf(fset, expr.Lparen)}
	for fun := expr.Fun; call.Name == ""; {
		switch f := fun.(type) {
		case *ast.ParenExpr:
			fun = f.X
		case *ast.IndexExpr:
			fun = f.X
		case *ast.IndexListExpr:
			fun = f.X
		case *ast.Ident:
			if types.Universe.Lookup(f.Name) != nil {
				return call, false
			}
			call.Name = f.Name
		case *ast.SelectorExpr:
			if pkg, ok := f.X.(*ast.Ident); ok && pkg.Name == "unsafe" {
				return call, false
			}
			call.Name, call.Selector = f.Sel.Name, true
		case *ast.FuncLit, *ast.CallExpr, *ast.TypeAssertExpr, *ast.UnaryExpr:
			call.Name = "func"
		default:
			return call, false
		}
	}
	call.Fun = types.ExprString(expr.Fun)
	return call, true
}
