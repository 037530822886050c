package catalogue

import (
	"fmt"
	"go/ast"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// checkEarly needs constant indexes of a local that rise, in one run of statements without calls or exits.
var checkEarly = optimisation{id: "check-early", cures: []Kind{Bounds}, gain: 0.5, advise: adviseCheckEarly}

func adviseCheckEarly(f *function, s Symptom) Remedy {
	n := s.Node
	x, index := n.Index()
	block := n.Up((*ast.BlockStmt)(nil))
	if index.Const() == nil || !prove.Private(x.Local(), x) || !sequence(x) || !n.Unconditional(block) {
		return Remedy{}
	}
	// Find the run of statements around n that are sure to follow one another.
	var run []typed.Node
	for _, stmt := range block.Statements() {
		last := typed.Is[*ast.ReturnStmt](stmt)
		if !f.ChangedIn(x.Local(), stmt.Syntax()) && !f.Region(stmt).Declares(x.Local()) && !stmt.Any(typed.Node.IsRealCall) && (last || typed.Is[*ast.AssignStmt](stmt)) {
			run = append(run, stmt)
		} else if stmt.Syntax().End() <= n.Syntax().Pos() {
			run = nil
		} else {
			break
		}
	}
	var indexes []int64
	for _, stmt := range run {
		for other := range stmt.All((*ast.IndexExpr)(nil)) {
			y, index := other.Index()
			if i, ok := index.Int(); ok && y.Local() == x.Local() && other.Unconditional(block) {
				indexes = append(indexes, i)
			}
		}
	}
	if len(indexes) < 2 || indexes[0] == slices.Max(indexes) || !slices.ContainsFunc(run, func(stmt typed.Node) bool { return stmt.Contains(n) }) {
		return Remedy{}
	}
	return Remedy{
		Text:   fmt.Sprintf("check the highest index first, before line %d", line(run[0])),
		Code:   fmt.Sprintf("_ = %s[%d]", x, slices.Max(indexes)),
		Caveat: fmt.Sprintf("if %s is too short, the panic comes before any of these statements", x),
	}
}
