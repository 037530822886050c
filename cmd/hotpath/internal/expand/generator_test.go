package expand_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// signature is that of the type function in testdata/harness.go.
const signature = "(p, q *[4]uint32, s []uint32, st *state, n int, x uint32)"

var integers = []string{"int", "int", "uint32", "uint32", "uint32", "uint8", "int8", "int32", "int64", "uint64", "uint", "word"}

const (
	array   = "[4]uint32"
	pointer = "*[4]uint32"
	slice   = "[]uint32"
)

type variable struct {
	name, typ string
	counter   bool // of a loop, and so not to be assigned
}

type helper struct {
	name            string
	params, results []string
}

// A generator writes random functions that compile and end. They may panic.
type generator struct {
	*rand.Rand
	out     strings.Builder
	helpers []helper

	scope   []variable
	results []string
	labels  []string // of the loops around; a label that is used ends in a colon
	serial  int
	calls   int // that the function may still make
}

// randomFunction returns the source of a function called name, of its helpers, and of some short ones.
func randomFunction(name string, seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	for i := range g.IntN(4) {
		g.helper(fmt.Sprintf("%sHelper%d", name, i))
	}
	g.scope = []variable{{name: "p", typ: pointer}, {name: "q", typ: pointer}, {name: "s", typ: slice}, {name: "st", typ: "*state"}, {name: "n", typ: "int"}, {name: "x", typ: "uint32"}}
	g.results = []string{"uint64", "int"}
	fmt.Fprintf(&g.out, "//hotpath:expand %s\nfunc %[1]sPlain%s (uint64, int) {\n%s}\n\n", name, signature, g.body(3))
	for i := range 3 {
		g.out.WriteString(g.short(fmt.Sprint(name, "x", i)))
	}
	return g.out.String()
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) maybe(text func() string) string {
	if g.IntN(2) == 0 {
		return ""
	}
	return text()
}

func (g *generator) helper(name string) {
	h := helper{name: name}
	g.scope, g.results = nil, nil
	var params, results []string
	for i, t := range []string{"int", g.pick(pointer, pointer, slice, array), g.pick(integers...), g.pick(pointer, "*uint32", "int", "float64", "bool")} {
		g.scope = append(g.scope, variable{name: string("iabc"[i]), typ: t})
		h.params, params = append(h.params, t), append(params, g.scope[i].name+" "+t)
	}
	named := g.IntN(3) == 0
	for i := range g.IntN(3) {
		t := g.pick("uint32", "uint32", "int", g.pick(integers...), array)
		if g.results, results = append(g.results, t), append(results, t); named {
			g.scope = append(g.scope, variable{name: fmt.Sprint("r", i), typ: t})
			results[i] = fmt.Sprint("r", i, " ", t)
		}
	}
	fmt.Fprintf(&g.out, "func %s(%s) (%s) {\n%s}\n\n", name, strings.Join(params, ", "), strings.Join(results, ", "), g.body(g.IntN(3)))
	h.results = g.results
	g.helpers = append(g.helpers, h)
}

func (g *generator) body(depth int) string {
	g.calls = 4
	text := "{\n" + g.statements(depth)
	// The variables in scope go into the result, or they would prove nothing.
	if len(g.results) > 0 && g.results[0] == "uint64" {
		text += "sum := uint64(0)\n"
		for _, v := range g.visible() {
			if slices.Contains(integers, v.typ) {
				text += fmt.Sprintf("sum = sum*31 + uint64(%s)\n", v.name)
			} else if v.typ == array {
				text += fmt.Sprintf("sum = sum*31 + uint64(%s[0]^%[1]s[1]) + uint64(%[1]s[2]-%[1]s[3])\n", v.name)
			}
		}
		return text + "return " + strings.Join(append([]string{"sum"}, g.values(g.results[1:])...), ", ") + "\n}\n"
	}
	return text + g.returning() + "\n}\n"
}

func (g *generator) returning() string { return "return " + strings.Join(g.values(g.results), ", ") }

func (g *generator) values(types []string) (values []string) {
	for _, t := range types {
		values = append(values, g.value(t, 2))
	}
	return values
}

// visible returns the variables in scope that are not shadowed.
func (g *generator) visible() (vars []variable) {
	for i, v := range g.scope {
		if !slices.ContainsFunc(g.scope[i+1:], func(w variable) bool { return w.name == v.name }) {
			vars = append(vars, v)
		}
	}
	return vars
}

// variable returns the name of one with this type, the newer the likelier, or "".
func (g *generator) variable(t string, assignable bool) string {
	vars := slices.DeleteFunc(g.visible(), func(v variable) bool { return v.typ != t || assignable && v.counter })
	if len(vars) == 0 {
		return ""
	}
	return vars[max(g.IntN(len(vars)), g.IntN(len(vars)))].name
}

func (g *generator) fresh() string {
	g.serial++
	return fmt.Sprint("v", g.serial)
}

func (g *generator) statements(depth int) (text string) {
	for range 1 + g.IntN(3+depth) {
		if g.IntN(12) == 0 {
			text += "//hotpath:mayalloc\n"
		}
		text += g.statement(depth) + "\n"
	}
	return text
}

// block returns statements in braces. They may begin by shadowing a name.
func (g *generator) block(depth int, declared ...variable) string {
	outer := len(g.scope)
	defer func() { g.scope = g.scope[:outer] }()
	g.scope = append(g.scope, declared...)
	text := "{\n"
	for _, v := range declared {
		text += "_ = " + v.name + "\n"
	}
	if g.IntN(4) == 0 {
		text += g.declaration(g.pick("n", "x", "i", "a", "b", "r", "t", "x_2", "k0")) + "\n"
	}
	return text + g.statements(depth-1) + "}"
}

func (g *generator) declaration(name string) string {
	t := g.pick(g.pick(integers...), g.pick(integers...), "int", array, array, pointer, slice, "bool", "float64", "*uint32")
	text := fmt.Sprintf("%s := %s", name, g.expr(t, 2))
	if choice := g.IntN(5); choice == 0 && t[0] != '*' && t != slice {
		text = fmt.Sprintf("var %s %s", name, t)
	} else if choice < 3 {
		text = fmt.Sprintf("var %s %s = %s", name, t, g.value(t, choice))
	}
	g.scope = append(g.scope, variable{name: name, typ: t})
	return text + "\n_ = " + name
}

func (g *generator) statement(depth int) string {
	t := g.pick(integers...)
	switch choice := g.IntN(13 + 8*min(depth, 1)); choice {
	case 0, 1:
		return g.declaration(g.fresh())
	case 2, 3:
		op := g.pick("=", "+=", "^=", "-=", "*=", "|=", "&^=")
		return fmt.Sprintf("%s %s (%s)", g.place(t), op, g.value(t, 3))
	case 4:
		return g.place(t) + g.pick("++", "--", " <<= "+g.count(), " >>= "+g.count(), " /= "+g.divisor(t), " %= "+g.divisor(t))
	case 5:
		return fmt.Sprintf("%s, %s = (%s), (%s)", g.place(t), g.place("uint32"), g.value(t, 1), g.value("uint32", 1))
	case 6:
		t = g.pick(array, pointer, slice, "bool", "float64")
		return fmt.Sprintf("%s = (%s)", g.place(t), g.expr(t, 2))
	case 7, 8:
		return g.callStatement()
	case 9:
		return fmt.Sprintf("if %s {\n%s\n}", g.expr("bool", 2), g.exit())
	case 10:
		return g.pick("log("+g.expr("uint64", 2)+")", "copy("+g.expr(slice, 1)+", "+g.expr(slice, 1)+")", "swap("+g.expr("*uint32", 1)+", "+g.expr("*uint32", 1)+")")
	case 11, 12:
		return []func() string{g.mixing, g.ordered, g.tagged}[g.IntN(3)]()
	case 13, 14:
		return "if " + g.expr("bool", 2) + " " + g.block(depth) + g.maybe(func() string { return " else " + g.block(depth) })
	case 15:
		return g.switchStatement(depth)
	case 16:
		if g.IntN(2) == 0 {
			return g.block(depth)
		}
		return "func() {\nlog(" + g.expr("uint64", 1) + ")\n" + g.place(t) + "++\n}()"
	}
	return g.loop(depth)
}

// mixing returns many updates of array elements, with nothing between them that can panic.
func (g *generator) mixing() (text string) {
	a, b := g.expr(pointer, 0), g.expr(pointer, 0)
	if wide := g.field("wide"); wide != "" && g.IntN(3) == 0 { // more than fit in registers
		t := g.fresh()
		text = fmt.Sprintf("%s := %s[0]\n", t, wide)
		for _, i := range g.Perm(20) {
			text += fmt.Sprintf("%s[%d] += %s[%d] + %s[%d] + %s\n", wide, i, wide, g.IntN(20), a, g.IntN(4), t)
			text += g.pick("", "", fmt.Sprintf("%s, %s[%d] = %[2]s[%d], %[1]s\n", t, wide, g.IntN(20), i))
		}
		g.scope = append(g.scope, variable{name: t, typ: "uint32"})
		return text
	}
	if wide := g.field("wide"); wide != "" && g.IntN(3) == 0 { // the same few read again after each store
		for _, i := range g.Perm(20)[:12] {
			text += fmt.Sprintf("%s[%d] = %s[%d]*%[3]s[%[5]d] + %s[%d]\n", wide, i, a, g.IntN(4), g.IntN(4), g.pick(b, wide), g.IntN(4))
		}
		return text
	}
	for range 4 + g.IntN(8) {
		text += fmt.Sprintf("%s[%d] += %s[%d] ^ %[1]s[%[5]d]>>3\n", g.pick(a, a, b), g.IntN(4), g.pick(a, b), g.IntN(4), g.IntN(4))
	}
	return g.pick(text, "for range 3 {\n"+text+"}")
}

func (g *generator) callStatement() string {
	if len(g.helpers) == 0 || g.calls == 0 {
		old, name := g.variable("int", true), g.fresh()
		text := fmt.Sprintf("{\nvar %s int\n%[1]s, rem := divide(%s, %s)\nlog(uint64(%[1]s - rem))\n}", name, g.value("int", 1), g.divisor("int"))
		return g.pick(text, fmt.Sprintf("%s, _ = divide(%s, 3)", g.place("int"), g.pick("7", old+"+1")))
	}
	h := g.helpers[g.IntN(len(g.helpers))]
	var places []string
	for _, t := range h.results {
		places = append(places, g.place(t))
	}
	if len(places) == 0 {
		return g.call(h)
	}
	return strings.Join(places, ", ") + " = " + g.call(h)
}

func (g *generator) exit() string {
	if len(g.labels) == 0 || g.IntN(5) == 0 {
		return g.pick(g.returning(), g.returning(), g.returning(), "panic("+g.expr("uint8", 1)+")")
	}
	jump, i := g.pick("break", "continue"), g.IntN(2*len(g.labels))
	if i >= len(g.labels) {
		return jump
	}
	label := strings.TrimSuffix(g.labels[i], ":")
	g.labels[i] = label + ":"
	return jump + " " + label
}

func (g *generator) switchStatement(depth int) string {
	text, tagged := "switch {\n", g.IntN(3) > 0
	if tagged {
		text = "switch " + g.expr("int", 1) + " {\n"
	}
	cases := 1 + g.IntN(3)
	for i := range cases {
		if i == 1 && g.IntN(2) == 0 {
			text += "default:\n"
		} else if tagged {
			text += "case " + g.pick(fmt.Sprint(i), fmt.Sprint(i, ", ", i+3), g.expr("int", 0)) + ":\n"
		} else {
			text += "case " + g.expr("bool", 1) + ":\n"
		}
		text += g.pick("", "", "if "+g.expr("bool", 1)+" {\nbreak\n}\n") + g.block(depth) + "\n"
		if i+1 < cases && g.IntN(4) == 0 {
			text += "fallthrough\n"
		}
	}
	return text + "}"
}

func (g *generator) loop(depth int) string {
	i, v := variable{g.pick("i", "j", g.fresh()), "int", true}, variable{name: g.fresh(), typ: "uint32"}
	var header string
	declared := []variable{i}
	switch g.IntN(8) {
	case 0, 1:
		header = fmt.Sprintf("%s := range %s", i.name, g.pick("4", "3", "1", "0", g.expr("int", 1)+" & 3", g.pick("order", "steps", g.expr(pointer, 0))))
	case 2:
		header = fmt.Sprintf("%s := 0; %[1]s < %d; %[1]s++", i.name, g.IntN(6))
	case 3:
		header = fmt.Sprintf("%s := 3; %[1]s >= 0; %[1]s -= %d", i.name, 1+g.IntN(2))
	case 4:
		declared[0].typ = "uint8"
		header = fmt.Sprintf("%s := uint8(254); %[1]s != 2; %[1]s++", i.name)
	case 5:
		v.typ = "int"
		header, declared = fmt.Sprintf("%s, %s := range %s", i.name, v.name, g.pick("steps[:4]", "steps", "changed", "([]int{3, 0, 1})")), append(declared, v)
	default:
		header, declared = fmt.Sprintf("%s, %s := range %s", i.name, v.name, g.expr(g.pick(array, pointer, slice), 1)), append(declared, v)
	}
	g.labels = append(g.labels, g.fresh())
	body := g.block(depth, declared...)
	label := g.labels[len(g.labels)-1]
	if g.labels = g.labels[:len(g.labels)-1]; !strings.HasSuffix(label, ":") {
		label = ""
	}
	return label + "\n" + g.pick("", "", "", "//hotpath:unroll\n", "//hotpath:unroll\n", "//hotpath:nounroll\n") + "for " + header + " " + body
}
