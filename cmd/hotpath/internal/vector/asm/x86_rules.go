package asm

import (
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/vector/lane"
)

// The targets on amd64. The smallest is for loops that cannot run 32 bytes at once.
var (
	AVX512   = x86Target("avx512", 64, 32, 6, avx512Rules)
	AVX2     = x86Target("avx2", 32, 16, 4, avx2Rules)
	AVX2Half = x86Target("avx2", 16, 16, 4, avx2Rules)
)

// A row is a rule for each width in bits. In it, # is the letter for that width.
type row struct {
	op   lane.Op
	bits []int
	text string
}

var (
	whole  = []int{0}
	all    = []int{8, 16, 32, 64}
	narrow = []int{8, 16, 32}
	wide   = []int{32, 64}
	no8    = []int{16, 32, 64}
)

// In these, %xd and %yd are the first 16 and 32 bytes of %d, %m is the address, %s the letter for its size, and
// @ is S or D for the size of float.
var x86Rules = []row{
	{lane.Input, all, "VPBROADCAST# %m, %d"},
	{lane.Count, all, ""},
	{lane.Parts, whole, "MOVE %m, %d"},
	{lane.Load, all, "MOVE %m, %d"},
	{lane.LoadWide, no8, "VPMOVZX%s# %m, %d"},
	{lane.Splat, all, "VPBROADCAST%s %m, %d"},
	{lane.Rows, all, "%t"},
	{lane.Store, all, "MOVE %a, %m"},
	{lane.StoreRows, all, "%t"},
	{lane.StoreLanes, all, ""},
	{lane.SetParts, whole, "MOVE %a, %m"},
	{lane.Result, all, ""},
	{lane.Down, whole, ""},

	{lane.Add, all, "VPADD# %B, %a, %d"},
	{lane.Sub, all, "VPSUB# %B, %a, %d"},
	{lane.Mul, []int{16, 32}, "VPMULL# %B, %a, %d"},
	{lane.MulHigh, []int{16}, "VPMULHUW %B, %a, %d"},
	{lane.MulEven, []int{64}, "VPMULUDQ %B, %a, %d"},
	{lane.MulPairs, []int{32}, "VPMADDWD %B, %a, %d"},
	{lane.Min, narrow, "VPMINS# %B, %a, %d"},
	{lane.Max, narrow, "VPMAXS# %B, %a, %d"},
	{lane.MinU, narrow, "VPMINU# %B, %a, %d"},
	{lane.MaxU, narrow, "VPMAXU# %B, %a, %d"},
	{lane.Shl, no8, "VPSLL# $%i, %a, %d"},
	{lane.Shr, no8, "VPSRL# $%i, %a, %d"},
	{lane.Sar, []int{16, 32}, "VPSRA# $%i, %a, %d"},
	{lane.ShlBy, wide, "VPSLLV# %B, %a, %d"},
	{lane.ShrBy, wide, "VPSRLV# %B, %a, %d"},
	{lane.SarBy, []int{32}, "VPSRAV# %B, %a, %d"},
	{lane.SumBytes, []int{8}, "VPSADBW %B, %a, %d"},
	{lane.Shuffle, whole, "VPSHUFB %B, %a, %d"},
	{lane.ShuffleWords, whole, "VPSHUFD $%i, %A, %d"},
	{lane.ZipLow, all, "VPUNPCKL#%z %B, %a, %d"},
	{lane.ZipHigh, all, "VPUNPCKH#%z %B, %a, %d"},

	{lane.FAdd, wide, "VADDP@ %B, %a, %d"},
	{lane.FSub, wide, "VSUBP@ %B, %a, %d"},
	{lane.FMul, wide, "VMULP@ %B, %a, %d"},
	{lane.FDiv, wide, "VDIVP@ %B, %a, %d"},
	{lane.FLess, wide, "VMINP@ %B, %a, %d"},
	{lane.FSqrt, wide, "VSQRTP@ %A, %d"},
	{lane.FMA, wide, "=VFMADD231P@ %C, %b, %d"},
	{lane.FFrom32, []int{32}, "VCVTDQ2PS %A, %d"},
	{lane.FTo32, []int{32}, "VCVTTPS2DQ %A, %d"},
}

var avx2Rules = []row{
	{lane.Table, whole, ""},
	{lane.StoreIf, wide, "VPMASKMOV# %a, %b, %m"},
	{lane.Stop, whole, "VPMOVMSKB %a, AX; TESTL AX, AX; JNE %l"},
	{lane.And, whole, "VPAND %B, %a, %d"},
	{lane.Or, whole, "VPOR %B, %a, %d"},
	{lane.Xor, whole, "VPXOR %B, %a, %d"},
	{lane.AndNot, whole, "VPANDN %A, %b, %d"},
	{lane.Select, whole, "VPBLENDVB %a, %B, %c, %d"},
	{lane.Eq, all, "VPCMPEQ# %B, %a, %d"},
	{lane.Gt, all, "VPCMPGT# %B, %a, %d"},
	{lane.FEq, wide, "VCMPP@ $0, %B, %a, %d"},
	{lane.FLt, wide, "VCMPP@ $1, %B, %a, %d"},
	{lane.FLe, wide, "VCMPP@ $2, %B, %a, %d"},
	{lane.FRound, wide, "VROUNDP@ $%i, %A, %d"},
	{lane.FResize, []int{64}, "VPSHUFD $8, %a, %d; VPERMQ $8, %yd, %yd; VCVTPS2PD %xd, %d"},
	{lane.FResize, []int{32}, "VCVTPD2PS%w %a, %xd; VPMOVZXDQ %xd, %d"},
}

var avx512Rules = []row{
	{lane.Table, whole, "VBROADCASTI32X4 %m, %d"},
	{lane.StoreIf, all, "VPMOV#2M %b, K1; VMOVDQU%n %a, K1, %m"},
	{lane.StoreNarrow, no8, "VPMOV#%s %a, %m"},
	{lane.StoreNarrowIf, no8, "VPMOV#2M %b, K1; VPMOV#%s %a, K1, %m"},
	{lane.Stop, whole, "VPMOVB2M %a, K1; KORTESTQ K1, K1; JNE %l"},
	{lane.And, whole, "VPANDQ %B, %a, %d"},
	{lane.Or, whole, "VPORQ %B, %a, %d"},
	{lane.Xor, whole, "VPXORQ %B, %a, %d"},
	{lane.AndNot, whole, "VPANDNQ %A, %b, %d"},
	{lane.Ternary, whole, "=VPTERNLOGQ $%i, %C, %b, %d"},
	{lane.Mul, []int{64}, "VPMULLQ %b, %a, %d"},
	{lane.Min, []int{64}, "VPMINSQ %B, %a, %d"},
	{lane.Max, []int{64}, "VPMAXSQ %B, %a, %d"},
	{lane.MinU, []int{64}, "VPMINUQ %B, %a, %d"},
	{lane.MaxU, []int{64}, "VPMAXUQ %B, %a, %d"},
	{lane.Sar, []int{64}, "VPSRAQ $%i, %a, %d"},
	{lane.Rol, wide, "VPROL# $%i, %A, %d"},
	{lane.ShlBy, []int{16}, "VPSLLV# %B, %a, %d"},
	{lane.ShrBy, []int{16}, "VPSRLV# %B, %a, %d"},
	{lane.SarBy, []int{16, 64}, "VPSRAV# %B, %a, %d"},
	{lane.Pop, wide, "VPOPCNT# %A, %d"},
	{lane.Eq, all, "VPCMPEQ# %B, %a, K1; VPMOVM2# K1, %d"},
	{lane.Gt, all, "VPCMPGT# %B, %a, K1; VPMOVM2# K1, %d"},
	{lane.GtU, all, "VPCMPU# $6, %B, %a, K1; VPMOVM2# K1, %d"},
	{lane.FEq, wide, "VCMPP@ $0, %B, %a, K1; VPMOVM2# K1, %d"},
	{lane.FLt, wide, "VCMPP@ $1, %B, %a, K1; VPMOVM2# K1, %d"},
	{lane.FLe, wide, "VCMPP@ $2, %B, %a, K1; VPMOVM2# K1, %d"},
	{lane.FRound, wide, "VRNDSCALEP@ $%i, %A, %d"},
	{lane.FResize, []int{64}, "VPMOVQD %a, %yd; VCVTPS2PD %yd, %d"},
	{lane.FResize, []int{32}, "VCVTPD2PS %a, %yd; VPMOVZXDQ %yd, %d"},
}

// letters has x86's for each size in bytes.
var letters = map[int]string{1: "B", 2: "W", 4: "D", 8: "Q", 16: "DQ"}

func x86Target(name string, bytes, registers, overlap int, own []row) *Target {
	t := &Target{name, "amd64", bytes, registers, overlap, map[ruleKey]rule{}, func(f *function) machine { return x86{f} }}
	for _, r := range append(own, x86Rules...) {
		for _, bits := range r.bits {
			t.rules[ruleKey{r.op, bits}] = rule(strings.NewReplacer(
				"#", letters[bits/8], "%z", letters[bits/4], "@", map[int]string{32: "S", 64: "D"}[bits], "%w", map[int]string{16: "X", 32: "Y"}[bytes],
			).Replace(r.text))
		}
	}
	return t
}
