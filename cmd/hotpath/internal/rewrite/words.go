package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// useWords has a loop that XORs or copies bytes take eight at a time. The
// original runs if an index is out of range, if there are fewer than eight, or
// if the slices so overlap that words would give another result.
//
// Preconditions: those of checkLengthOnce, for every index. The loop counts
// upwards, and its one statement is d[i] ^= a[i], d[i] = a[i] ^ b[i] or
// d[i] = a[i], on bytes. An operand may be the value of a range over a slice;
// that over an array is a copy's. Only a copy may read a string.
func useWords(f *function) {
	for l := range f.countedLoops() {
		operands := l.byteOperands()
		if count, known := l.count().value(); operands == nil || known && count < 8 || !f.predeclaredInFile("byte", "bool") {
			continue
		}
		for _, w := range operands {
			l.guard.add(w.guard...)
		}
		c := &Candidate{Message: "copy to " + f.text(operands[0].x) + " in words", worked: f.wordsAreInlined}
		if len(operands) == 3 {
			c.Message = "XOR into " + f.text(operands[0].x) + " in words"
		}
		var fast string
		if !slices.ContainsFunc(operands, func(w window) bool { return f.isBasic(w.x, types.IsString) }) {
			fast = l.inWords(c, operands)
		} else if count := l.count().String(); len(operands) == 2 && f.predeclared(l.body.Lbrace, "copy") {
			fast = fmt.Sprintf("copy(%s, %s)", l.slice(operands[0], count), l.slice(operands[1], count))
		}
		if fast != "" && len(l.guard) > 0 {
			c.edits = append(c.edits, l.guarded(fast))
			f.propose(l.node.Syntax(), c)
		}
	}
}

// byteOperands returns the windows of the destination and of one or two sources.
func (l *loop) byteOperands() (windows []window) {
	if l.descends || len(l.body.List) != 1 {
		return nil
	}
	assign, ok := l.body.List[0].(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || !is[*ast.IndexExpr](assign.Lhs[0]) {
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
	ranged, _ := l.node.Syntax().(*ast.RangeStmt)
	if ranged != nil && l.isBasic(ranged.X, types.IsString) { // which skips indexes
		return nil
	}
	for _, e := range operands {
		var w window
		if index, isIndex := ast.Unparen(e).(*ast.IndexExpr); isIndex {
			w, ok = l.window(index)
		} else if ok = ranged != nil && l.variable(e) != nil && l.variable(e) == l.variable(ranged.Value); ok {
			w, ok = window{x: ranged.X}, is[*types.Slice](l.under(ranged.X))
		}
		if !ok || !types.Identical(l.TypesInfo.TypeOf(e), types.Typ[types.Byte]) {
			return nil
		}
		windows = append(windows, w)
	}
	return windows
}

// inWords returns the loops over words and over the bytes left, or a few whole
// words without a loop, or "". They are written in place: for one cipher block,
// a call would cost a third of the gain.
func (l *loop) inWords(c *Candidate, operands []window) string {
	binary := l.importName(c, "encoding/binary")
	if obj := l.lookup(binary, l.body.Lbrace); obj != nil && isLocal(obj) {
		return ""
	}
	var out strings.Builder
	local := l.localNames()
	enough := fmt.Sprint("8 <= ", l.count())
	size, constant := l.count().value()
	unrolled := constant && size <= 32 && size%8 == 0
	if unrolled { // a named constant may have another value in another build
		enough = fmt.Sprint(l.count(), " == ", size)
	}
	if i := slices.Index(l.guard, fmt.Sprint("0 < ", l.count())); i >= 0 {
		l.guard[i] = enough
	}
	if len(l.count().terms) > 0 { // a literal is known to be enough
		l.guard.add(enough)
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
			test := l.helper(c, "startsJustAfter", startsJustAfter)
			l.guard.add(fmt.Sprintf("!%s(%s, %s)", test, l.slice(operands[0], "8"), l.slice(w, "8")))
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
