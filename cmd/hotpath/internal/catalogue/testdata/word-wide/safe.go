package p // import "example.com/p"

const blockSize = 16

// Chain has a chaining value.
type Chain struct {
	Value []byte
	Block [24]byte
}

func Block(c *Chain, src []byte) {
	// Mix in a block.
	for i := 0; i < blockSize; i++ {
		c.Value[i] ^= src[i] // in place
	}
}

func Literal(dst, a, b []byte) {
	for i := 0; i < 16; i++ {
		dst[i] = a[i] ^ b[i]
	}
}

func Uneven(dst, src []byte) {
	for i := 0; i < 20; i++ {
		dst[i] ^= src[i]
	}
}

func Three(dst, a, b []byte, n int) {
	for i := 0; i < n; i++ {
		dst[i] = a[i] ^ b[i]
	}
}

func Values(dst, src []byte, at int) {
	for i, b := range src {
		dst[at+i] ^= b
	}
}

func Array(c *Chain, src []byte) {
	for i := range c.Block {
		c.Block[i] = src[i] ^ c.Block[i]
	}
}

// Repeat copies as LZ77 does.
func Repeat(b []byte, at, back, n int) {
	for i := at; i <= n; i++ {
		b[i] = b[i-back]
	}
}

func Copy(dst, src []byte) {
	for i := range src {
		dst[i] = src[i]
	}
}

func Text(dst []byte, s string) {
	for i := 1; i < len(s); i++ {
		dst[i-1] = s[i]
	}
}

func Pointed(dst, src []byte) {
	p := &src
	for i, b := range *p {
		dst[i] = b
	}
}
