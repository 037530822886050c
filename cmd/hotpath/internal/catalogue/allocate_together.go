package catalogue

import (
	"fmt"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// allocateTogether needs &T{...} on every pass of a loop that counts from 0, and before any call in its statement.
var allocateTogether = optimisation{id: "allocate-together", cures: []Kind{Escape}, gain: 0.6, advise: adviseAllocateTogether}

func adviseAllocateTogether(f *function, s Symptom) Remedy {
	n := s.Node
	value := literal(n)
	c := f.everyPass(n)
	if !value.OK() || c == nil || c.Var == nil || value.Any(typed.Node.IsRealCall) || c.Loop.InBenchmark() || !statementOf(n).OK() {
		return Remedy{}
	}
	block, i := f.fresh("block"), c.Var.Name()
	return Remedy{
		Text: fmt.Sprintf("allocate them all before the loop on line %d, and write &%s[%s] for %s", line(c.Loop), block, i, n),
		Code: code([]string{"%s := make([]%s, %s)", "for ... {", "\t...", "\t%[1]s[%[4]s] = %[5]s // just before line %[6]d"},
			block, value.TypeString(value.Type()), count(c), i, value, line(statementOf(n))),
		Caveat: "each is still an object of its own, but none is freed until all can be, and none can have a finalizer",
	}
}
