package eval

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/code"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// maxCopied is the most elements for which a copy becomes assignments.
const maxCopied = 64

func (e *evaluator) stmts(list []ast.Stmt) {
	for _, s := range list {
		var contracts []string
		for _, d := range e.directives[s] {
			if d.IsContract() && !d.Gcassert {
				contracts = append(contracts, d.Names...)
			}
		}
		if contracts == nil {
			e.stmt(s)
			continue
		}
		marked := &code.Stmt{Kind: code.Marked, Contracts: contracts, Body: e.collect(func() { e.stmt(s) })}
		if declares(s) {
			marked.Tok = token.DEFINE
		}
		e.out = append(e.out, marked)
	}
}

func declares(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.AssignStmt:
		return s.Tok == token.DEFINE
	case *ast.DeclStmt:
		return true
	}
	return false
}

func (e *evaluator) stmt(s ast.Stmt) {
	if s == nil || e.dead {
		return
	}
	defer func(outer token.Pos) { e.pos = outer }(e.pos)
	e.pos = s.Pos()
	whole, label := s, ""
	if labeled, ok := s.(*ast.LabeledStmt); ok {
		s, label = labeled.Stmt, labeled.Label.Name
	}
	if why := e.Opaque[s]; why != "" {
		e.note(s.Pos(), "left as it is: %s is not expanded", why)
		e.emit(&code.Stmt{Kind: code.Do, Rhs: []*code.Expr{e.verbatim(whole)}})
		return
	}
	e.order = order{}
	switch s := s.(type) {
	case *ast.BlockStmt:
		e.stmts(s.List)
	case *ast.ExprStmt:
		e.exprStmt(ast.Unparen(s.X))
	case *ast.SendStmt:
		e.emit(&code.Stmt{Kind: code.Send, Rhs: []*code.Expr{e.expr(s.Chan), e.expr(s.Value)}})
	case *ast.DeclStmt:
		e.declStmt(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		e.assignStmt(s)
	case *ast.IncDecStmt:
		e.update(e.place(s.X), s.Tok, nil)
	case *ast.ReturnStmt:
		e.returnStmt(s)
	case *ast.BranchStmt:
		e.branch(s)
	case *ast.IfStmt:
		e.ifStmt(s)
	case *ast.SwitchStmt:
		e.switchStmt(s, label)
	case *ast.ForStmt:
		e.forStmt(s, label)
	case *ast.RangeStmt:
		e.rangeStmt(s, label)
	}
}

func (e *evaluator) exprStmt(x ast.Expr) {
	call, ok := x.(*ast.CallExpr)
	if ok && e.frozen == 0 {
		if callee, _ := e.inlinable(call); callee != nil {
			e.comment("%s", oneLine(types.ExprString(call)))
		}
	}
	values := e.values([]ast.Expr{x})
	if len(values) != 1 || values[0].Op != code.Call && values[0].Op != code.Unary {
		return // inlined
	}
	if ok && e.builtin(call) == "copy" && e.copyElements(values[0].Args[1], values[0].Args[2]) {
		return
	}
	e.emit(&code.Stmt{Kind: code.Do, Rhs: values})
	e.dead = e.dead || ok && e.builtin(call) == "panic"
}

// copyElements writes a short copy to or from a local array as an assignment,
// which does not take the array's address.
func (e *evaluator) copyElements(dst, src *code.Expr) bool {
	n, ok := e.length(dst)
	m, ok2 := e.length(src)
	local := func(x *code.Expr) bool { return x.Op == code.Slice && x.Args[0].Owner() != nil && !x.Indirect() }
	if n = min(n, m); !ok || !ok2 || n == 0 || n > maxCopied || !local(dst) && !local(src) || !typed.Under[*types.Slice](src.Type) {
		return false
	}
	element := dst.Type.Underlying().(*types.Slice).Elem()
	if types.Identical(element, types.Typ[types.Byte]) { // these move faster together
		return false
	}
	s := &code.Stmt{Kind: code.Assign, Tok: token.ASSIGN}
	for i := range n {
		s.Lhs = append(s.Lhs, e.index(dst.Clone(), code.NewInt(i), element))
		s.Rhs = append(s.Rhs, bare(e.value(e.index(src.Clone(), code.NewInt(i), element)), element))
	}
	e.emit(s)
	return true
}

func (e *evaluator) declStmt(decl *ast.GenDecl) {
	if decl.Tok == token.CONST {
		s := &code.Stmt{Kind: code.Consts}
		for _, spec := range decl.Specs {
			for _, name := range spec.(*ast.ValueSpec).Names {
				if name.Name != "_" {
					s.Lhs = append(s.Lhs, e.declare(e.Info.Defs[name]).Ref())
				}
			}
		}
		s.Rhs = []*code.Expr{e.verbatim(decl)}
		e.emit(s)
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		var objs []types.Object
		for _, name := range spec.Names {
			objs = append(objs, e.Info.Defs[name])
		}
		values := e.values(spec.Values)
		if spec.Type != nil && len(values) == len(objs) {
			for i, x := range values {
				values[i] = e.convert(x, e.instance.apply(objs[i].Type()), spec.Type)
			}
		}
		if len(values) == len(objs) || spec.Type == nil {
			e.define(objs, values, false)
			continue
		}
		var vars []*code.Expr
		for _, obj := range objs {
			vars = append(vars, e.declareZero(obj, spec.Type).Ref())
		}
		if len(values) > 0 {
			e.assign(vars, values)
		}
	}
}

func (e *evaluator) assignStmt(s *ast.AssignStmt) {
	switch s.Tok {
	case token.DEFINE:
		e.defineStmt(s)
	case token.ASSIGN:
		var places []*code.Expr
		for _, x := range s.Lhs {
			places = append(places, e.place(x))
		}
		e.assign(places, e.values(s.Rhs))
	default:
		e.update(e.place(s.Lhs[0]), s.Tok, e.expr(s.Rhs[0]))
	}
}

// defineStmt handles :=. A variable that it only assigns gets its value by way of a new one.
func (e *evaluator) defineStmt(s *ast.AssignStmt) {
	values := e.values(s.Rhs)
	var objs, old, stand []types.Object
	for i, x := range s.Lhs {
		obj := e.Info.Defs[x.(*ast.Ident)]
		if used := e.Info.Uses[x.(*ast.Ident)]; used != nil {
			t := e.typeOfName(used)
			if len(values) == len(s.Lhs) && t == unknown && !values[i].Loose() {
				t = values[i].Type
			} else if len(values) == len(s.Lhs) {
				values[i] = e.convertTo(values[i], t, x.Pos())
			} else if tuple, ok := values[0].Type.(*types.Tuple); ok {
				t = tuple.At(i).Type()
			}
			obj = types.NewVar(token.NoPos, e.Types, used.Name(), t)
			old, stand = append(old, used), append(stand, obj)
		}
		objs = append(objs, obj)
	}
	e.define(objs, values, false)
	if len(old) > 0 {
		var places, values []*code.Expr
		for i := range old {
			places, values = append(places, e.env[old[i]].Clone()), append(values, e.value(e.env[stand[i]].Clone()))
		}
		e.assign(places, values)
	}
}

// update handles place op= y, and with a nil y, ++ and --.
func (e *evaluator) update(place *code.Expr, tok token.Token, y *code.Expr) {
	op, operand := code.OpOf(tok), y
	if y == nil {
		op, operand = token.ADD, code.NewConst(constant.MakeInt64(1), place.Type)
		if tok == token.DEC {
			op = token.SUB
		}
	}
	if x := e.known[place.Var]; x != nil {
		if result := fold(op, x, operand, place.Type); result != nil {
			e.assign([]*code.Expr{place}, []*code.Expr{result})
			return
		}
	}
	s := &code.Stmt{Kind: code.Assign, Tok: tok, Lhs: []*code.Expr{place}}
	if y != nil {
		s.Rhs = []*code.Expr{e.rightOperand(op, place, y)}
	}
	e.emit(s)
	delete(e.known, place.Var)
}

func (e *evaluator) returnStmt(s *ast.ReturnStmt) {
	values := e.values(s.Results)
	if len(s.Results) == 0 {
		for _, v := range e.named {
			values = append(values, e.value(v.Ref()))
		}
	}
	if e.caller != nil {
		e.returnInlined(values)
		return
	}
	if len(values) == e.sig.Results().Len() {
		for i, x := range values {
			bare(x, e.sig.Results().At(i).Type())
		}
	}
	e.emit(&code.Stmt{Kind: code.Return, Rhs: values})
	e.dead = true
}
