// Package aescbc implements AES in CBC mode, for one stream or many at once.
//
// CBC by itself is not authenticated: whoever can change a ciphertext can
// change its plaintext, and can read it if told whether the padding was valid.
// Use an [AEAD] unless a format or protocol supplies its own authentication.
// Each message needs an IV that an attacker cannot predict.
//
// [Encrypter] and [Decrypter] are plain values that allocate nothing.
// [EncryptMany] encrypts many streams together, several times faster than one
// after another, and [SealMany] and [OpenMany] do so for authenticated messages.
// [NewCipher], [NewCBCEncrypter] and [NewCBCDecrypter] replace
// their namesakes in crypto/aes and crypto/cipher.
//
// The package uses the AES instructions of amd64 and arm64. Without them, under
// the purego build tag and in FIPS 140 mode, the standard library does the work.
// The package has not been audited and is not FIPS-validated.
package aescbc
