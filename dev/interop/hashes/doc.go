// Package hashes tests the hash packages from outside, against what
// they replace and against other people's implementations. It has only tests.
//
// Some need python3, libb2 or libsodium. They skip without them, unless
// HOTPATH_REQUIRE_TOOLS is 1.
package hashes
