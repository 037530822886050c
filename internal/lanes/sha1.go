package lanes

import "github.com/hotpath/hotpath/internal/cpu"

// SHA1 is apart from the other families, because dev/gen does not write its
// kernels. SHA instructions make one stream hard to beat: on Zen 1, eight lanes do not.
var SHA1 = Family{[]tuning{
	{needs: &cpu.SHANI, core: cpu.Zen1, shape: single},
	{needs: &cpu.AVX512, with: &cpu.SHANI, shape: Shape{Width: 16, Least: 5}},
	{needs: &cpu.AVX512, shape: Shape{Width: 16, Least: 3}},
	{needs: &cpu.AVX2, with: &cpu.SHANI, shape: Shape{Width: 8, Least: 7}},
	{needs: &cpu.AVX2, shape: Shape{Width: 8, Least: 5}},
	{needs: &cpu.SHA2, with: &cpu.SHA1, shape: single},
	{needs: &cpu.NEON, shape: Shape{Width: 4, Least: 4}},
}}
