package expand

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/record"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// sources gathers what an expansion relies on. Of a function that is still called,
// and of a struct, that is only as much as gives types to the expanded code.
type sources struct {
	*prove.View
	entries map[record.Entry]bool
	visited map[ast.Node]bool
}

// addRecord ends o with the record of its sources.
func (p *Package) addRecord(o *Output, decl *ast.FuncDecl) {
	if p.records == nil {
		files := map[string]string{}
		for _, f := range p.Files {
			if filepath.Dir(f.Path) == p.Dir {
				files[filepath.Base(f.Path)] = string(f.Text)
			}
		}
		p.records, p.readers = record.NewWriter(p.Name, files), map[*types.Var][]*ast.FuncDecl{}
	}
	s := sources{p.From(decl.Pos()), map[record.Entry]bool{}, map[ast.Node]bool{}}
	for _, fn := range append(slices.Clip(o.Inlined), decl) {
		s.add(record.Code, typed.FuncName(fn), fn)
	}
	for _, table := range o.tables {
		if table.Kind() == types.PackageVar {
			s.add(record.Uses(prove.SharedDepth(table.Type())), table.Name())
			s.add(record.Code, table.Name(), s.Literal(table))
		}
		if _, done := p.readers[table]; !done {
			p.readers[table] = s.Readers(table)
		}
		for _, fn := range p.readers[table] {
			s.add(record.Code, typed.FuncName(fn))
		}
	}
	beside := map[string]string{}
	for _, extra := range o.Extra {
		beside[filepath.Base(extra.Path)] = string(extra.Text)
	}
	command := "run hotpath expand"
	if constraint := p.FileAt(decl.Pos()).Constraint; constraint != "" {
		command += ", with the GOOS, GOARCH and -tags for " + constraint
	}
	o.Text = append(o.Text, p.records.Record(s.entries, beside, command)...)
}

// add records an aspect of name, and all that its parts mention.
func (s *sources) add(aspect, name string, parts ...ast.Node) {
	s.entries[record.Entry{Aspect: aspect, Name: name}] = true
	for _, part := range parts {
		if part == nil || s.visited[part] {
			continue
		}
		s.visited[part] = true
		for n := range ast.Preorder(part) {
			switch n := n.(type) {
			case *ast.Ident:
				s.object(s.Info.Uses[n])
			case *ast.CompositeLit: // the order of fields counts if they have no keys, and in a table
				if len(n.Elts) > 0 && !typed.Is[*ast.KeyValueExpr](s.Find(n.Elts[0])) || !s.Find(n).Func().OK() {
					s.whole(s.Info.TypeOf(n))
				}
			case *ast.SelectorExpr: // any field on the way may come to hide a promoted one
				if selection := s.Info.Selections[n]; selection != nil && len(selection.Index()) > 1 {
					s.whole(selection.Recv())
				}
			}
		}
	}
}

// whole records all of the declaration of t, if it has one, and of what it embeds.
func (s *sources) whole(t types.Type) {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok {
		if spec, ok := s.Decl(named.Obj()).Parent().Syntax().(*ast.TypeSpec); ok && !s.visited[spec] {
			s.add(record.Code, spec.Name.Name, spec)
			s.whole(s.Info.TypeOf(spec.Type))
		}
	} else if fields, ok := t.(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Embedded() {
				s.whole(field.Type())
			}
		}
	}
}

func (s *sources) object(obj types.Object) {
	if fn, ok := obj.(*types.Func); ok && s.Plain[fn.Origin()] != nil {
		obj = s.Plain[fn.Origin()]
	}
	if _, builtin := obj.(*types.Builtin); builtin && (obj.Name() == "min" || obj.Name() == "max") {
		s.add(record.Type, obj.Name()) // which packages often declare for themselves
	}
	name := s.Decl(obj)
	switch decl := name.Parent().Syntax().(type) {
	case *ast.FuncDecl:
		if s.PassesFloats(decl) { // its body decides what may fuse
			s.add(record.Code, typed.FuncName(decl), decl)
		} else {
			s.add(record.Type, typed.FuncName(decl), decl.Type)
		}
	case *ast.TypeSpec:
		if !typed.Is[*ast.StructType](s.Find(decl.Type)) && !typed.Is[*ast.InterfaceType](s.Find(decl.Type)) && !name.Func().OK() {
			s.add(record.Type, obj.Name(), decl)
		} else if !name.Func().OK() {
			s.add(record.Type, obj.Name())
		}
	case *ast.Field: // in any other place, it is part of something that is recorded
		if outer := name.Parent().Parent().Parent(); outer.Role() == edge.TypeSpec_Type && !name.Func().OK() {
			s.add(record.Type, outer.Parent().Syntax().(*ast.TypeSpec).Name.Name+"."+obj.Name(), decl.Type)
		}
	case *ast.ValueSpec:
		if obj.Parent() != s.Types.Scope() {
			break
		}
		t, value := s.Spec(obj)
		if _, variable := obj.(*types.Var); variable && t != nil {
			s.add(record.Type, obj.Name(), t)
		} else {
			s.add(record.Code, obj.Name(), t, value)
		}
	}
	if field, ok := obj.(*types.Var); ok && field.Embedded() && name.OK() {
		if spec, ok := name.Up((*ast.TypeSpec)(nil)).Syntax().(*ast.TypeSpec); ok {
			s.whole(s.Info.Defs[spec.Name].Type())
		}
	}
}
