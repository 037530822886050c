//go:build purego || !(loong64 || ppc64 || ppc64le || riscv64 || s390x)

package cpu

// StandardSHA2 reports that the standard library has assembly for SHA-2 on this
// architecture, and this module has none.
const StandardSHA2 = false
