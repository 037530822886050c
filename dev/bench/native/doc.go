// Package native runs the C and Rust implementations that we measure ourselves
// against. It needs cgo, the build tag "native" and what ../native.sh installs;
// without the tag it has no peers.
//
// Each peer prepares what a careful user would keep between messages, such as
// contexts and key schedules, and repeats its work on the C side of one call.
// Where a library has several ways to do the work, each is a peer.
package native

// An Algorithm names what a peer computes. The C files spell the same names.
type Algorithm string

// The hashes have no key and their largest size. The cipher is AES-128.
const (
	MD5        Algorithm = "md5"
	HMACMD5    Algorithm = "hmac-md5" // with an empty key
	SHA1       Algorithm = "sha1"
	SHA256     Algorithm = "sha256"
	SHA512     Algorithm = "sha512"
	BLAKE2b    Algorithm = "blake2b"
	BLAKE2s    Algorithm = "blake2s"
	BLAKE2bp   Algorithm = "blake2bp"
	BLAKE2sp   Algorithm = "blake2sp"
	CBCEncrypt Algorithm = "cbc-encrypt"
	CBCDecrypt Algorithm = "cbc-decrypt"
	// CBCSetUp prepares a stream's key and IV for both directions. As proof
	// it then encrypts Src, which is empty when timed.
	CBCSetUp Algorithm = "cbc-set-up"
	// CBCSetUpTwoKeys is CBCSetUp, but decrypts with a second key, which follows the first.
	CBCSetUpTwoKeys Algorithm = "cbc-set-up-two-keys"
	// Seal and Open are A128CBC-HS256. A stream is a frame: [HeaderSize] bytes
	// of additional data, the IV, and then the Src. Seal works in place.
	Seal Algorithm = "seal"
	Open Algorithm = "open"
)

// HeaderSize is the length of a frame's additional data.
const HeaderSize = 8

// A Stream is one message and the place for its digest or ciphertext.
type Stream struct {
	Dst, Src []byte // Src may be Dst, for the cipher
	Key, IV  []byte // for the cipher
}

// A Peer is one library's way to process a list of streams.
type Peer struct {
	Library string // with its version
	Method  string // which of the library's ways this is, if it has several
	// Run processes every stream n times. Only the result of the first time is
	// defined: a cipher may or may not carry its chaining value over.
	Run func(n int)
}

// The probes are peers that ignore their streams and execute [ProbeUnits] units
// of one instruction, on amd64 only. A chain's unit is the latency of an addition
// or an AES round. A rate's is the time to apply one to 64 bytes at full throughput.
const (
	ScalarChain Algorithm = "scalar chain"
	VectorChain Algorithm = "vector chain"
	VectorRate  Algorithm = "vector rate"
	AESChain    Algorithm = "AES chain"
	AESRate     Algorithm = "AES rate"
)

// ProbeUnits is the work in one run of a probe.
const ProbeUnits = 1200
