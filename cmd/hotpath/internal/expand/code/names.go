package code

import (
	"go/scanner"
	"go/token"
	"go/types"
	"strconv"
)

// A namer gives each variable, label and import a name that nothing else in the function has.
type namer struct {
	taken   map[string]bool
	last    map[string]int // the last suffix tried
	vars    map[*Var]string
	imports map[string]string // by path
	printed map[string]string // those of imports that are used: a constant may need no type
}

func newNamer(f *Func, home *types.Package, declared func(string) bool) *namer {
	n := &namer{taken: map[string]bool{"_": true}, last: map[string]int{}, vars: map[*Var]string{}, imports: map[string]string{}, printed: map[string]string{}}
	for _, name := range Predeclared {
		n.taken[name] = true
	}
	var foreign []*types.Package
	reserve := func(x *Expr) bool {
		switch x.Op {
		case Global:
			n.taken[x.Text] = true
		case Package:
			foreign = append(foreign, x.Pkg)
		case Const, TypeName:
			n.reserve(x.Text)
			n.reserve(types.TypeString(x.Type, func(pkg *types.Package) string {
				if pkg == home {
					return ""
				}
				foreign = append(foreign, pkg)
				return "_"
			}))
		case Verbatim:
			for _, part := range x.Parts {
				n.reserve(part)
			}
		}
		return true
	}
	f.TypeParams.Walk(reserve)
	for _, param := range append(f.inputs(), f.Results...) {
		param.Type.Walk(reserve)
	}
	Each(f.Body, func(s *Stmt) { s.walk(reserve) })
	for _, pkg := range foreign {
		for name := n.imports[pkg.Path()]; name == "" || declared(name); n.imports[pkg.Path()] = name {
			name = n.fresh(pkg.Name())
		}
	}
	return n
}

// Predeclared has the names that printed code may use where its source did not.
var Predeclared = []string{
	"true", "false", "nil", "any", "error", "bool", "string", "byte", "rune", "float32", "float64", "complex64", "complex128",
	"int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr",
}

// reserve takes the identifiers in a piece of source, except those after a dot.
func (n *namer) reserve(text string) {
	if text == "" || n.taken[text] {
		return
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	for previous := token.ILLEGAL; previous != token.EOF; {
		_, tok, name := s.Scan()
		if tok == token.IDENT && previous != token.PERIOD {
			n.taken[name] = true
		}
		previous = tok
	}
}

func (n *namer) fresh(base string) string {
	name := base
	for n.taken[name] {
		n.last[base]++
		name = base + "_" + strconv.Itoa(n.last[base]+1)
	}
	n.taken[name] = true
	return name
}

func (n *namer) variable(v *Var) string {
	if n.vars[v] == "" {
		n.vars[v] = n.fresh(v.Name)
	}
	return n.vars[v]
}

func (n *namer) typeName(t types.Type) string { return types.TypeString(t, n.qualifier) }

// qualifier returns the name of an imported package, or "" for the function's own.
func (n *namer) qualifier(pkg *types.Package) string {
	name := n.imports[pkg.Path()]
	if name != "" {
		n.printed[pkg.Path()] = name
	}
	return name
}
