package expand_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// value returns an expression that can be assigned to a t, and may be a constant.
func (g *generator) value(t string, depth int) string {
	if g.IntN(4) > 0 && depth > 0 || !slices.Contains(integers, t) {
		return g.expr(t, depth)
	}
	edges := map[string]string{
		"int": "2147483647", "int8": "-128", "uint8": "255", "int32": "-2147483648", "uint32": "0xfffffffe",
		"int64": "-1 << 63", "uint64": "1<<64 - 1", "uint": "4294967295", "word": "0x8001",
	}
	return "(" + g.pick("0", "1", "2", "3", "100", edges[t], "bits.UintSize", t+"(len(order))") + ")"
}

// expr returns an expression of type t that is no constant, so that it always compiles.
func (g *generator) expr(t string, depth int) string {
	name := g.variable(t, false)
	if depth <= 0 && name != "" {
		return name
	}
	depth = max(depth-1, 0)
	switch t {
	case "bool":
		u := g.pick(integers...)
		compare := fmt.Sprintf("(%s %s %s)", g.expr(u, depth), g.pick("<", "==", "!=", ">="), g.value(u, depth))
		if depth == 0 || g.IntN(2) == 0 {
			return compare
		}
		return fmt.Sprintf("(%s%s %s %s)", g.pick("", "!"), compare, g.pick("&&", "||"), g.expr(t, depth))
	case "float64":
		if depth == 0 {
			return fmt.Sprintf("float64(%s)", g.expr("int", 0))
		}
		return fmt.Sprintf("%s(%s %s %s)", g.pick("float64", "float64", ""), g.expr(t, depth), g.pick("+", "*", "/", "- -"), g.pick("0.1", g.expr(t, depth)))
	case array:
		switch g.IntN(3) {
		case 0:
			return fmt.Sprintf("([4]uint32{%s, 2: %s})", g.value("uint32", depth), g.value("uint32", 0))
		case 1:
			return "(*" + g.expr(pointer, 0) + ")"
		}
		return cmp.Or(name, "poked")
	case pointer:
		return cmp.Or(g.pick(name, ""), "(&"+cmp.Or(g.variable(array, true), g.field("v"), "poked")+")")
	case "*uint32":
		return cmp.Or(g.pick(name, ""), "(&"+g.expr(pointer, 0)+"["+g.index()+"])")
	case slice:
		of := cmp.Or(g.pick(name, g.variable(array, true), ""), g.expr(pointer, 0))
		return of + "[" + g.pick(":", "1:", ":3", "1:3", g.expr("int", 0)+"&1:", ":"+g.expr("int", 0)) + "]"
	}
	return g.integer(t, depth)
}

func (g *generator) field(name string) string {
	if st := g.variable("*state", false); st != "" {
		return st + "." + name
	}
	return ""
}

func (g *generator) integer(t string, depth int) string {
	if depth == 0 {
		from := cmp.Or(g.variable(g.pick(t, t, "int"), false), g.variable("int", false), "changed[0]")
		return t + "(" + from + ")"
	}
	switch g.IntN(12) {
	case 0:
		return fmt.Sprintf("(%s + %s + %s(order[%s]))", g.expr(t, depth), g.value(t, depth), t, g.index())
	case 1, 2:
		return fmt.Sprintf("(%s %s %s)", g.expr(t, depth), g.pick("+", "-", "*", "^", "&", "|", "&^"), g.value(t, depth))
	case 3:
		return fmt.Sprintf("(%s %s %s)", g.expr(t, depth), g.pick("/", "%"), g.divisor(t))
	case 4:
		return fmt.Sprintf("(%s %s %s)", g.pick(g.expr(t, depth), g.expr(t, depth)+" + 1"), g.pick("<<", ">>"), g.count())
	case 5:
		return "(" + g.pick("-", "^") + g.expr(t, depth) + ")"
	case 6:
		return t + "(" + g.expr(g.pick(integers...), depth) + ")"
	case 7, 8:
		return t + "(" + g.place("uint32") + g.pick("", "+1") + ")"
	case 9:
		table := g.pick("order[%s]", "steps[%s]", "grid[1][%s%%3]", "pairs[%s&1].to", "poked[%s]", "changed[%s]", `"abcd"[%s]`)
		return t + "(" + fmt.Sprintf(table, g.index()) + ")"
	case 10:
		for _, h := range g.helpers {
			if len(h.results) == 1 && h.results[0] != array && g.calls > 0 && g.IntN(3) > 0 {
				return t + "(" + g.call(h) + ")"
			}
		}
	}
	calls := []string{
		"log(" + g.expr("uint64", depth) + ")", "len(" + g.expr(slice, 1) + ")", g.expr("word", depth) + ".twice()",
		"min(" + g.expr("int", depth) + ", 2)", "bits.RotateLeft32(" + g.expr("uint32", depth) + ", " + g.expr("int", 0) + ")",
		"floatBits(" + g.expr("float64", depth+1) + ")",
		g.pick("any("+g.expr(t, depth)+").("+t+")", "(map[uint8]int{1: "+g.value("int", 0)+"})["+g.expr("uint8", 0)+"&1]"),
	}
	if g.field("") != "" {
		calls = append(calls, g.field("bump("+g.value("int", 0)+")"), g.field("peek(int("+g.index()+"))"))
	}
	return t + "(" + g.pick(calls...) + ")"
}

func (g *generator) call(h helper) string {
	g.calls--
	args := []string{g.pick("0", "1", "3", "int("+g.index()+")")}
	for _, t := range h.params[1:] {
		args = append(args, g.value(t, 1))
	}
	return h.name + "(" + strings.Join(args, ", ") + ")"
}

// index returns one that is mostly below 4.
func (g *generator) index() string {
	i := g.expr("int", 0)
	return g.pick("0", "2", "3", "("+i+"&3)", "("+i+"&3)", "(("+i+"+1)&3)", "order["+i+"&3]", g.pick(i, "("+i+"%4)"))
}

func (g *generator) count() string {
	return g.pick("1", "7", "("+g.expr("uint8", 0)+"*9)", "("+g.expr("int", 0)+"&63)", g.pick("3", g.expr("int", 0)))
}

func (g *generator) divisor(t string) string {
	return g.pick("3", "("+g.expr(t, 0)+"|1)", "("+g.expr(t, 0)+"|1)", g.pick("7", g.expr(t, 0)))
}

// place returns something of type t that can be assigned.
func (g *generator) place(t string) string {
	name := g.variable(t, true)
	switch {
	case t == "uint32" && (name == "" || g.IntN(4) > 0):
		if p := g.variable("*uint32", false); p != "" && g.IntN(3) == 0 {
			return "(*" + p + ")"
		}
		of := cmp.Or(g.variable(g.pick(array, array, slice, pointer), true), g.expr(pointer, 0))
		return of + "[" + g.index() + "]"
	case t == "int" && (name == "" || g.IntN(4) == 0):
		return cmp.Or(g.pick(g.field("n"), ""), "changed["+g.index()+"]")
	case t == "uint8" && name == "" && g.field("") != "":
		return g.field("grid[1][" + g.expr("int", 0) + "&1]")
	case t == array && g.IntN(3) == 0:
		return "(*" + g.expr(pointer, 0) + ")"
	}
	return cmp.Or(name, "(*new("+t+"))")
}
