// Agree calls the two forms of each function in pairs, which the test writes,
// with the same random arguments. It fails unless they return, panic with and
// store the same.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand"
	"reflect"
)

type pair struct {
	name          string
	before, after interface{}
}

func main() {
	for _, p := range pairs {
		returned := 0
		for seed := int64(0); seed < 2000; seed++ {
			want, ok := call(p.before, seed)
			if got, _ := call(p.after, seed); got != want {
				log.Fatalf("%s, seed %d:\nbefore: %s\nafter:  %s", p.name, seed, want, got)
			}
			if ok {
				returned++
			}
		}
		if returned < 100 {
			log.Fatalf("%s returned only %d times", p.name, returned)
		}
	}
}

// splitMix is a source that costs nothing to seed.
type splitMix uint64

func (s *splitMix) Seed(int64) {}

func (s *splitMix) Int63() int64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	return int64((z ^ z>>27) * 0x94d049bb133111eb >> 1)
}

// Slices of one type are cut from one array, so that they overlap in every way.
type inputs struct {
	*rand.Rand
	bytes [72]byte
	ints  [64]int
}

func call(function interface{}, seed int64) (outcome string, returned bool) {
	source := splitMix(seed)
	in := &inputs{Rand: rand.New(&source)}
	in.Read(in.bytes[:])
	f := reflect.ValueOf(function)
	var args []reflect.Value
	for i := 0; i < f.Type().NumIn(); i++ {
		args = append(args, reflect.New(f.Type().In(i)).Elem())
		in.fill(args[i])
	}
	defer func() {
		outcome += fmt.Sprintf("panic %v; memory %x %v; arguments", recover(), in.bytes, in.ints)
		for _, arg := range args {
			outcome += fmt.Sprint(" ", arg)
		}
	}()
	for _, result := range f.Call(args) {
		outcome += fmt.Sprint(result, "; ")
	}
	return outcome, true
}

func (in *inputs) fill(v reflect.Value) {
	switch v.Interface().(type) {
	case int:
		edges := []int{math.MinInt, math.MinInt + 1, math.MaxInt - 1, math.MaxInt, 63, 64, 65, 255, 256, 257}
		if v.SetInt(int64(in.Intn(1+in.Intn(40)) - in.Intn(3))); in.Intn(10) == 0 {
			v.SetInt(int64(edges[in.Intn(len(edges))]))
		}
	case byte:
		v.SetUint(uint64(in.Intn(256)))
	case string:
		pieces := []string{"a", "a", "b", "e", "x", "\"", "é", "語", "\xff"}
		var text []byte
		for n := in.Intn(1 + in.Intn(300)>>uint(in.Intn(4))); n > 0; n-- {
			text = append(text, pieces[in.Intn(len(pieces))]...)
		}
		v.SetString(string(text))
	case []byte:
		v.SetBytes(in.bytes[in.Intn(24):][:in.Intn(49)])
	case [][]int:
		for n := in.Intn(12); n > 0; n-- {
			v.Set(reflect.Append(v, reflect.ValueOf(in.ints[in.Intn(24):][:40-in.Intn(1+in.Intn(40))])))
		}
	default:
		in.fillParts(v)
	}
}

func (in *inputs) fillParts(v reflect.Value) {
	switch v.Kind() {
	case reflect.Ptr:
		if in.Intn(20) > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			in.fill(v.Elem())
		}
	case reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			in.fill(v.Field(i))
		}
	case reflect.Array:
		for i := 0; i < v.Len(); i++ {
			in.fill(v.Index(i))
		}
	default:
		log.Fatalf("cannot make a %v", v.Type())
	}
}
