package sumfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// shortestUsual is the size of an MD5 digest. A shorter one could match by
// chance, or be guessed, so it never has more than one candidate.
const shortestUsual = 16

// commonest returns the algorithm that most often has a digest size, or zero if the size is unusual.
func commonest(size int) algo.Algorithm {
	for _, a := range algo.All() {
		if a.Full().Size == size {
			return a
		}
	}
	return 0
}

func isUsualSize(size int) bool { return commonest(size) != 0 }

// Candidates are the algorithms that a digest may be. Like lines share them, so
// that what matched one is tried first on the next. They are safe for concurrent use.
type Candidates struct {
	// Specs begins with the first guess. It is read-only.
	Specs []algo.Spec
	// Blind says that only the digest's length speaks for the first guess.
	Blind bool

	doubt   string
	latest  atomic.Int32  // index of the last to match
	matched atomic.Uint32 // a bit for each that ever did
}

// Likeliest returns a read-only slice of the one Spec to try first.
func (c *Candidates) Likeliest() []algo.Spec {
	i := c.latest.Load()
	return c.Specs[i : i+1 : i+1]
}

// Accept reports whether spec, which gave the right digest, is a candidate, and remembers that.
func (c *Candidates) Accept(spec algo.Spec) bool {
	i := slices.Index(c.Specs, spec)
	if i >= 0 && (int(c.latest.Load()) != i || c.matched.Load() == 0) { // the usual case writes to no shared line
		c.latest.Store(int32(i))
		c.matched.Or(1 << i)
	}
	return i >= 0
}

// Proven returns the Specs that have been accepted.
func (c *Candidates) Proven() (specs []algo.Spec) {
	for i, spec := range c.Specs {
		if c.matched.Load()>>i&1 != 0 {
			specs = append(specs, spec)
		}
	}
	return specs
}

// Doubt says why intact files may have failed, if no candidate ever matched
// and there is reason to suspect them all. Otherwise it returns "".
func (c *Candidates) Doubt() string {
	if c.matched.Load() != 0 {
		return ""
	}
	return c.doubt
}

// Rules hold what the user has said of the algorithms, and belong to one goroutine.
type Rules struct {
	Chosen []algo.Algorithm // for untagged lines
	Size   int              // of every digest, if not zero
	Keying algo.Keying

	known map[question]answer
}

type question struct {
	hint hint
	spec algo.Spec // with only a size, for an untagged line
}

type answer struct {
	candidates *Candidates
	err        error
}

func (r *Rules) ask(q question, find func() (*Candidates, error)) (*Candidates, error) {
	a, ok := r.known[q]
	if !ok {
		if r.known == nil {
			r.known = make(map[question]answer)
		}
		a.candidates, a.err = find()
		r.known[q] = a
	}
	return a.candidates, a.err
}

// Exactly returns the one candidate for a digest whose algorithm is known.
func (r *Rules) Exactly(spec algo.Spec) (*Candidates, error) {
	return r.ask(question{spec: spec}, func() (*Candidates, error) { return r.admit([]algo.Algorithm{spec.Algorithm}, spec.Size) })
}

// identify returns the candidates for an untagged digest of size bytes.
func (r *Rules) identify(h hint, size int) (*Candidates, error) {
	if size > algo.MaxSize {
		return nil, fmt.Errorf("no digest has %d digits", 2*size)
	}
	return r.ask(question{h, algo.Spec{Size: size}}, func() (*Candidates, error) {
		if len(r.Chosen) > 0 {
			return r.amongChosen(size)
		}
		return r.guess(h, size)
	})
}

func allowing(algorithms []algo.Algorithm, size int) []algo.Algorithm {
	return slices.DeleteFunc(slices.Clone(algorithms), func(a algo.Algorithm) bool { return !a.Allows(size) })
}

func (r *Rules) amongChosen(size int) (*Candidates, error) {
	fitting, common := allowing(r.Chosen, size), commonest(size)
	switch {
	case len(fitting) == 0 && common != 0:
		return nil, uncheckable("a digest of %d digits is not %s, but may be %v", 2*size, either(r.Chosen), common)
	case len(fitting) == 0:
		return nil, fmt.Errorf("%s has no digest of %d digits", either(r.Chosen), 2*size)
	}
	c, err := r.admit(fitting, size)
	if err == nil && common != 0 && !slices.Contains(fitting, common) && r.Keying.IsZero() {
		c.doubt = fmt.Sprintf("no untagged line matched as %s; digests of %d digits may also be %v: leave out -a to try all", either(c.Specs), 2*size, common)
	}
	return c, err
}

func (r *Rules) guess(h hint, size int) (*Candidates, error) {
	first := h.algorithm
	if r.Size != 0 || !r.Keying.IsZero() {
		first = cmp.Or(first, algo.BLAKE2b) // which these options would have written
	}
	switch {
	case h.blake3 && size == 32:
		return nil, errBLAKE3
	case first.Allows(size) || isUsualSize(size):
	case first != 0:
		return nil, fmt.Errorf("%v has no digest of %d digits; if it is BLAKE2, say which with -a", first, 2*size)
	case size < shortestUsual:
		return nil, fmt.Errorf("no usual digest has %d digits; if it is BLAKE2, say which with -a", 2*size)
	}
	fitting := allowing(algo.All(), size)
	if i := slices.Index(fitting, first); i > 0 {
		fitting = slices.Insert(slices.Delete(fitting, i, i+1), 0, first)
	}
	c, err := r.admit(fitting, size)
	if err == nil && c.Specs[0].Algorithm != h.algorithm {
		c.Blind = true
		c.doubt = fmt.Sprintf("no untagged line matched as %s: the files differ, or the list was made in another way", either(c.Specs))
	}
	return c, err
}

// admit keeps a list from choosing a weaker check than the user asked for:
// whoever can edit it could otherwise pass a keyed check without the key.
func (r *Rules) admit(algorithms []algo.Algorithm, size int) (*Candidates, error) {
	switch {
	case r.Size != 0 && size != r.Size:
		return nil, uncheckable("the digest has %d bits, but -l asks for %d", 8*size, 8*r.Size)
	case r.Size == 0 && r.Keying.Key != nil && size < shortestUsual:
		return nil, uncheckable("a keyed digest of %d bits can be guessed; to accept it, give -l %[1]d", 8*size)
	}
	c := new(Candidates)
	var refusal error
	for _, a := range algorithms {
		spec := algo.Spec{Algorithm: a, Size: size}
		if _, err := spec.New(r.Keying); err != nil {
			refusal = cmp.Or(refusal, err)
		} else if len(c.Specs) == 0 || size >= shortestUsual {
			c.Specs = append(c.Specs, spec)
		}
	}
	if len(c.Specs) == 0 {
		return nil, uncheckable("%v", refusal)
	}
	return c, nil
}

// either words a list of alternatives.
func either[T fmt.Stringer](items []T) string {
	var text strings.Builder
	for i, item := range items {
		switch i {
		case 0:
		case len(items) - 1:
			text.WriteString(" or ")
		default:
			text.WriteString(", ")
		}
		text.WriteString(item.String())
	}
	return text.String()
}
