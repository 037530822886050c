package catalogue

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// replacerOnce moves a strings.Replacer to a package-level variable, so that its
// tables are built once. A Replacer is safe for concurrent use.
//
// Preconditions: its arguments are pairs of constants, the same in every build. It
// is used only to call methods, directly or through a local variable. No
// initialiser can reach the function.
var replacerOnce = optimisation{
	id: "replacer-once", cures: []Kind{InCallee}, gain: 0.9,
	edit: hoistReplacers, editGain: 0.85, failure: "the compiled code is the same",
}

func hoistReplacers(f *function) {
	for _, call := range f.callsOf("strings.NewReplacer") {
		var pairs []string
		for _, arg := range call.Args() {
			if value, _, ok := f.ConstantString(expr(arg)); ok && arg.Const() != nil {
				pairs = append(pairs, strconv.Quote(value))
			}
		}
		switch {
		case f.name() == "init":
		case len(pairs) != len(call.Args()) || len(pairs)%2 != 0:
			f.refuse(call.Syntax(), nil, "its arguments are not pairs of constants, the same in every build")
		case !f.onlyMatches(call):
			f.refuse(call.Syntax(), nil, "the Replacer may be changed or kept, so calls cannot share it")
		case f.DuringInit(f.decl):
			f.refuse(call.Syntax(), nil, "the initialiser of a package-level variable may reach %s", f.name())
		default:
			d := f.draft(call, "build the strings.Replacer once")
			name, text := f.newGlobal(unexported(f.decl.Name.Name)+"Replacer"), f.text(call)
			if namesLocal(call) {
				text = d.pkg("strings") + ".NewReplacer(" + strings.Join(pairs, ", ") + ")"
			}
			d.c.NeverLoses = true
			d.c.edits = append(d.c.edits, f.declare(fmt.Sprintf("var %s = %s", name, text)))
			d.replace(call, "%s", name)
			d.submit(replacerUses(call))
		}
	}
}

// replacerUses returns the code around call and its uses, the first of which builds the tables.
func replacerUses(call typed.Node) typed.Node {
	if v := holder(call); v != nil {
		return around(append(call.Pkg.Uses(v), call)...)
	}
	return call.Parent().Parent()
}
