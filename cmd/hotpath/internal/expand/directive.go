package expand

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
)

// A request is a function that is marked //hotpath:expand.
type request struct {
	decl *ast.FuncDecl
	name string
}

var (
	directive = regexp.MustCompile(`^//hotpath:(expand|unroll|nounroll)(?:\s+(.*))?$`)

	// This would otherwise pass for prose: a directive with a stray space, capital or comma.
	illFormed = regexp.MustCompile(`(?i)^(// ?|/\*\s*)hotpath ?: ?(\w+,)*(expand|unroll|nounroll)(,\w+)*(\s+\w+)?\s*(\*/)?$`)
)

// IsDirective reports whether a comment is, or is meant to be, one of this package's directives.
func IsDirective(comment string) bool {
	return directive.MatchString(comment) || illFormed.MatchString(comment)
}

// Carries reports whether decl is the source of an expanded function, and that has
// a copy of the contracts on stmt, or for a nil stmt of those on decl.
func Carries(decl *ast.FuncDecl, stmt ast.Stmt) bool {
	if decl.Doc == nil || !slices.ContainsFunc(decl.Doc.List, func(c *ast.Comment) bool {
		m := directive.FindStringSubmatch(c.Text)
		return m != nil && m[1] == "expand"
	}) {
		return false
	}
	_, clause := stmt.(*ast.CaseClause)
	for n := range ast.Preorder(decl) {
		switch n := n.(type) {
		case *ast.BlockStmt:
			if slices.Contains(n.List, stmt) {
				return !clause
			}
		case *ast.CaseClause:
			if slices.Contains(n.Body, stmt) {
				return true
			}
		}
	}
	return stmt == nil
}

func (p *Package) readDirectives(file *ast.File) error {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if !IsDirective(comment.Text) {
				p.readContracts(file, group, comment)
				continue
			}
			m := directive.FindStringSubmatch(comment.Text)
			if m == nil {
				return p.errorAt(comment.Pos(), "malformed directive %q: the forms are //hotpath:expand NAME, //hotpath:unroll and //hotpath:nounroll, each alone on its line", comment.Text)
			}
			args, _, _ := strings.Cut(m[2], "//")
			read := p.readLoop
			if m[1] == "expand" {
				read = p.readExpand
			}
			if problem := read(file, group, m[1], strings.TrimSpace(args)); problem != "" {
				return p.errorAt(comment.Pos(), "//hotpath:%s %s", m[1], problem)
			}
		}
	}
	return nil
}

// readContracts notes those on a statement. It is for hotpath check to find fault with them.
func (p *Package) readContracts(file *ast.File, group *ast.CommentGroup, comment *ast.Comment) {
	if m := contract.FindStringSubmatch(comment.Text); m != nil && m[1] == "//hotpath:" {
		if s := p.statementAfter(file, group); s != nil {
			p.directives.Contracts[s] = append(p.directives.Contracts[s], strings.Split(m[2], ",")...)
		}
	}
}

func (p *Package) readExpand(file *ast.File, group *ast.CommentGroup, _, name string) (problem string) {
	i := slices.IndexFunc(file.Decls, func(decl ast.Decl) bool {
		fn, ok := decl.(*ast.FuncDecl)
		return ok && fn.Doc == group
	})
	if i < 0 {
		return "belongs in the doc comment of a function or method"
	}
	decl := file.Decls[i].(*ast.FuncDecl)
	switch {
	case !token.IsIdentifier(name) || name == "_" || name == "init":
		return "takes one name, for the expanded function"
	case name == decl.Name.Name:
		return "needs a name other than that of the plain function, which stays"
	case decl.Body == nil:
		return "needs a function with a Go body"
	case decl.Name.Name == "_" || decl.Name.Name == "init" && decl.Recv == nil:
		return "needs a function that can be called"
	case p.FileAt(decl.Pos()) == nil || p.FileAt(decl.Pos()).Constraint == prove.Cgo:
		return `cannot be used in a file that imports "C"`
	}
	p.requests = append(p.requests, request{decl, name})
	return ""
}

func (p *Package) readLoop(file *ast.File, group *ast.CommentGroup, name, args string) (problem string) {
	if args != "" {
		return "takes no argument: start a remark with //"
	}
	next := p.statementAfter(file, group)
	if labeled, ok := next.(*ast.LabeledStmt); ok {
		next = labeled.Stmt
	}
	switch next.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		if _, twice := p.directives.Unroll[next]; twice {
			return "is the second directive for this loop"
		}
		p.directives.Unroll[next] = name == "unroll"
		return ""
	}
	return "belongs on a line of its own, before a loop"
}

// statementAfter returns the one that starts in the line after group, if that has its lines to itself.
func (p *Package) statementAfter(file *ast.File, group *ast.CommentGroup) ast.Stmt {
	line := func(pos token.Pos) int { return p.Fset.PositionFor(pos, false).Line }
	start := p.Fset.File(group.Pos()).LineStart(line(group.Pos()))
	if strings.TrimSpace(p.Text(start, group.Pos())) != "" {
		return nil
	}
	for n := range ast.Preorder(file) {
		if s, ok := n.(ast.Stmt); ok && line(s.Pos()) == line(group.End())+1 {
			return s
		}
	}
	return nil
}
