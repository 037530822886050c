package catalogue

// splitCaller needs a callee that a smaller caller would inline.
var splitCaller = optimisation{
	id: "split-caller", cures: []Kind{NotInlined}, gain: 0.3,
	advise: func(_ *function, s Symptom) Remedy {
		if !s.Inlinable || s.Why.Budget == 0 {
			return Remedy{}
		}
		return Remedy{Text: "move the hot loop to a function of its own: above 5,000 nodes, a function inlines only the cheapest callees"}
	},
}
