package pipeline

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"
)

func BenchmarkCachedFiles(b *testing.B) {
	for _, c := range []struct{ count, size int }{{4096, 1 << 10}, {256, 1 << 20}, {1, 64 << 20}} {
		b.Run(fmt.Sprintf("%dx%dKiB", c.count, c.size>>10), func(b *testing.B) {
			dir, data := b.TempDir(), make([]byte, c.size)
			names := make([]string, c.count)
			for i := range names {
				names[i] = writeFile(b, filepath.Join(dir, fmt.Sprint(i)), data)
			}
			done := func(j *Job) {
				if j.Err != nil {
					b.Error(j.Err)
				}
			}
			b.SetBytes(int64(c.count * c.size))
			for b.Loop() {
				p := newPipeline(runtime.GOMAXPROCS(0), nil)
				for _, name := range names {
					p.Submit(&Job{Name: name, Regular: true, Specs: md5Only, Done: done})
				}
				p.Close()
			}
		})
	}
}
