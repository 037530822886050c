package expand

import "math/rand/v2"

// A LaneCase is a loop of docs/vector.md, with a call of each of its forms.
type LaneCase struct {
	Name          string
	Turns         int
	Scalar, Lanes func()
}

// Data is what the loops work on. Each loop's fits the first-level cache.
type Data struct {
	Words, Mixed [1024]uint64
	Text, Upper  [8192]byte
	RGBA         [4 * 4096]byte
	Grey         [4096]byte
	Numbers      [2048]int64
	X, Y         [2048]float32
	Count        int

	in, out [64][16]uint32
	states  [64][25]uint64
}

// NewData returns data that is the same in every run.
func NewData() *Data {
	d, r := new(Data), rand.NewChaCha8([32]byte{})
	_, _ = r.Read(d.RGBA[:]) // it cannot fail
	for i := range d.Text {
		d.Text[i] = byte(' ' + r.Uint64()%95)
	}
	for i := range d.Numbers {
		d.Numbers[i], d.Words[i/2], d.X[i] = int64(r.Uint64()), r.Uint64(), float32(i)
	}
	return d
}

// LaneCases returns the loops, each over its first turns, or over all of d if that has fewer.
// The scalar form of a loop over states calls the expanded function.
func (d *Data) LaneCases(turns int) []LaneCase {
	words, text, grey := d.Words[:min(turns, len(d.Words))], d.Text[:min(turns, len(d.Text))], d.Grey[:min(turns, len(d.Grey))]
	numbers, x := d.Numbers[:min(turns, len(d.Numbers))], d.X[:min(turns, len(d.X))]
	in, states := d.in[:min(turns, len(d.in))], d.states[:min(turns, len(d.states))]
	return []LaneCase{
		{"ChaCha20 block", len(in), func() {
			for i := range in {
				chachaFast(&d.out[i], &in[i])
			}
		}, func() { chachaAllFast(d.out[:], in) }},
		{"Keccak-f[1600]", len(states), func() {
			for i := range states {
				keccakFast(&states[i])
			}
		}, func() { keccakAllFast(states) }},
		{"Two 64-bit products and three shifts", len(words), func() { mixPlain(d.Mixed[:], words) }, func() { mixFast(d.Mixed[:], words) }},
		{"ASCII to upper case", len(text), func() { upperPlain(d.Upper[:], text) }, func() { upperFast(d.Upper[:], text) }},
		{"RGBA to grey", len(grey), func() { greyPlain(grey, d.RGBA[:]) }, func() { greyFast(grey, d.RGBA[:]) }},
		{"Counting int64s above a limit", len(numbers), func() { d.Count = countAbovePlain(numbers, 7) }, func() { d.Count = countAboveFast(numbers, 7) }},
		{"`y[i] += a * x[i]`, float32", len(x), func() { axpyPlain(0.5, x, d.Y[:]) }, func() { axpyFast(0.5, x, d.Y[:]) }},
	}
}
