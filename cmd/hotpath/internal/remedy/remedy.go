// Package remedy chooses advice for a place in the source, from its types and
// data flow. Each function here returns the zero Remedy unless the
// preconditions of one hold, and accepts the zero Node.
package remedy

import (
	"fmt"
	"strings"
)

// An ID is the stable name of a remedy.
type ID string

// The remedies, each with its preconditions. Every one has a pair of functions
// in explain's testdata that shows its code at work, and near misses beside them.
const (
	// Expand needs a loop with a constant count whose counter selects from a table
	// or an array, or a loop that calls a small function of the package.
	Expand ID = "expand"
	// WordWide needs a loop over bytes that only XORs, copies, compares or searches.
	WordWide ID = "word-wide"

	// CheckLength needs x[i] on every pass of a loop that counts i from 0 to a fixed
	// limit and has no other exit, and an x that does not change meanwhile.
	CheckLength ID = "check-length"
	// Window needs the same of x[i+offset], for an offset that does not change.
	Window ID = "window"
	// UnsignedGuard needs x[i] under the loop condition i < len(x), for a local int
	// i that has not changed since, and a local x.
	UnsignedGuard ID = "unsigned-guard"
	// CheckEarly needs constant indexes of a local that rise, in one run of
	// statements without calls or exits.
	CheckEarly ID = "check-early"
	// FixedArray needs an unexported table that is only ever indexed, measured or
	// ranged over by index, and an index whose type or mask keeps it inside.
	FixedArray ID = "fixed-array"

	// MoveRarePath needs a callee that would fit the budget without one part, which
	// is seldom run and assigns no variable of the rest.
	MoveRarePath ID = "move-rare-path"
	// SplitCaller needs a callee that a smaller caller would inline.
	SplitCaller ID = "split-caller"
	// DropNoinline needs a small callee with that directive.
	DropNoinline ID = "drop-noinline"
	// AvoidDefer needs a small callee with one unconditional defer, no other call,
	// and no return before its end.
	AvoidDefer ID = "avoid-defer"
	// ConcreteType needs an interface value that does not change in the loop, and one
	// type that takes most of its calls or is the package's only implementation.
	ConcreteType ID = "concrete-type"

	// StackArray needs a make or a conversion of a string that does not escape, is
	// assigned to a new local, and was not seen to take more than 4 KiB.
	StackArray ID = "stack-array"
	// CopyOnRarePath needs a local that escapes into fmt or panic, in a branch that
	// ends in a panic or returns an error.
	CopyOnRarePath ID = "copy-on-rare-path"
	// ScratchInOwner needs bytes that go to a method, such as Write, whose contract
	// forbids keeping them, and nowhere else, in a method with a pointer receiver.
	ScratchInOwner ID = "scratch-in-owner"
	// UsePool needs a local that is too large for the stack, and of which no pointer
	// or slice is kept or passed on.
	UsePool ID = "use-pool"
	// AllocateTogether needs &T{...} on every pass of a loop that counts from 0, and
	// before any call in its statement.
	AllocateTogether ID = "allocate-together"
	// CallerProvides needs a slice from make that is returned, and that neither the
	// function nor a caller in its package is seen to keep.
	CallerProvides ID = "caller-provides"
	// ReturnValue needs an unexported function that only returns &T{...}, and whose
	// callers only read the result's fields.
	ReturnValue ID = "return-value"
	// ConcreteResult needs an interface result that always holds one concrete type.
	ConcreteResult ID = "concrete-result"
	// KeepLength needs a field that is assigned a slice of an array beside it.
	KeepLength ID = "keep-length"
	// ReserveCapacity needs a local that starts empty, and an append of single
	// elements to it on every pass of a loop that counts from 0.
	ReserveCapacity ID = "reserve-capacity"
	// UseBuilder needs a local string that a loop only adds to.
	UseBuilder ID = "use-builder"

	// CompileOnce needs a constant, valid pattern, and a result that is not changed.
	CompileOnce ID = "compile-once"
	// UseStrconv needs a constant format with only plain verbs, for strings and integers.
	UseStrconv ID = "use-strconv"
	// ArrayForMap needs a map with bytes for keys that is only made and indexed.
	ArrayForMap ID = "array-for-map"
	// SliceQueue needs a buffered channel of data that is local or an unexported field, is
	// only made, sent on, received from and polled, and is in a package with no go statement.
	SliceQueue ID = "slice-queue"

	// ConstantDivisor needs a divisor that has one constant value wherever the package sets it.
	ConstantDivisor ID = "constant-divisor"
	// SkipDivision needs the remainder of a sum with a small constant, as in a ring, that
	// is evaluated whenever its statement runs, and before any call in it.
	SkipDivision ID = "skip-division"
)

// A Remedy says what to do about a finding. The zero Remedy is no advice.
type Remedy struct {
	ID     ID
	Text   string // what to do
	Code   string // to write, in the user's names; "..." stands for code that is there already
	Caveat string // how behaviour changes, if it does

	// Gain is a guess at the share of the finding's time that it would save.
	Gain float64
}

// String returns all of r as text.
func (r Remedy) String() string {
	text := r.Text
	if r.Code != "" {
		text += ":\n" + r.Code
	}
	if r.Caveat != "" {
		text += "\nbut: " + r.Caveat
	}
	return text
}

// MarshalText returns r.String().
func (r Remedy) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// code formats lines of code. Its verbs count arguments across all of them.
func code(lines []string, args ...any) string { return fmt.Sprintf(strings.Join(lines, "\n"), args...) }

// first returns the first remedy that one of choices gives.
func first[T any](place T, choices ...func(T) Remedy) Remedy {
	for _, choose := range choices {
		if r := choose(place); r.ID != "" {
			return r
		}
	}
	return Remedy{}
}
