package loops

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand"
	"reflect"
	"runtime/debug"
	"syscall"
	"testing"
	"unsafe"
)

var trials = flag.Int("trials", 60, "for each pair of functions and each kernel")

// A pair is a function and its expansion.
type pair struct {
	name        string
	plain, fast any
	level       *uint8
}

// An arena is memory between two pages that cannot be touched.
type arena []byte

const arenaBytes, arenas = 1 << 16, 8

var memory = func() (list []arena) {
	page := syscall.Getpagesize()
	for range arenas {
		all, err := syscall.Mmap(-1, 0, arenaBytes+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err != nil {
			panic(err)
		}
		list = append(list, all[page:page+arenaBytes])
		list[len(list)-1].protect(syscall.PROT_READ | syscall.PROT_WRITE)
	}
	return list
}()

func (a arena) protect(mode int) {
	if err := syscall.Mprotect(a, mode); err != nil {
		panic(err)
	}
}

// A maker makes the same arguments, at the same addresses, for the same seed.
type maker struct {
	*rand.Rand
	outer, inner int
	uneven       bool   // slices differ in length, and pointers may be nil
	overlap      int    // 1: slices of one type may be the same; 2: or lie a little apart
	atEnd        bool   // of their arenas
	data         uint64 // the bits that elements may have
	odd          bool   // floats may be special

	used    [arenas]int
	next    int
	made    []reflect.Value
	earlier map[reflect.Type][]reflect.Value
}

func newMaker(seed int) *maker {
	r := rand.New(rand.NewSource(int64(seed)))
	m := &maker{Rand: r, outer: r.Intn(1 << (2 + r.Intn(9))), inner: 64*r.Intn(4) + r.Intn(2)*r.Intn(64), earlier: map[reflect.Type][]reflect.Value{}}
	if r.Intn(3) == 0 {
		m.outer = 64 * (1 + r.Intn(8))
	}
	m.uneven, m.overlap, m.atEnd, m.odd = r.Intn(5) == 0, max(r.Intn(5)-2, 0), r.Intn(4) > 0, r.Intn(4) == 0
	m.data = []uint64{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 0x7f, 0x3, 0, 0x8081_8081_8081_8081, 0xffff}[r.Intn(8)]
	return m
}

func flat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return flat(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !flat(t.Field(i).Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Float64
}

// allocate returns n elements, in an arena if they have no pointers.
func (m *maker) allocate(element reflect.Type, n, depth int) reflect.Value {
	if list := m.earlier[element]; m.overlap > 0 && len(list) > 0 && m.Intn(1+20*depth) == 0 {
		other := list[m.Intn(len(list))]
		if by := m.Intn(1 << m.Intn(9)); m.overlap == 2 && by < other.Len() {
			m.earlier[element] = append(list, other.Slice(by, other.Len()))
			return other.Slice(by, other.Len())
		} else if other.Len() > 0 {
			return other
		}
	}
	v, size, a := reflect.MakeSlice(reflect.SliceOf(element), n, n), (n*int(element.Size())+7)&^7, m.next%arenas
	if m.next++; flat(element) && n > 0 && m.used[a]+size <= arenaBytes {
		at := m.used[a]
		if m.used[a] += size; m.atEnd {
			at = arenaBytes - at - n*int(element.Size())
		}
		v = reflect.SliceAt(element, unsafe.Pointer(&memory[a][at]), n)
	}
	for i := range n {
		m.fill(v.Index(i), depth+1)
	}
	m.earlier[element], m.made = append(m.earlier[element], v), append(m.made, v)
	if m.overlap == 2 && n > 8 && m.Intn(2) == 0 { // a later one may then start before it
		return v.Slice(m.Intn(8), n)
	}
	return v
}

func (m *maker) fill(v reflect.Value, depth int) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	bits := m.Uint64() & m.data
	if m.Intn(8) == 0 && m.data == 1<<64-1 && v.Kind() <= reflect.Uintptr {
		bits = 1<<m.Intn(v.Type().Align()*8+1) - uint64(m.Intn(3))
	}
	switch kind := v.Kind(); {
	case kind == reflect.Int && depth == 0:
		v.SetInt(int64([]int{m.outer, m.Intn(4), m.Intn(4), m.Intn(40), m.Intn(9) - 2, m.outer / 4}[m.Intn(6)]))
	case kind == reflect.Bool:
		v.SetBool(bits&1 != 0)
	case v.CanInt():
		v.SetInt(int64(bits))
	case v.CanUint():
		v.SetUint(bits)
	case v.CanFloat() && m.odd && m.Intn(32) == 0:
		v.SetFloat([]float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0, 1e-42, 1e-310, 3e9, -1e19, 2.5}[m.Intn(10)])
	case v.CanFloat():
		v.SetFloat(m.NormFloat64() * float64(m.data&0xff))
	case kind == reflect.Array:
		for i := range v.Len() {
			m.fill(v.Index(i), depth+1)
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			m.fill(v.Field(i), depth)
		}
	case kind == reflect.Pointer && m.uneven && m.Intn(30) == 0:
		v.SetZero()
	case kind == reflect.Pointer && depth == 0 && !flat(v.Type().Elem()):
		v.Set(reflect.New(v.Type().Elem()))
		m.fill(v.Elem(), 0)
	case kind == reflect.Pointer:
		v.Set(m.allocate(v.Type().Elem(), 1, depth).Index(0).Addr())
	case kind == reflect.Slice || kind == reflect.String:
		n, element := m.outer, reflect.TypeFor[byte]()
		if kind == reflect.Slice {
			element = v.Type().Elem()
		}
		if depth > 0 {
			n = m.inner
		} else if element.Size() > 16 || !flat(element) {
			n %= 70
		}
		if m.uneven && m.Intn(1+10*depth) == 0 {
			n = m.Intn(2*n + 1)
		}
		v.Set(m.allocate(element, n, depth).Convert(v.Type()))
	}
}

// describe writes all that can be reached from v. One NaN is as good as another.
func describe(out *bytes.Buffer, v reflect.Value) {
	word := func(n uint64) { out.Write((*[8]byte)(unsafe.Pointer(&n))[:]) }
	switch kind := v.Kind(); {
	case kind == reflect.Bool && v.Bool():
		word(1)
	case v.CanInt():
		word(uint64(v.Int()))
	case v.CanUint():
		word(v.Uint())
	case v.CanFloat() && v.Float() == v.Float():
		word(math.Float64bits(v.Float()))
	case kind == reflect.String:
		out.WriteString(v.String())
	case kind == reflect.Pointer && !v.IsNil():
		describe(out, v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			describe(out, v.Field(i))
		}
	case kind == reflect.Slice || kind == reflect.Array:
		word(uint64(v.Len()))
		for i := range v.Len() {
			describe(out, v.Index(i))
		}
	default:
		word(0)
	}
}

// outcome returns how a call ends, and what it leaves. With readOnly, it may not write to the arenas.
func outcome(f any, seed int, readOnly bool) (ending string, state []byte) {
	m, fn := newMaker(seed), reflect.ValueOf(f)
	var values []reflect.Value
	for i := range fn.Type().NumIn() {
		values = append(values, reflect.New(fn.Type().In(i)).Elem())
		m.fill(values[i], 0)
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if ending = fmt.Sprint(cause); reflect.ValueOf(cause).MethodByName("Addr").IsValid() {
				ending = "fault"
			}
		}
		var out bytes.Buffer
		for _, v := range values {
			describe(&out, v)
		}
		for _, list := range m.made {
			describe(&out, list)
		}
		state = out.Bytes()
	}()
	for _, a := range memory {
		if readOnly {
			a.protect(syscall.PROT_READ)
			defer a.protect(syscall.PROT_READ | syscall.PROT_WRITE)
		}
	}
	values = append(values, fn.Call(values)...)
	return "", nil
}

func TestPairs(t *testing.T) {
	for _, p := range pairs {
		t.Run(p.name, func(t *testing.T) {
			best := *p.level
			defer func() { *p.level = best }()
			for seed := range *trials {
				for _, readOnly := range []bool{false, true} {
					if readOnly && seed%4 > 0 {
						continue
					}
					wantEnding, want := outcome(p.plain, seed, readOnly)
					for *p.level = best; wantEnding != "fault"; *p.level-- {
						if ending, got := outcome(p.fast, seed, readOnly); ending != wantEnding || !bytes.Equal(got, want) {
							at := 0
							for at < min(len(got), len(want)) && got[at] == want[at] {
								at++
							}
							at &^= 7
							t.Fatalf("level %d, seed %d, read-only %t: ends with %q, want %q; word %d on is\n%x, want\n%x",
								*p.level, seed, readOnly, ending, wantEnding, at/8, got[at:min(at+40, len(got))], want[at:min(at+40, len(want))])
						} else if *p.level <= 1 {
							break
						}
					}
				}
			}
		})
	}
}
