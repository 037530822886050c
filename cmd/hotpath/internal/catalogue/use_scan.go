package catalogue

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/catalogue/scan"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// useScan replaces a call that matches or replaces by a regular expression with
// one of a function written for its pattern. If every use of the variable that
// holds the expression can be replaced, all are, and the variable goes.
//
// Preconditions: the pattern, and any template, is the same constant in every
// build, and is simple as package scan defines that. The expression comes from
// MustCompile, directly or through a variable that no other package can name and
// that is used only to call methods that leave it as it is. If it is at package
// level, no initialiser before it can reach the function.
var useScan = optimisation{id: "use-scan", cures: []Kind{InCallee}, gain: 0.9, edit: scanForRegexps, editGain: 0.95, failure: "the compiled code is the same"}

// scanned has the full names of the methods that have scans.
var scanned = func() (names []string) {
	for _, method := range scan.Methods() {
		names = append(names, "(*regexp.Regexp)."+method)
	}
	return names
}()

func scanForRegexps(f *function) {
	for _, call := range f.callsOf(scanned...) {
		compile, v := receiver(call), receiver(call).Var()
		if v != nil {
			compile = f.Initial(v)
		}
		why := f.sharedRegexp(compile, v, receiver(call))
		var d *draft
		if why == "" {
			if d = f.scanEveryUse(call, compile, v); d == nil && receiver(call).Local() != nil {
				why = fmt.Sprintf("%s has a use that no scan can replace", v.Name())
			}
		}
		if alone := f.scanDraft(call); why == "" && d == nil {
			var notes string
			if v != nil {
				notes = keepInStep(v.Name())
			}
			d, why = alone, alone.scan(call, compile, v, notes)
			if why == "" && v == nil && !f.release(d.c, expr(compile.Args()[0])) {
				why = "the variable that holds the pattern has other uses"
			}
		}
		if why != "" {
			f.refuse(call.Syntax(), nil, "%s", why)
		} else {
			d.submit(call)
		}
	}
}

func (f *function) scanDraft(call typed.Node) *draft {
	d := f.draft(call, "scan for the regular expression of %s in plain Go", types.ExprString(call.Syntax().(*ast.CallExpr).Fun))
	d.c.NeverLoses = true
	return d
}

// sharedRegexp says why use may not be just what compile made of a constant, or returns "". v holds it, or is nil.
func (f *function) sharedRegexp(compile typed.Node, v *types.Var, use typed.Node) string {
	if !compile.Calls("regexp.MustCompile") || !typed.IsSyntax[*ast.SelectorExpr](compile.Syntax().(*ast.CallExpr).Fun) {
		return "the regular expression does not get its value from regexp.MustCompile where it is declared"
	} else if _, _, ok := f.ConstantString(expr(compile.Args()[0])); !ok {
		return "the pattern is not a constant, the same in every build"
	}
	switch {
	case v == nil:
	case !f.SeesAllUses(v) || !f.Always(v.Pos()) || !all(f.Uses(v), leavesRegexp):
		return v.Name() + " may be changed, here or in another package or build"
	case !prove.IsLocal(v):
		return f.editableUse(use)
	}
	return ""
}

// scanEveryUse returns a draft that does away with v, or nil.
func (f *function) scanEveryUse(call, compile typed.Node, v *types.Var) *draft {
	if v == nil {
		return nil
	}
	d := f.scanDraft(call)
	comments, ok := d.remove(v)
	if !ok || !f.release(d.c, expr(compile.Args()[0])) {
		return nil
	}
	if pattern := compile.Args()[0]; typed.Is[*ast.Ident](pattern) && pattern.Local() == nil {
		comments += keepInStep(pattern.String())
	}
	for _, use := range f.Uses(v) {
		user, other := f.pass.function(use.Up((*ast.FuncDecl)(nil))), use.Parent().Parent()
		if !prove.IsLocal(v) && f.editableUse(use) != "" || !slices.Contains(user.callsOf(scanned...), other) || receiver(other) != use ||
			d.scan(other, compile, v, comments) != "" {
			return nil
		}
	}
	return d
}

// regexpAffix matches the parts of a name that say only that it is a regular expression's.
var regexpAffix = regexp.MustCompile(`^(?:regexp|regex|re|rx)(?:_|([A-Z])|$)|_?(?:Regexp|RegExp|Regex|RE|Re|Rx|Pattern)$`)

// scan replaces call, and adds its scan with notes under the comment. It says why it cannot, or returns "".
func (d *draft) scan(call, compile typed.Node, v *types.Var, notes string) string {
	syntax, args := call.Syntax().(*ast.CallExpr), call.Args()
	fn := scan.Func{Method: call.Callee().Name(), Import: d.pkg}
	fn.Pattern, _, _ = d.ConstantString(expr(compile.Args()[0]))
	if scan.TakesTemplate(fn.Method) {
		template := args[1]
		if template.IsConversion() && elem(template.Type()) != nil {
			template = template.Args()[0]
		}
		var constant bool
		if fn.Template, _, constant = d.From(syntax.Pos()).ConstantString(expr(template)); !constant || fn.Expands() && !d.release(d.c, expr(template)) {
			return "the replacement is not a constant, so it may have a $"
		} else if fn.Expands() {
			d.splice(syntax.Args[0].End(), syntax.Args[1].End(), "")
		} else {
			fn.Template = ""
		}
	}
	subject := d.decl.Name.Name + "Pattern"
	if v != nil {
		subject = cmp.Or(regexpAffix.ReplaceAllString(v.Name(), "$1"), subject)
	}
	fn.Name = d.shared(fmt.Sprintf("scan %d %s %q", compile.Syntax().Pos(), fn.Method, fn.Template), scan.Verb(fn.Method)+title(subject))
	source, err := fn.Source()
	if err != nil {
		return "the regular expression is not simple: " + err.Error()
	}
	if notes != "" {
		source = strings.Replace(source, "\nfunc ", "\n//\n"+notes+"func ", 1)
	}
	d.add(source)
	d.replace(call.Sub(syntax.Fun), "%s", fn.Name)
	return ""
}
