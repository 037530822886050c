package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// useWords replaces a loop that XORs or copies bytes by a helper that takes
// eight at a time. The helper goes byte by byte where overlap would make words
// differ, and the original loop runs if an index is out of range.
//
// Preconditions: those of checkLengthOnce, for every index. The loop counts
// upwards, and its one statement is d[i] ^= a[i], d[i] = a[i] ^ b[i] or
// d[i] = a[i], on bytes. An operand may be the value of a range over a slice;
// that over an array is a copy's. Only a copy may read a string.
func useWords(f *function) {
	for l := range f.countedLoops() {
		operands := l.byteOperands()
		if count, known := l.count().value(); operands == nil || known && count < 8 || !f.predeclaredInFile("len", "byte", "bool") {
			continue
		}
		var args []string
		for _, w := range operands {
			l.guard.add(w.guard...)
			args = append(args, l.slice(w, l.count().String()))
		}
		c := &Candidate{Message: "copy to " + f.text(operands[0].x) + " in words", Removes: "bounds"}
		var helper string
		switch fromString := f.isBasic(operands[1].x, types.IsString); {
		case len(operands) == 3 && (fromString || f.isBasic(operands[2].x, types.IsString)):
			continue
		case len(operands) == 3:
			c.Message = "XOR into " + f.text(operands[0].x) + " in words"
			helper = f.wordHelper(c, "xorWords", xorWords)
		case fromString && f.predeclared(l.body.Lbrace, "copy"):
			helper = "copy"
		case fromString:
			continue
		default:
			helper = f.wordHelper(c, "copyWords", copyWords)
		}
		call := helper + "(" + strings.Join(args, ", ") + ")"
		if len(l.guard) == 0 {
			c.edits = append(c.edits, replace(l.node.Syntax(), call))
		} else {
			c.edits = append(c.edits, l.guarded(call))
		}
		f.propose(l.node.Syntax(), c)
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

func (f *function) wordHelper(c *Candidate, base, format string) string {
	test := f.helper(c, "startsJustAfter", func(name string) string { return fmt.Sprintf(startsJustAfter, name) })
	binary := f.importName(c, "encoding/binary")
	return f.helper(c, base, func(name string) string { return fmt.Sprintf(format, name, test, binary) })
}

const startsJustAfter = `// %s reports whether dst starts 1 to 7 bytes into src,
// so that a loop over bytes would read what it has written within one word.
func %[1]s(dst, src []byte) bool {
	d, s := &dst[0], src[:8]
	return d == &s[1] || d == &s[2] || d == &s[3] || d == &s[4] || d == &s[5] || d == &s[6] || d == &s[7]
}`

const xorWords = `// %s sets dst[i] = a[i] ^ b[i] for each i in turn.
// The slices have one length, and may overlap.
func %[1]s(dst, a, b []byte) {
	i, n := 0, len(dst)
	if n >= 8 && !%[2]s(dst, a) && !%[2]s(dst, b) {
		dst, a, b := dst[:n:n], a[:n:n], b[:n:n]
		for ; i <= n-8; i += 8 {
			word := %[3]s.LittleEndian.Uint64(a[i:i+8]) ^ %[3]s.LittleEndian.Uint64(b[i:i+8])
			%[3]s.LittleEndian.PutUint64(dst[i:i+8], word)
		}
	}
	for ; i < n; i++ {
		dst[i] = a[i] ^ b[i]
	}
}`

const copyWords = `// %s sets dst[i] = src[i] for each i in turn, which is not
// what copy does if they overlap. The slices have one length.
func %[1]s(dst, src []byte) {
	i, n := 0, len(dst)
	if n >= 8 && !%[2]s(dst, src) {
		dst, src := dst[:n:n], src[:n:n]
		for ; i <= n-8; i += 8 {
			%[3]s.LittleEndian.PutUint64(dst[i:i+8], %[3]s.LittleEndian.Uint64(src[i:i+8]))
		}
	}
	for ; i < n; i++ {
		dst[i] = src[i]
	}
}`
