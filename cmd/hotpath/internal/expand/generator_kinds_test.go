package expand_test

import (
	"fmt"
	"strings"
)

// What a call of st.turn changes, in the forms and sizes that the compiler treats apart.
var operands = []string{
	"st.n", "st.n == 0", "!(st.n > 0)", "int8(st.n)", "word(st.n)", "float32(st.n)", "complex(float64(st.n), 1)", "st.grid[0][0]", "st.grid[0][0] + 1",
	`"ab"[st.n&1]`, "st.grid[0]", "*st", "[1]int{st.n}", "s[st.n]", "p[st.n&1]", "string(rune(st.n + 65))", "st.n == 0 || x == 1", "len(s[st.n&1:])",
}

// The places in which the first argument is put in an interface, to the left of the second.
var operandPlaces = []string{
	"show(%s, %s)", "show(any(%s), %s)", "show(boxing(%s, %s))", "show(box{%s, %s})", "show(box{second: %s, first: %s})", "show([]any{%s, %s})",
	"show(append([]any{}, %s, %s))", "show(map[int]any{0: %s, 1: %s})", "{\nvar a, b any = %s, %s\nshow(a, b)\n}", "{\nvar b box\nb.first, b.second = %s, %s\nshow(b)\n}",
	"show((%s) == boxedTurn(st), %s)", "{\na, b := %s, %s\nshow(a, b)\n}",
}

// ordered returns a statement whose result depends on an order that Go leaves open.
func (g *generator) ordered() string {
	if g.field("") == "" || g.variable("uint32", false) == "" {
		return "show(" + g.expr("uint8", 1) + ", log(" + g.expr("uint64", 0) + "))"
	}
	operand := g.pick(operands...)
	if strings.Contains(operand, "x ==") { // which may be shadowed
		operand = g.expr("bool", 1)
	}
	return g.pick(
		fmt.Sprintf(g.pick(operandPlaces...), operand, g.pick("st.turn()", "st.bump(1)")),
		fmt.Sprintf("show(%s[%s:st.turn()])", g.expr(pointer, 0), g.pick("st.n&1", "st.grid[0][0]&1", g.index())),
	)
}

// tagged returns a statement that means something else under the tag other.
func (g *generator) tagged() string {
	v, k := g.fresh(), g.pick("7", "10*10", "1<<("+g.expr("uint8", 0)+"&7)")
	return "{\n" + fmt.Sprintf(g.pick(
		"%[1]s := load(%[2]s)\nfor j, e := range %[1]s {\nshow(j, e+%[1]s.last(), %[3]s)\n}",
		"%[1]s := scale\n%[1]s = %[3]s\nshow(%[1]s*%[1]s, %[2]s)",
		"%[1]s := platform{%[3]s}\n%[1]s.n *= %[3]s\nshow(%[1]s, %[2]s)",
		"var %[1]s [lanes]cell\nfor j := range %[1]s {\n%[1]s[j] += cell(%[2]s) + %[3]s\n}\nshow(%[1]s)",
		"for %[1]s := range lanes {\nshow(%[1]s-1, max(int(%[1]s), 1), %[2]s, %[3]s)\n}",
	), v, g.expr("uint32", 1), k) + "\n}"
}

// short returns a function small enough for the compiler to inline, or in a shape that
// the catalogue edits. Its caller may fuse with it, and variables are initialised around it.
func (g *generator) short(name string) string {
	float := func() string {
		return g.pick("v[0]", "v[i]", "f", "sum", "v[0]*v[1]", "f*v[i]", "float64(f*v[i])", "v[i]/4", "0.1")
	}
	bound := g.pick("n", "n", "4", "16", "int(lanes)", "len(b)", "len(load(0))", "st.n", "max(n, 2)")
	work := g.pick("sum += "+float(), "sum = "+float(), "st.turn()", "b = b[:len(b)-1]", "n--", "", "", "", "")
	body := g.pick(
		fmt.Sprintf("var t [2]float64\nfor i := range t {\nt[i] = %s\n}\nsum = %s", float(), g.pick("t[0]", "t[0]*t[1]", "t[0]+t[1]")),
		fmt.Sprintf("for i := range v {\nsum %s %s\n_ = i\n}", g.pick("+=", "-=", "="), float()),
		fmt.Sprintf("for i := range order {\nst.v[order[i]] += uint32(%s)\n}", g.pick("i", "n", "load(1)[1]", "scale")),
		fmt.Sprintf("for i := 0; i < %s; i++ {\nst.n += int(a[i]) * int(b[i%s])\n%s\n}", bound, g.pick("", "+1", "+n"), work),
		fmt.Sprintf("for i := 0; i < %s; i++ {\na[i] ^= b[i]\n%s\n}", bound, work),
		fmt.Sprintf("i := n\nfor ; i < len(a) && a[i] > 9; i++ {\n%s\n}\nst.n += i", work),
		fmt.Sprintf("row := make([]int, %s)\nfor i := range row {\nrow[i] = i\n%s\n}\nst.n += cap(row)", bound, work),
		fmt.Sprintf("if n < 0 {\nshow(fmt.Sprint(n), %s, st.turn())\n}", g.pick("st.n", "st.n == 0", "a[st.n]", "f*v[0]")),
		fmt.Sprintf("show(fmt.Sprintf(\"%%d-%%d\", %s, %s))", g.pick("st.n", "st.grid[0][0]", "scale", "n"), g.pick("st.turn()", "n")),
		fmt.Sprintf("var out []int\nfor i := range %s {\nout = append(out, i)\n%s\n}\nshow(out, out == nil)", bound, work),
	)
	params, result, call := "", "", "%[1]sShort(a, a[x&3:], st, n)\nreturn digest(string(a)), 0"
	if strings.Contains(body, "sum") || strings.Contains(body, "v[0]") {
		params, result = ", v *[2]float64, f float64", "(sum float64)"
		call = "v := [2]float64{float64(x) / 7.7, float64(p[0]) / 3.3}\nsum := %[1]sShort(a, a[x&3:], st, n, &v, v[1]*0.1) - v[0]*v[1]\nreturn floatBits(sum) + digest(string(a)), 0"
	}
	return fmt.Sprintf(`var %[1]sEarly = start("%[1]sEarly", %[1]sCaller)

//hotpath:expand %[1]sShort
func %[1]sShortPlain(a, b []byte, st *state, n int%[2]s) %[3]s {
%[4]s
%[5]s
return
}

func %[1]sCaller%[6]s (uint64, int) {
a := []byte(fmt.Sprint(s))
`+call+`
}

var %[1]sLate, %[1]sTable = start("%[1]sLate"), [2]int{1, 2}

`, name, params, result, g.pick("", "if debug {\nshow("+name+"Late)\n}", "n += "+name+"Table[0]"), body, signature)
}
