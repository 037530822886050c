package catalogue

import (
	"fmt"
	"go/types"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// dropNoinline needs a small callee with that directive.
var dropNoinline = optimisation{
	id: "drop-noinline", cures: []Kind{NotInlined}, gain: 0.2,
	advise: func(f *function, s Symptom) Remedy {
		if s.Why.Reason != "marked go:noinline" || prove.Cost(f.node.Body()) > prove.InlineBudget {
			return Remedy{}
		}
		r := Remedy{Text: fmt.Sprintf("remove //go:noinline from %s", f.decl.Name)}
		if f.node.Any(func(n typed.Node) bool { return typed.Has(n.Type(), types.IsFloat|types.IsComplex) }) {
			r.Caveat = "its floats may then fuse with those of its callers, as on arm64, and round differently"
		} else if f.MayFuseAcross(f.decl).OK() {
			r.Caveat = "the floats of its callers may then fuse, as on arm64, and round differently"
		}
		return r
	},
}
