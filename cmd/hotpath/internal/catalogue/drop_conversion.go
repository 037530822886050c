package catalogue

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// dropConversion saves the copy that a conversion between a string and a slice
// makes, where the standard library has a twin of the callee for the other type,
// or a range can decode the string itself.
//
// Preconditions: the callee only reads its argument, and no other argument has a
// call that could change the bytes first. The range does not use its index.
var dropConversion = optimisation{
	id: "drop-conversion", cures: []Kind{Oversized, Escape, InCallee}, gain: 0.6,
	edit: dropConversions, editGain: 0.4, failure: "the function still converts as often",
}

// twins has, for a function that takes a string, the name of one that takes bytes.
// A bytes.Buffer has none here: the bytes may be its own, which it moves as it grows.
var twins = map[string]string{
	"strings.Contains": "bytes.Contains", "strings.Count": "bytes.Count", "strings.EqualFold": "bytes.EqualFold",
	"strings.HasPrefix": "bytes.HasPrefix", "strings.HasSuffix": "bytes.HasSuffix",
	"strings.Index": "bytes.Index", "strings.IndexByte": "bytes.IndexByte", "strings.LastIndex": "bytes.LastIndex",
	"unicode/utf8.ValidString":        "Valid",
	"unicode/utf8.DecodeRuneInString": "DecodeRune", "unicode/utf8.DecodeLastRuneInString": "DecodeLastRune",
	"(*regexp.Regexp).MatchString": "Match", "(*strings.Builder).WriteString": "Write",
}

// stringTwins is the same for the other way.
var stringTwins = map[string]string{
	"(*regexp.Regexp).Match": "MatchString", "(*bytes.Buffer).Write": "WriteString", "(*strings.Builder).Write": "WriteString",
}

func dropConversions(f *function) {
	for node := range f.node.All((*ast.CallExpr)(nil)) {
		if !node.IsConversion() || node.Args()[0].Const() != nil {
			continue
		}
		operand, parent := node.Args()[0], node.Parent()
		d := f.draft(node, "do without the copy that %s makes", types.ExprString(expr(node)))
		d.c.NeverLoses = true
		isString := types.Identical(operand.Type(), types.Typ[types.String])
		callee, _ := parent.Callee().(*types.Func)
		var copier string
		switch {
		case node.Role() == edge.RangeStmt_X:
			loop := parent.Syntax().(*ast.RangeStmt)
			if isString && types.Identical(elem(node.Type()), types.Typ[types.Rune]) && (loop.Key == nil || f.Source(loop.Key) == "_") {
				copier, parent = "runtime.stringtoslicerune", node
			}
		case callee == nil || twins[callee.FullName()]+stringTwins[callee.FullName()] == "" || !slices.Contains(f.callsOf(callee.FullName()), parent) || parent.Args()[0] != node:
		case isString && elem(node.Type()) != nil && d.useTwin(parent, stringTwins[callee.FullName()]):
			copier = "runtime.stringtoslicebyte"
		case bytesOf(node).OK() && d.useTwin(parent, twins[callee.FullName()]):
			copier = "runtime.slicebytetostring"
		}
		if copier == "" {
			continue
		}
		copies := func(before, build *facts.Program) (n int) {
			for _, fn := range f.compiled(before, build) {
				n += len(slices.DeleteFunc(slices.Clone(fn.Allocs), func(a facts.Alloc) bool { return a.Helper != copier }))
			}
			return n
		}
		d.c.needed = func(before *facts.Program) bool { return copies(before, before) > 0 }
		d.c.worked = func(before, after *facts.Program) bool { return copies(before, after) < copies(before, before) }
		d.replace(node, "%s", f.text(operand))
		d.submit(parent)
	}
}

// bytesOf returns b if n is string(b) for a slice of bytes, or the zero Node.
func bytesOf(n typed.Node) typed.Node {
	if n.IsConversion() && typed.Has(n.Type(), types.IsString) && isByte(elem(n.Args()[0].Type())) {
		return n.Args()[0]
	}
	return typed.Node{}
}

// useTwin has call name twin instead, and reports whether its other arguments allow that.
func (d *draft) useTwin(call typed.Node, twin string) bool {
	fun, args := call.Syntax().(*ast.CallExpr).Fun.(*ast.SelectorExpr), call.Args()
	selection := d.Info.Selections[fun]
	// A method that is promoted may have a twin that is not, and a deferred call reads the bytes later.
	if twin == "" || selection != nil && len(selection.Index()) > 1 || call.Role() == edge.DeferStmt_Call || call.Role() == edge.GoStmt_Call ||
		len(args) == 2 && (d.Footprint(args[1]).Acts || !d.OrderFree(args...)) || selection != nil && !d.OrderFree(receiver(call), args[0].Args()[0]) {
		return false
	}
	name, inBytes := strings.CutPrefix(twin, "bytes.")
	switch {
	case !inBytes:
		d.replace(call.Sub(fun.Sel), "%s", name)
		return true
	case name == "IndexByte":
	case bytesOf(args[1]).OK():
		d.replace(args[1], "%s", d.text(bytesOf(args[1])))
	case args[1].Const() != nil:
		d.replace(args[1], "[]byte(%s)", d.text(args[1]))
	default:
		return false
	}
	d.replace(call.Sub(fun), "%s.%s", d.pkg("bytes"), name)
	return true
}
