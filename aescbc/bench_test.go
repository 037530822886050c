package aescbc

import (
	"fmt"
	"testing"

	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

func benchmarkBackends(b *testing.B, name string, f func(*testing.B)) {
	b.Run(name, func(b *testing.B) { kerneltest.Each(b, cpu.AESBackends(), f) })
}

func benchmarkStream(b *testing.B, dir direction) {
	for _, size := range []int{16, 128, 16 << 10} {
		benchmarkBackends(b, fmt.Sprint(size), func(b *testing.B) {
			m, dst, src := newMode(zeroIV, zeroIV, dir), make([]byte, size), make([]byte, size)
			b.SetBytes(int64(size))
			for b.Loop() {
				m.CryptBlocks(dst, src)
			}
		})
	}
}

func BenchmarkEncrypt(b *testing.B) { benchmarkStream(b, encrypting) }
func BenchmarkDecrypt(b *testing.B) { benchmarkStream(b, decrypting) }

func BenchmarkEncryptMany(b *testing.B) {
	for _, shape := range []struct{ count, least, most int }{
		{2, 128, 128}, {64, 16, 16}, {64, 128, 128}, {64, 1024, 1024}, {64, 4096, 4096}, {256, 16, 1504}, {100_000, 128, 128},
	} {
		name := fmt.Sprintf("%dx%d", shape.count, shape.most)
		if shape.least < shape.most {
			name += "mixed"
		}
		benchmarkBackends(b, name, func(b *testing.B) {
			r := kerneltest.NewRand(1)
			jobs, text, total := make([]Job, shape.count), r.Bytes(shape.count*shape.most), 0
			for i := range jobs {
				n := shape.least + r.IntN((shape.most-shape.least)/BlockSize+1)*BlockSize
				jobs[i] = Job{newEncrypter(r.Bytes(16), zeroIV), text[total:][:n], text[total:][:n]}
				total += n
			}
			r.Shuffle(len(jobs), func(i, j int) { jobs[i], jobs[j] = jobs[j], jobs[i] })
			b.SetBytes(int64(total))
			for b.Loop() {
				EncryptMany(jobs)
			}
		})
	}
}

func BenchmarkInit(b *testing.B) {
	for _, size := range keySizes {
		b.Run(fmt.Sprint(8*size), func(b *testing.B) {
			var e Encrypter
			var d Decrypter
			key := make([]byte, size)
			for b.Loop() {
				if e.Init(key, zeroIV) != nil || d.Init(key, zeroIV) != nil {
					b.Fatal("Init failed")
				}
			}
		})
	}
}

func BenchmarkAEAD(b *testing.B) {
	a := must(NewAEAD(make([]byte, 32)))
	for _, size := range []int{128, 16 << 10} {
		plain := make([]byte, size)
		sealed := a.Seal(nil, zeroIV, plain, nil)
		b.Run(fmt.Sprint("Seal/", size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				a.Seal(sealed[:0], zeroIV, plain, nil)
			}
		})
		b.Run(fmt.Sprint("Open/", size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				must(a.Open(plain[:0], zeroIV, sealed, nil))
			}
		})
	}
}

func BenchmarkMessages(b *testing.B) {
	for _, shape := range [][2]int{{128, 120}, {128, 1024}, {100_000, 120}} {
		r, count, size := kerneltest.NewRand(1), shape[0], shape[1]
		samples := make([]sample, count)
		for i := range samples {
			samples[i] = newSamples(r, 1, always(16), func() (int, int) { return size, 8 })[0]
		}
		for _, dir := range []direction{encrypting, decrypting} {
			b.Run(fmt.Sprintf("%v/%dx%d", dir, count, size), func(b *testing.B) {
				msgs := make([]Message, len(samples))
				for i, s := range samples {
					msgs[i] = Message{s.key, make([]byte, len(s.sealed)), s.nonce, s.sealed, s.ad, nil}
					if dir == encrypting {
						msgs[i].Src = msgs[i].Dst[:size]
					}
				}
				r.Shuffle(count, func(i, j int) { msgs[i], msgs[j] = msgs[j], msgs[i] })
				b.SetBytes(int64(count * size))
				for b.Loop() {
					for i := range msgs {
						msgs[i].Dst = msgs[i].Dst[:0]
					}
					if dir == encrypting {
						SealMany(msgs)
					} else {
						OpenMany(msgs)
					}
				}
			})
		}
	}
}
