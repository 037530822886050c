module github.com/hotpath/hotpath/dev

go 1.26.0

require (
	github.com/go-jose/go-jose/v4 v4.1.9
	github.com/minio/md5-simd v1.1.2
	github.com/minio/sha256-simd v1.0.1
	github.com/mmcloughlin/avo v0.6.0
	github.com/hotpath/hotpath v0.0.0
	github.com/valyala/bytebufferpool v1.0.0
	golang.org/x/crypto v0.60.0
	golang.org/x/sys v0.50.0
	golang.org/x/tools v0.53.0
	periph.io/x/conn/v3 v3.7.3
)

require (
	github.com/klauspost/cpuid/v2 v2.2.3 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
)

replace github.com/hotpath/hotpath => ../
