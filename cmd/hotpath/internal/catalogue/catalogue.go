// Package catalogue holds the optimisations, one to a file: what each matches,
// its preconditions, and its edit, its advice, or both. Find gives fix the edits,
// and an Advisor gives explain the same edits, or else advice.
//
// An edit, and advice without a caveat, keeps results, panics and the effects that
// precede a panic, in every build and within the limits of package prove. Stack
// traces may differ. Whether it gains is for a measurement to say.
package catalogue

import (
	"go/ast"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// An ID is the stable name of an optimisation.
type ID string

// The optimisations that the commands treat apart.
const (
	Expand         ID = "expand"
	Vector         ID = "vector"
	StackArray     ID = "stack-array"
	CallerProvides ID = "caller-provides"
	UseStrconv     ID = "use-strconv"
)

// An optimisation has an edit, advice, or both.
type optimisation struct {
	id ID

	cures []Kind  // the symptoms for which explain shows it
	gain  float64 // a guess at the share of a symptom's time that it saves

	// edit calls propose for each place in a function where it is safe, and
	// refuse for each that it matches but where a precondition fails.
	edit     func(*function)
	editGain float64 // a guess at the share that it saves of the time in the code that it serves
	failure  string  // what it means if a Candidate has not Worked

	// advise is asked about a symptom for which there is no edit. It need not set ID or Gain.
	advise func(*function, Symptom) Remedy
}

// optimisations has first those that explain prefers.
var optimisations = []*optimisation{
	&wordWide, &unsignedGuard, &window, &checkLength, &checkEarly, &fixedArray,
	&splitCaller, &dropNoinline, &avoidDefer, &moveRarePath, &expandFunction, &vectorLoop, &concreteType,
	&stackArray, &copyOnRarePath, &scratchInOwner, &usePool, &callerProvides, &returnValue, &allocateTogether,
	&concreteResult, &keepLength, &reserveCapacity, &useBuilder, &dropConversion,
	&useScan, &compileOnce, &replacerOnce, &useStrconv, &splitInPlace, &characterTable, &switchForMap,
	&arrayForMap, &sliceQueue, &constantDivisor, &skipDivision,
}

// IDs returns those of all optimisations.
func IDs() (ids []ID) {
	for _, o := range optimisations {
		ids = append(ids, o.id)
	}
	return ids
}

// Options limit or widen a search.
type Options struct {
	Assembly bool                           // also propose edits that write assembly
	Hot      func(from, to source.Pos) bool // says which functions to look at; nil is all
}

// Find returns every safe edit in pkg, and the places where one matches but is not
// safe, in the order of the source's functions. It leaves tests, generated files and cgo alone.
func Find(pkg *typed.Package, options Options) (found []*Candidate, refused []Refusal, err error) {
	p, err := newPass(pkg, options)
	if err != nil {
		return nil, nil, err
	}
	for node := range pkg.Root().All((*ast.FuncDecl)(nil)) {
		f := p.function(node)
		if f == nil || options.Hot != nil && !options.Hot(f.place(f.decl).From, f.place(f.decl).To) {
			continue
		}
		for _, o := range optimisations {
			found = append(found, f.candidates(o)...)
		}
		refused = append(refused, f.refused...)
	}
	return found, refused, nil
}
