package contract

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// The contracts, by the names of their directives.
const (
	inline   = "inline"
	noalloc  = "noalloc"
	noescape = "noescape"
	nobounds = "nobounds"
	nospill  = "nospill"

	// mayalloc promises nothing: it marks a rare path that noalloc passes over.
	mayalloc = "mayalloc"
)

// dialects maps the names that each tool's directives have to contracts.
var dialects = map[string]map[string]string{
	"hotpath":  {inline: inline, noalloc: noalloc, noescape: noescape, nobounds: nobounds, nospill: nospill, mayalloc: mayalloc},
	"gcassert": {inline: inline, noescape: noescape, "bce": nobounds},
}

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
	decl, ok := c.decl.(*ast.FuncDecl)
	if !ok {
		return ""
	}
	if decl.Recv.NumFields() > 0 {
		for n := range ast.Preorder(decl.Recv.List[0].Type) {
			if receiver, ok := n.(*ast.Ident); ok {
				return receiver.Name + "." + decl.Name.Name
			}
		}
	}
	return decl.Name.Name
}

var (
	// mention is a quick test of whether a file needs parsing.
	mention = regexp.MustCompile(`(?i)(//|/\*)\s*(hotpath|gcassert)\s*:|//\w+:(inline|noalloc|noescape|nobounds|nospill)`)

	wellFormed = regexp.MustCompile(`^//(hotpath| ?gcassert):(\S*)(.*)$`)

	// These would otherwise pass for prose, and be ignored in silence: a
	// directive with a stray space or capital, and one for a misspelt tool.
	illFormed = regexp.MustCompile(`(?i)^(// ?|/\*\s*)(hotpath|gcassert) ?: ?(inline|no\w+|mayalloc|bce)[\w,]*\s*(\*/)?$`)
	otherTool = regexp.MustCompile(`^//(\w+):(inline|noalloc|noescape|nobounds|nospill)\b`)
)

// A fileReader finds the contracts in one file.
type fileReader struct {
	fset  *token.FileSet
	file  *ast.File
	lines []string

	contracts []*contract
	errors    []Problem
}

// readContracts returns the contracts in a file, and the directives that are wrong.
func readContracts(path string, lines []string) ([]*contract, []Problem) {
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, ":") && mention.MatchString(line) }) {
		return nil, nil
	}
	r := fileReader{fset: token.NewFileSet(), lines: lines}
	var err error
	r.file, err = parser.ParseFile(r.fset, path, strings.Join(lines, "\n"), parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, []Problem{newProblem(Invalid, source.Pos{File: path, Line: 1, Col: 1}, "cannot read the contracts: "+err.Error())}
	}
	for _, group := range r.file.Comments {
		for _, comment := range group.List {
			if err := r.read(group, comment); err != nil {
				r.errors = append(r.errors, newProblem(Invalid, source.PosOf(r.fset, comment.Pos()), err.Error()))
			}
		}
	}
	return r.contracts, r.errors
}

func (r *fileReader) read(group *ast.CommentGroup, comment *ast.Comment) error {
	if expand.IsDirective(comment.Text) {
		return nil
	}
	m := wellFormed.FindStringSubmatch(comment.Text)
	if m == nil || m[1] == " gcassert" && m[2] == "" {
		tool := otherTool.FindStringSubmatch(comment.Text)
		if illFormed.MatchString(comment.Text) || tool != nil && resembles(strings.ToLower(tool[1]), "hotpath") {
			return fmt.Errorf("malformed directive %q: the form is //hotpath:name", comment.Text)
		}
		return nil
	}
	tool := strings.TrimSpace(m[1])
	c := contract{directive: source.PosOf(r.fset, comment.Pos()), gcassert: tool == "gcassert", fset: r.fset}
	var names []string
	for spelt := range strings.SplitSeq(m[2], ",") {
		if dialects[tool][spelt] == "" {
			return unknownDirective(tool, spelt)
		}
		names = append(names, dialects[tool][spelt])
	}
	if err := r.place(&c, group, comment); err != nil {
		return fmt.Errorf("misplaced directive //%s:%s: %w", tool, m[2], err)
	}
	if rest, _, _ := strings.Cut(m[3], "//"); !c.gcassert && strings.TrimSpace(rest) != "" {
		if m[2] != noescape || c.stmt != nil {
			return fmt.Errorf("unexpected %q after //hotpath:%s: start a remark with //", strings.TrimSpace(rest), m[2])
		}
		c.params = strings.Fields(strings.ReplaceAll(rest, ",", " "))
		for _, param := range c.params {
			if !slices.Contains(source.DeclOf(r.fset, c.decl.(*ast.FuncDecl)).Params, param) {
				return fmt.Errorf("//hotpath:noescape names %s, which is no parameter of %s", param, c.funcName())
			}
		}
	}
	// The expanded function has a copy of the directive, and is the one judged.
	if decl, ok := c.decl.(*ast.FuncDecl); ok && (c.stmt == nil || !c.gcassert) && expand.Carries(decl, c.stmt) {
		names = slices.DeleteFunc(names, func(name string) bool { return name != mayalloc })
	}
	for _, c.name = range names {
		r.contracts = append(r.contracts, new(c))
	}
	return nil
}

func unknownDirective(tool, spelt string) error {
	known := slices.Collect(maps.Keys(dialects[tool]))
	if tool == "hotpath" {
		known = append(known, "expand", "nounroll", "unroll")
	}
	for _, name := range known {
		if resembles(strings.ToLower(spelt), name) {
			return fmt.Errorf("unknown directive //%s:%s: did you mean //%[1]s:%[3]s?", tool, spelt, name)
		}
	}
	return fmt.Errorf("unknown directive //%s:%s", tool, spelt)
}

// resembles reports whether a and b differ in at most one stretch of two letters.
func resembles(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 2 && len(b) <= 2
}

// place finds the function or statement that a directive is on.
func (r *fileReader) place(c *contract, group *ast.CommentGroup, comment *ast.Comment) error {
	at := r.fset.PositionFor(comment.Pos(), false)
	trailing := strings.TrimSpace(r.lines[at.Line-1][:at.Column-1]) != ""
	target := r.line(group.End()) + 1
	if trailing {
		if !c.gcassert {
			return errors.New("put it on a line of its own, before the statement")
		}
		target = at.Line
	}
	for _, c.decl = range r.file.Decls {
		if _, ok := c.decl.(*ast.FuncDecl); ok && r.line(c.decl.Pos()) == target {
			return nil
		}
		if comment.Pos() < c.decl.Pos() || comment.Pos() > c.decl.End() {
			continue
		}
		for n := range ast.Preorder(c.decl) {
			if stmt, ok := n.(ast.Stmt); ok && r.line(n.Pos()) == target {
				c.stmt = stmt
				return nil
			}
		}
	}
	return errors.New("it belongs in a function's doc comment, or on the line before a statement")
}

// line returns the true line of pos, whatever //line directives say.
func (r *fileReader) line(pos token.Pos) int { return r.fset.PositionFor(pos, false).Line }
