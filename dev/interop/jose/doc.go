// Package jose exchanges whole JWE tokens between package aescbc and go-jose,
// for each of RFC 7518's three CBC suites. It has only tests.
package jose
