package catalogue

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// wordWide has a loop that XORs or copies bytes take eight at a time. The
// original runs if an index is out of range, if there are fewer than eight, or
// if the slices so overlap that words would give another result.
//
// Preconditions: those of checkLength, for every index. The loop counts
// upwards, and its one statement is d[i] ^= a[i], d[i] = a[i] ^ b[i] or
// d[i] = a[i], on bytes. An operand may be the value of a range over a slice;
// that over an array is a copy's. Only a copy may read a string.
//
// For a loop that only compares bytes or searches for one, it advises package bytes.
var wordWide = optimisation{
	id: "word-wide", cures: []Kind{Loop}, gain: 0.8, advise: adviseWords,
	edit: useWords, editGain: 0.7, failure: "the compiler does not inline the loads and stores of words",
}

func useWords(f *function) {
	storesByte := func(n typed.Node) bool {
		statements := n.Body().Statements()
		if len(statements) != 1 {
			return false
		}
		left, op, right := statements[0].Assignment()
		_, inner, _ := right.Binary()
		return typed.Is[*ast.IndexExpr](left) && isByte(left.Type()) && (op == token.ASSIGN || op == token.XOR_ASSIGN) &&
			(inner == token.XOR || typed.Is[*ast.IndexExpr](right) || right.Local() != nil)
	}
	for l := range f.countedLoops(storesByte) {
		operands := l.byteOperands()
		if operands == nil {
			f.refuse(l.Loop.Syntax(), nil, "an operand is not the next byte of something that the loop cannot change")
			continue
		} else if count, known := l.count().value(); known && count < 8 || !f.predeclaredInFile("byte", "bool") {
			continue
		}
		for _, w := range operands {
			l.Guard.Add(w.guard...)
		}
		c := &Candidate{Message: "copy to " + f.Source(operands[0].x) + " in words", worked: f.wordsAreInlined}
		if len(operands) == 3 {
			c.Message = "XOR into " + f.Source(operands[0].x) + " in words"
		}
		var fast string
		if !slices.ContainsFunc(operands, func(w span) bool { return f.IsBasic(w.x, types.IsString) }) {
			fast = l.inWords(c, operands)
		} else if count := l.count().String(); len(operands) == 2 && f.predeclared(l.body.Lbrace, "copy") {
			fast = fmt.Sprintf("copy(%s, %s)", l.slice(operands[0], count), l.slice(operands[1], count))
		}
		if fast != "" && len(l.Guard) > 0 {
			c.edits = append(c.edits, l.guarded(fast))
			f.propose(l.Loop.Syntax(), c)
		}
	}
}

// byteOperands returns the spans of the destination and of one or two sources.
func (l *loop) byteOperands() (spans []span) {
	assign, ok := l.body.List[0].(*ast.AssignStmt)
	if !ok || l.Step < 0 {
		return nil
	}
	dst, src := assign.Lhs[0], ast.Unparen(assign.Rhs[0])
	var operands []ast.Expr
	switch xor, _ := src.(*ast.BinaryExpr); {
	case assign.Tok == token.XOR_ASSIGN:
		operands = []ast.Expr{dst, dst, src}
	case assign.Tok == token.ASSIGN && xor != nil && xor.Op == token.XOR:
		operands = []ast.Expr{dst, xor.X, xor.Y}
	case assign.Tok == token.ASSIGN:
		operands = []ast.Expr{dst, src}
	}
	ranged, _ := l.Loop.Syntax().(*ast.RangeStmt)
	if ranged != nil && l.IsBasic(ranged.X, types.IsString) { // which skips indexes
		return nil
	}
	for _, e := range operands {
		var w span
		if index, isIndex := ast.Unparen(e).(*ast.IndexExpr); isIndex {
			w, ok = l.span(index)
		} else if ok = ranged != nil && l.Variable(e) != nil && l.Variable(e) == l.Variable(ranged.Value); ok {
			w, ok = span{x: ranged.X}, typed.Under[*types.Slice](l.TypeOf(ranged.X))
		}
		if !ok || !types.Identical(l.TypesInfo.TypeOf(e), types.Typ[types.Byte]) {
			return nil
		}
		spans = append(spans, w)
	}
	return spans
}

// inWords returns the loops over words and over the bytes left, or a few whole
// words without a loop, or "". They are written in place: for one cipher block,
// a call would cost a third of the gain.
func (l *loop) inWords(c *Candidate, operands []span) string {
	short := func(w span) bool { array := typed.ArrayOf(l.TypeOf(w.x)); return array != nil && array.Len() < 8 }
	binary, ok := l.f.importAt(c, "encoding/binary", l.body.Lbrace)
	if !ok || slices.ContainsFunc(operands, short) {
		return ""
	}
	var out strings.Builder
	local := l.f.localNames()
	enough := fmt.Sprint("8 <= ", l.count())
	size, constant := l.count().value()
	unrolled := constant && size <= 32 && size%8 == 0
	if unrolled { // so that it stays right if a named constant is edited
		enough = fmt.Sprint(l.count(), " == ", size)
	}
	if i := slices.Index(l.Guard, fmt.Sprint("0 < ", l.count())); i >= 0 {
		l.Guard[i] = enough
	}
	if len(l.count().terms) > 0 { // a literal is known to be enough
		l.Guard.Add(enough)
	}
	count, i := l.declareCount(&out, local), local("k")
	names := map[string]string{}
	var parts []string
	dst := l.slice(operands[0], l.count().String())
	for _, w := range operands {
		slice := l.slice(w, l.count().String())
		if names[slice] == "" {
			names[slice] = local(partName(w.x))
			fmt.Fprintf(&out, "%s := %s\n", names[slice], l.slice(w, count+":"+count))
		}
		if slice != dst {
			test := l.f.helper(c, "startsJustAfter", startsJustAfter)
			l.Guard.Add(fmt.Sprintf("!%s(%s, %s)", test, l.slice(operands[0], "8"), l.slice(w, "8")))
		}
		parts = append(parts, names[slice])
	}
	word := func(span string) string {
		order := binary + ".LittleEndian"
		return fmt.Sprintf("%s.PutUint64(%s%s,\n%[1]s.Uint64(%[4]s%[3]s))\n", order, parts[0], span, strings.Join(parts[1:], span+") ^ "+order+".Uint64("))
	}
	if unrolled {
		for at := int64(0); at < size; at += 8 {
			out.WriteString(word(fmt.Sprintf("[%d:%d]", at, at+8)))
		}
		return strings.TrimSpace(out.String())
	}
	fmt.Fprintf(&out, "for %s := 0; %[1]s < %s-7; %[1]s += 8 {\n%[3]s}\n", i, count, word(fmt.Sprintf("[%s:%[1]s+8]", i)))
	fmt.Fprintf(&out, "for %s := %s &^ 7; %[1]s < %[2]s; %[1]s++ {\n", i, count)
	fmt.Fprintf(&out, "%s[%s] = %s[%[2]s]\n}", parts[0], i, strings.Join(parts[1:], "["+i+"] ^ "))
	return out.String()
}

const startsJustAfter = `// %s reports whether dst starts 1 to 7 bytes into src,
// so that a loop over bytes would read what it has written within one word.
func %[1]s(dst, src []byte) bool {
	d := &dst[0]
	return d == &src[7] || d == &src[6] || d == &src[5] || d == &src[4] || d == &src[3] || d == &src[2] || d == &src[1]
}`

// wordsAreInlined reports whether the loads and stores that were added need no
// call, as they would in a function too large for the compiler to inline into.
func (f *function) wordsAreInlined(before, after *facts.Program) bool {
	binary := func(callee string) bool { return strings.HasPrefix(callee, "encoding/binary.") }
	return f.countCalls(before, after, binary) <= f.countCalls(before, before, binary)
}

func adviseWords(f *function, s Symptom) Remedy {
	r, verb := f.shown(f.current, s), "copies"
	if strings.HasPrefix(r.Text, "XOR") {
		verb = "XORs"
	} else if c := f.Counter(s.Node); r.Text == "" && c != nil && c.Rises() && (c.Count < 0 || c.Count >= 8) && len(s.Node.Body().Statements()) == 1 {
		r, verb = f.testBytes(c, s.Node.Body().Statements()[0])
	}
	r.Problem = "the loop " + verb + " one byte at a time"
	return r
}

// bytesOf returns the slice of the bytes that x takes in turn, and whether the loop is over just that.
func (f *function) bytesOf(c *prove.Counter, x typed.Node) (slice string, whole bool) {
	of, index := x.Index()
	if ranged, ok := c.Loop.Syntax().(*ast.RangeStmt); ok && x.Local() != nil && x.Local() == f.Expr(ranged.Value).Local() {
		of = c.Over
	} else if c.Var == nil || index.Local() != c.Var || !isInt(c.Var.Type()) {
		return "", false
	}
	switch {
	case elem(of.Type()) == nil || !isByte(x.Type()) || !f.invariant(of, c.Loop):
		return "", false
	case !c.Over.OK() || !f.Same(of.Syntax().(ast.Expr), c.Over.Syntax().(ast.Expr)):
		return reslice(of, c.Start.String(), c.Limit()), false
	case c.Start.OK():
		return fmt.Sprintf("%s[%s:]", of, c.Start), true
	}
	return of.String(), true
}

// testBytes advises on a loop whose one statement may be a test, and gives a verb for what it does.
func (f *function) testBytes(c *prove.Counter, statement typed.Node) (Remedy, string) {
	s, ok := statement.Syntax().(*ast.IfStmt)
	if !ok || s.Init != nil || s.Else != nil || len(s.Body.List) != 1 || c.Start.Any(typed.Node.IsRealCall) {
		return Remedy{}, ""
	}
	exit := statement.Body().Statements()[0]
	branch, _ := exit.Syntax().(*ast.BranchStmt)
	breaks, returns := branch != nil && branch.Tok == token.BREAK && branch.Label == nil, typed.Is[*ast.ReturnStmt](exit)
	outlives, counts := c.Var != nil && !c.Declares(c.Var), c.Var != nil && f.UsedIn(c.Var, exit.Syntax())
	x, op, y := f.Expr(s.Cond).Binary()
	a, whole := f.bytesOf(c, x)
	b, _ := f.bytesOf(c, y)
	r, verb := Remedy{Text: "write this for the loop"}, "searches"
	var lines []string
	switch {
	case a == "" || exit.Any(func(n typed.Node) bool { return n.Var() != nil && n.Var() != c.Var && c.Declares(n.Var()) }):
	case op == token.NEQ && b != "" && returns && !counts && !outlives:
		lines, verb = []string{fmt.Sprintf("if !bytes.Equal(%s, %s) {", a, b), "\t" + exit.String(), "}"}, "compares"
		r.Caveat = "a slice that is too short then panics even if an earlier byte differs, so compare the lengths first if that can happen"
	case op != token.EQL || !whole || !isByte(y.Type()) || !f.invariant(y, c.Loop):
	case breaks && outlives && c.Start.Local() == c.Var:
		lines = []string{
			fmt.Sprintf("if %s := bytes.IndexByte(%s, %s); %[1]s >= 0 {", f.fresh("skip"), a, y),
			fmt.Sprintf("\t%s += %s", c.Var.Name(), f.fresh("skip")), "} else {", fmt.Sprintf("\t%s = %s", c.Var.Name(), c.Limit()), "}",
		}
	case returns && counts && !outlives && !c.Start.OK():
		lines = []string{fmt.Sprintf("if %s := bytes.IndexByte(%s, %s); %[1]s >= 0 {", c.Var.Name(), a, y), "\t" + exit.String(), "}"}
	case returns && !counts && !outlives:
		lines = []string{fmt.Sprintf("if bytes.IndexByte(%s, %s) >= 0 {", a, y), "\t" + exit.String(), "}"}
	}
	if lines == nil {
		return Remedy{}, ""
	}
	if r.Code = strings.Join(lines, "\n"); c.Start.OK() || !c.Over.OK() || b == "" && hoisted(y, c.Loop) != "" {
		r.Code = fmt.Sprintf("if %s < %s {\n\t%s\n}", cmp.Or(c.Start.String(), "0"), c.Limit(), strings.Join(lines, "\n\t"))
	}
	return r, verb
}
