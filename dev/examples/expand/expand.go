// Package expand has four functions in three forms each: plain, as hotpath
// expand writes it, and unrolled by hand. They are the examples of docs/expand.md.
package expand

//go:generate go run ../../../cmd/hotpath expand

// A Case is one function, with a call of each of its forms.
type Case struct {
	Name                    string
	Plain, Expanded, ByHand func()
}

// Cases returns the examples, each with data of its own.
func Cases() []Case {
	var (
		out, in [16]uint32
		lanes   [25]uint64
		state   [8]uint32
		block   [64]byte
		c, a, b matrix
	)
	return []Case{
		{"ChaCha20 block", func() { chachaPlain(&out, &in) }, func() { chachaFast(&out, &in) }, func() { chachaByHand(&out, &in) }},
		{"Keccak-f[1600]", func() { keccakPlain(&lanes) }, func() { keccakFast(&lanes) }, func() { keccakByHand(&lanes) }},
		{"SHA-256 block", func() { sha256Plain(&state, &block) }, func() { sha256Fast(&state, &block) }, func() { sha256ByHand(&state, &block) }},
		{"4x4 matrix product", func() { productPlain(&c, &a, &b) }, func() { productFast(&c, &a, &b) }, func() { productByHand(&c, &a, &b) }},
	}
}
