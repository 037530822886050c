package directive

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Fault is a comment that is meant as a directive, and is not one.
type Fault struct {
	Pos       token.Pos
	Text      string
	Transform bool // it is meant for hotpath expand
}

var (
	wellFormed = regexp.MustCompile(`^//(hotpath| ?gcassert):(\S*)(.*)$`)

	// These would otherwise pass for prose, and be ignored in silence: a directive
	// with a stray space, capital or comma, and one for a misspelt tool.
	illTransform = regexp.MustCompile(`(?i)^(// ?|/\*\s*)hotpath ?: ?(\w+,)*(` + strings.Join(transforms, "|") + `)(,\w+)*(\s+\w+)?\s*(\*/)?$`)
	illContract  = regexp.MustCompile(`(?i)^(// ?|/\*\s*)(hotpath|gcassert) ?: ?(inline|no\w+|mayalloc|bce)[\w,]*\s*(\*/)?$`)
	otherTool    = regexp.MustCompile(`^//(\w+):(` + strings.Join(contracts, "|") + `)\b`)
)

type reader struct {
	lines *token.File
	file  *ast.File
	text  []byte

	starts map[int]Directive // the places of the first function or statement in each line
	loops  map[ast.Stmt]bool // those that have their directive
}

// Read returns the directives in file, whose source is text, in order.
func Read(fset *token.FileSet, file *ast.File, text []byte) (list []Directive, faults []Fault) {
	r := reader{lines: fset.File(file.FileStart), file: file, text: text, loops: map[ast.Stmt]bool{}}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			d, err := r.read(group, comment)
			if err != nil {
				faults = append(faults, Fault{comment.Pos(), err.Error(), transformMention.MatchString(comment.Text)})
			} else if d.Names != nil {
				list = append(list, d)
			}
		}
	}
	return list, faults
}

// read returns a Directive without Names for a comment that is prose.
func (r *reader) read(group *ast.CommentGroup, comment *ast.Comment) (Directive, error) {
	if !strings.Contains(comment.Text, ":") {
		return Directive{}, nil
	}
	m := wellFormed.FindStringSubmatch(comment.Text)
	if m == nil || m[1] == " gcassert" && m[2] == "" {
		return Directive{}, malformed(comment.Text)
	}
	tool, spelt := strings.TrimSpace(m[1]), m[2]
	args, _, _ := strings.Cut(m[3], "//")
	args = strings.TrimSpace(args)
	d, misplaced := r.place(group, comment, tool == "gcassert")
	if tool == "hotpath" && slices.Contains(transforms, spelt) {
		d.Names = []string{spelt}
		if problem := r.transform(&d, args); problem != "" {
			return d, fmt.Errorf("//hotpath:%s %s", spelt, problem)
		}
		return d, nil
	} else if illTransform.MatchString(comment.Text) {
		return d, malformed(comment.Text)
	}
	for name := range strings.SplitSeq(spelt, ",") {
		if d.Gcassert && gcassert[name] != "" {
			name = gcassert[name]
		} else if d.Gcassert || !slices.Contains(contracts, name) {
			return d, unknown(tool, name)
		}
		d.Names = append(d.Names, name)
	}
	switch {
	case misplaced != nil:
		return d, fmt.Errorf("misplaced directive //%s:%s: %w", tool, spelt, misplaced)
	case d.Gcassert || args == "":
	case spelt != NoEscape || d.Stmt != nil:
		return d, fmt.Errorf("unexpected %q after //hotpath:%s: start a remark with //", args, spelt)
	default:
		d.Args = strings.Fields(strings.ReplaceAll(args, ",", " "))
	}
	return d, nil
}

// malformed returns nil for prose.
func malformed(comment string) error {
	if illTransform.MatchString(comment) {
		return fmt.Errorf("malformed directive %q: the forms are //hotpath:expand NAME, //hotpath:unroll, //hotpath:nounroll and //hotpath:vector, each alone on its line", comment)
	}
	if tool := otherTool.FindStringSubmatch(comment); illContract.MatchString(comment) || tool != nil && resembles(strings.ToLower(tool[1]), "hotpath") {
		return fmt.Errorf("malformed directive %q: the form is //hotpath:name", comment)
	}
	return nil
}

// transform completes d, which is no contract, and says what is wrong with it.
func (r *reader) transform(d *Directive, args string) (problem string) {
	if d.Names[0] == Expand {
		if d.Args = []string{args}; d.Decl == nil || d.Stmt != nil {
			return "belongs in the doc comment of a function or method"
		} else if !token.IsIdentifier(args) || args == "_" || args == "init" {
			return "takes one name, for the expanded function"
		}
		return ""
	}
	if args != "" {
		return "takes no argument: start a remark with //"
	}
	if labeled, ok := d.Stmt.(*ast.LabeledStmt); ok {
		d.Stmt = labeled.Stmt
	}
	switch d.Stmt.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		if r.loops[d.Stmt] {
			return "is the second directive for this loop"
		}
		r.loops[d.Stmt] = true
		return ""
	}
	return "belongs on a line of its own, before a loop"
}

func unknown(tool, spelt string) error {
	known := slices.Concat(contracts, transforms)
	if tool == "gcassert" {
		known = slices.Sorted(maps.Keys(gcassert))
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

// place returns a directive at comment, with the function or statement that it is on if there is one.
func (r *reader) place(group *ast.CommentGroup, comment *ast.Comment, gcassert bool) (d Directive, err error) {
	at := r.lines.PositionFor(comment.Pos(), false)
	trailing := len(bytes.TrimSpace(r.text[at.Offset-at.Column+1:at.Offset])) > 0
	if trailing {
		d = r.start(at.Line)
	} else {
		d = r.start(r.line(group.End()) + 1)
	}
	if trailing && !gcassert {
		d, err = Directive{}, errors.New("put it on a line of its own, before the statement")
	} else if d.Decl == nil || d.Stmt != nil && (comment.Pos() < d.Decl.Pos() || comment.Pos() > d.Decl.End()) {
		d, err = Directive{}, errors.New("it belongs in a function's doc comment, or on the line before a statement")
	}
	d.Pos, d.Gcassert = comment.Pos(), gcassert
	return d, err
}

func (r *reader) start(line int) Directive {
	if r.starts != nil {
		return r.starts[line]
	}
	r.starts = map[int]Directive{}
	for _, decl := range r.file.Decls {
		ast.PreorderStack(decl, nil, func(n ast.Node, stack []ast.Node) bool {
			stmt, _ := n.(ast.Stmt)
			if _, isFunc := n.(*ast.FuncDecl); (isFunc || stmt != nil) && r.starts[r.line(n.Pos())].Decl == nil {
				r.starts[r.line(n.Pos())] = Directive{Decl: decl, Stmt: stmt, Listed: stmt != nil && listed(stmt, stack[len(stack)-1])}
			}
			return true
		})
	}
	return r.starts[line]
}

func listed(stmt ast.Stmt, parent ast.Node) bool {
	switch parent.(type) {
	case *ast.BlockStmt, *ast.CaseClause:
		_, clause := stmt.(*ast.CaseClause)
		return !clause
	}
	return false
}

// line returns the true line of pos, whatever //line directives say.
func (r *reader) line(pos token.Pos) int { return r.lines.PositionFor(pos, false).Line }
