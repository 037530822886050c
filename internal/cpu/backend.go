package cpu

import (
	"slices"
	"strings"
)

// A feature names a switch.
type feature struct {
	name    string
	enabled *bool
	needs   string // the name of an earlier feature, or ""
}

// A Backend is one setting of the switches, for hashes or for AES.
type Backend struct {
	// Name joins with "+" the features that no other implies, as in "avx2+sha".
	// A tuning for another kind of core adds "@" and that kind.
	Name string
	off  []*bool
	core *Kind
}

// HashBackends returns every combination of the enabled hash features, from
// portable Go to the one in use.
func HashBackends() []Backend { return combinations("go", hashFeatures) }

// AESBackends returns every combination of the enabled AES features, from the
// standard library to the one in use.
func AESBackends() []Backend { return combinations("stdlib", aesFeatures) }

// HashTunings returns [HashBackends], and after them those with vector
// kernels, tuned for each other kind of core. Together they reach every kernel
// that can run here.
func HashTunings() []Backend {
	tunings := HashBackends()
	for _, b := range HashBackends() {
		vectors := AVX2 && !slices.Contains(b.off, &AVX2) || NEON && !slices.Contains(b.off, &NEON)
		for _, kind := range kinds {
			if vectors && kind != Core {
				tunings = append(tunings, Backend{b.Name + "@" + kind.String(), b.off, &kind})
			}
		}
	}
	return tunings
}

func combinations(nameOfNone string, all []feature) []Backend {
	features := slices.DeleteFunc(slices.Clone(all), func(f feature) bool { return !*f.enabled })
	var backends []Backend
sets:
	for set := range 1 << len(features) {
		var b Backend
		var on, names []string
		for i, f := range features {
			if set>>i&1 == 0 {
				b.off = append(b.off, f.enabled)
				continue
			}
			if f.needs != "" && !slices.Contains(on, f.needs) {
				continue sets
			}
			on = append(on, f.name)
			names = append(slices.DeleteFunc(names, func(name string) bool { return name == f.needs }), f.name)
		}
		if b.Name = strings.Join(names, "+"); set == 0 {
			b.Name = nameOfNone
		}
		backends = append(backends, b)
	}
	return backends
}

// Followers are called whenever [Backend.Select] has changed the switches.
// They are for kernels from hotpath expand, which have a switch of their own.
var Followers []func()

func tellFollowers() {
	for _, follow := range Followers {
		follow()
	}
}

// Select sets the switches for b until restore is called.
// No kernel may be running during either call.
func (b Backend) Select() (restore func()) {
	core, were := Core, make([]bool, len(b.off))
	for i, enabled := range b.off {
		were[i], *enabled = *enabled, false
	}
	if b.core != nil {
		Core = *b.core
	}
	tellFollowers()
	return func() {
		defer tellFollowers()
		Core = core
		for i, enabled := range b.off {
			*enabled = were[i]
		}
	}
}
