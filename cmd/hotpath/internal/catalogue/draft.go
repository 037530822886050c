package catalogue

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A draft is a candidate that is being written. It notes each name that its code
// needs and that means something else there, so that its author need not ask.
type draft struct {
	*function
	c      *Candidate
	at     token.Pos // where the function is edited
	hidden string
}

func (f *function) draft(at typed.Node, format string, args ...any) *draft {
	return &draft{function: f, c: &Candidate{Message: fmt.Sprintf(format, args...)}, at: at.Syntax().Pos()}
}

// pkg returns the name of a standard package, at the edit and in helpers.
func (d *draft) pkg(importPath string) string {
	name, visible := d.importAt(d.c, importPath, d.at)
	if !visible || importPath == d.PkgPath || !strings.HasSuffix(name, path.Base(importPath)) { // a helper's variable could hide any other name
		d.hidden = path.Base(importPath)
	}
	return name
}

func (d *draft) replace(n typed.Node, format string, args ...any) {
	d.splice(n.Syntax().Pos(), n.Syntax().End(), format, args...)
}

func (d *draft) splice(start, end token.Pos, format string, args ...any) {
	if e := (edit{start, end, fmt.Sprintf(format, args...)}); !slices.Contains(d.c.edits, e) {
		d.c.edits = append(d.c.edits, e)
	}
}

// shared returns the name, like base, that the candidates of the file give to what key stands for.
func (d *draft) shared(key, base string) string {
	at := [2]string{d.node.Filename(), key}
	if d.pass.helpers[at] == "" {
		d.pass.helpers[at] = d.newGlobal(base)
	}
	return d.pass.helpers[at]
}

// add puts declarations at the end of the file, once for all candidates that have the same.
func (d *draft) add(declarations string) {
	d.splice(d.node.File().FileEnd, d.node.File().FileEnd, "\n%s\n", declarations)
}

// helperFunc adds a function whose name, like base, is the one operand of format, and
// returns that name. A package gets one copy if it can: in the first file to ask,
// unless an earlier edit has left one.
func (d *draft) helperFunc(base, format string) string {
	if fn, ok := d.lookup(base, d.at).(*types.Func); ok && d.Definition(fn) != nil && d.Editable(fn.Pos()) &&
		strings.HasSuffix(fmt.Sprintf(format, base), "\n"+strings.ReplaceAll(d.Source(d.Definition(fn)), "\r", "")) && d.importsAlike(d.Definition(fn)) {
		return base
	}
	host := d.pass.hosts[format]
	if host == nil || !d.Always(host.decl.Pos()) || !all(helperImports, func(path string) bool { return host.importName(d.c, path) == d.importName(d.c, path) }) {
		host, d.pass.hosts[format] = d.function, cmp.Or(host, d.function)
	}
	there := draft{function: host, c: d.c}
	name := there.shared(format, base)
	there.add(fmt.Sprintf(format, name))
	return name
}

// helperImports has the packages that the functions of helperFunc may name.
var helperImports = []string{"fmt", "strconv", "strings", "unicode"}

// importsAlike reports whether the names of packages in decl are of the standard ones that helpers use.
func (d *draft) importsAlike(decl *ast.FuncDecl) bool {
	return !typed.AnySyntax(decl, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		name, ok := d.Info.Uses[id].(*types.PkgName)
		return ok && name.Imported().Path() != strings.TrimPrefix(name.Name(), "std")
	})
}

// needs notes that the edit copies the expression x to pos.
func (d *draft) needs(x ast.Expr, pos token.Pos) {
	for n := range d.Find(x).All((*ast.Ident)(nil)) {
		id := n.Syntax().(*ast.Ident)
		if obj := d.Info.Uses[id]; obj != nil && !isSelected(n) && d.lookup(id.Name, pos) != obj {
			d.hidden = id.Name
		}
	}
}

// written has the predeclared names that drafts write.
var written = strings.Fields(`append false len make nil true bool byte rune string float32 float64
	int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr`)

// A mention is a name that edits write in a file, with a dot after it if it is selected from.
type mention struct {
	file *prove.File
	name string
}

// submit proposes the candidate, with the imports that it does use. It refuses it
// if a name is hidden, or if a package whose import has an effect could fall out of use.
func (d *draft) submit(served typed.Node) {
	mentions := map[mention]bool{}
	for _, e := range d.c.edits {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(e.text)), []byte(e.text), nil, 0)
		var last string
		for _, kind, name := s.Scan(); kind != token.EOF; _, kind, name = s.Scan() {
			if kind == token.PERIOD {
				name = last + "."
			} else if kind == token.IDENT && slices.Contains(written, name) && !d.predeclared(e.start, name) {
				d.hidden = name
			}
			last, mentions[mention{d.FileAt(e.start), name}] = name, true
		}
	}
	d.c.imports = slices.DeleteFunc(d.c.imports, func(spec importSpec) bool { return !mentions[mention{d.FileAt(spec.at), spec.name + "."}] })
	if d.hidden != "" {
		d.refuse(served.Syntax(), d.c.needed, "the edit needs the name %s, which means something else here", d.hidden)
	} else if name := d.droppedImport(mentions); name.OK() {
		d.refuse(served.Syntax(), d.c.needed, "the import of %s's package, and its effects, could go with the edit", name)
	} else {
		d.propose(served.Syntax(), d.c)
	}
}

// droppedImport returns a name for which mayRegister holds, and that the edits remove and do not write again, or the zero Node.
func (d *draft) droppedImport(mentions map[mention]bool) (name typed.Node) {
	for _, e := range d.c.edits {
		file := d.FileAt(e.start)
		decls := file.Syntax.Decls
		for i := sort.Search(len(decls), func(i int) bool { return decls[i].End() > e.start }); i < len(decls) && decls[i].Pos() < e.end; i++ {
			ast.Inspect(decls[i], func(n ast.Node) bool {
				edited := n != nil && n.Pos() < e.end && e.start < n.End()
				if id, ok := n.(*ast.Ident); ok && edited && mayRegister(d.Find(id)) && !mentions[mention{file, id.Name}] {
					name = d.Find(id)
				}
				return edited
			})
		}
	}
	return name
}

// remove deletes the declaration of v, which has one name, and returns the lines
// of the comments that went with it. It reports false if it cannot.
func (d *draft) remove(v *types.Var) (comments string, ok bool) {
	whole := d.Decl(v).Parent()
	if targets, _ := typed.Sides(whole.Syntax()); len(targets) != 1 || !d.Editable(v.Pos()) {
		return "", false
	}
	var doc *ast.CommentGroup
	if spec, ok := whole.Syntax().(*ast.ValueSpec); ok {
		if group := whole.Parent().Syntax().(*ast.GenDecl); len(group.Specs) > 1 || spec.Doc != nil || spec.Comment != nil {
			// A comment that does not name v heads the variables below it too, and stays for them.
			next, more := whole.Cursor.NextSibling()
			if !more || next.Node().(*ast.ValueSpec).Doc != nil || strings.Contains(spec.Doc.Text(), v.Name()) {
				doc = spec.Doc
			}
		} else if doc, whole = group.Doc, whole.Parent(); typed.Is[*ast.DeclStmt](whole.Parent()) {
			whole = whole.Parent()
		}
	}
	if _, statement := whole.Syntax().(ast.Stmt); statement && !inList(whole) {
		return "", false
	}
	start, end := whole.Syntax().Pos(), d.afterComment(whole.Syntax().End())
	if doc != nil {
		if slices.ContainsFunc(doc.List, func(c *ast.Comment) bool {
			return strings.HasPrefix(c.Text, "//go:") || strings.HasPrefix(c.Text[2:], "line ")
		}) {
			return "", false
		}
		start, comments = doc.Pos(), d.Text(doc.Pos(), doc.End())+"\n"
	}
	if trailing := strings.TrimSpace(d.Text(whole.Syntax().End(), end)); trailing != "" {
		comments += trailing + "\n"
	}
	d.c.edits = append(d.c.edits, wholeLines(d.FileAt(start), start, end))
	return comments, true
}

// keepInStep returns a line of comment for code that repeats what name stands for.
func keepInStep(name string) string { return "// It must be kept in step with " + name + ".\n" }

// editableUse says why the function around use, which need not be f, cannot stop
// using a package-level variable of constants and call a function that f's file declares. It returns "" if it can.
func (f *function) editableUse(use typed.Node) string {
	user := f.pass.function(use.Up((*ast.FuncDecl)(nil)))
	switch {
	case user == nil || !user.Editable(use.Syntax().Pos()) || !user.Always(f.decl.Pos()):
		return fmt.Sprintf("the use of %s at %v cannot be edited", use, use.Pos())
	case user.AheadOf(use.Var(), user.decl):
		return fmt.Sprintf("the initialiser of a package-level variable before %s may reach %s", use, user.name())
	}
	return user.hazard(use.Parent().Syntax(), false)
}

// callsOf returns the calls of the named functions and methods of other packages,
// if they have their arguments one by one, and are not made through a dot import.
func (f *function) callsOf(names ...string) (calls []typed.Node) {
	for n := range f.node.All((*ast.CallExpr)(nil)) {
		if call := n.Syntax().(*ast.CallExpr); n.Calls(names...) && n.Callee().Pkg() != f.Types && typed.IsSyntax[*ast.SelectorExpr](call.Fun) && !call.Ellipsis.IsValid() {
			selection := f.Info.Selections[call.Fun.(*ast.SelectorExpr)]
			if (selection == nil || selection.Kind() == types.MethodVal) && (len(call.Args) != 1 || !typed.Under[*types.Tuple](f.TypeOf(call.Args[0]))) {
				calls = append(calls, n)
			}
		}
	}
	return calls
}

// receiver returns the x of x.F(...).
func receiver(call typed.Node) typed.Node {
	return call.Sub(call.Syntax().(*ast.CallExpr).Fun.(*ast.SelectorExpr).X)
}

// text returns the source of n. It can stand in the header of a statement.
func (f *function) text(n typed.Node) string {
	if n.Any(typed.Is[*ast.CompositeLit]) && !n.IsRealCall() {
		return "(" + f.Source(n.Syntax()) + ")"
	}
	return f.Source(n.Syntax())
}

func expr(n typed.Node) ast.Expr { return n.Syntax().(ast.Expr) }

func isSelected(id typed.Node) bool {
	selector, ok := id.Parent().Syntax().(*ast.SelectorExpr)
	return ok && selector.Sel == id.Syntax()
}

// namesLocal reports whether n mentions something that a function declares.
func namesLocal(n typed.Node) bool {
	return n.Any(func(inner typed.Node) bool {
		id, _ := inner.Syntax().(*ast.Ident)
		return prove.IsLocal(n.Pkg.TypesInfo.Uses[id])
	})
}

// around returns the innermost node that has all of nodes.
func around(nodes ...typed.Node) typed.Node {
	n := nodes[0]
	for !all(nodes, n.Contains) {
		n = n.Parent()
	}
	return n
}

// title returns name with a capital at its start, for use after a verb.
func title(name string) string {
	first, size := utf8.DecodeRuneInString(cmp.Or(name, "_"))
	return string(unicode.ToUpper(first)) + name[min(size, len(name)):]
}
