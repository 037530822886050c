package main

import (
	stdmd5 "crypto/md5"
	stdsha256 "crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"net"
	"net/http"
	"runtime"
	"time"

	md5simd "github.com/minio/md5-simd"

	"github.com/hotpath/hotpath/md5"
	"github.com/hotpath/hotpath/sha256"
)

// upload returns a handler that answers with its request's MD5 as the ETag,
// and with its SHA-256 too unless newSHA256 is nil. The constructors are all
// that differs between the servers compared. A real store would add its file
// to the writers.
func upload(newMD5, newSHA256 func() hash.Hash) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		etag := newMD5()
		defer closeMinio(etag)
		var checksum hash.Hash
		var dst io.Writer = etag
		if newSHA256 != nil {
			checksum = newSHA256()
			dst = io.MultiWriter(etag, checksum)
		}
		if _, err := io.Copy(dst, r.Body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, etag.Sum(nil)))
		if checksum != nil {
			w.Header().Set(sha256Header, fmt.Sprintf("%x", checksum.Sum(nil)))
		}
	}
}

const sha256Header = "Content-Sha256"

// The contenders, which are also the first element of an upload's path.
const (
	ours     = "NewShared"
	standard = "standard"
	minio    = "md5-simd"
	noHash   = "no-hash"
)

func md5Constructors() map[string]func() hash.Hash {
	minioServer := md5simd.NewServer()
	return map[string]func() hash.Hash{
		ours:     md5.NewShared,
		standard: stdmd5.New,
		minio:    func() hash.Hash { return minioServer.NewHash() },
		noHash:   func() hash.Hash { return discard{} },
	}
}

func closeMinio(h hash.Hash) {
	if h, ok := h.(md5simd.Hasher); ok {
		h.Close()
	}
}

// discard shows what the server costs without a hash.
type discard struct{ hash.Hash }

func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) Sum(b []byte) []byte         { return b }

// A usage is what a process has spent so far.
type usage struct {
	CPU         time.Duration
	Allocations uint64
}

func ownUsage() usage {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return usage{cpuTime(), m.Mallocs}
}

func routes() http.Handler {
	mux := http.NewServeMux()
	for name, newMD5 := range md5Constructors() {
		mux.Handle("PUT /"+name+"/md5", upload(newMD5, nil))
	}
	mux.Handle("PUT /"+ours+"/both", upload(md5.NewShared, sha256.NewShared))
	mux.Handle("PUT /"+standard+"/both", upload(stdmd5.New, stdsha256.New))
	mux.HandleFunc("GET /usage", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(ownUsage()) // the client reports a broken answer
	})
	return mux
}

// serve prints its URL, and serves until stdin ends.
func serve(stdin io.Reader, stdout io.Writer) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, "http://%s\n", listener.Addr())
	ended := make(chan error, 2)
	go func() { ended <- http.Serve(listener, routes()) }()
	go func() {
		_, err := io.Copy(io.Discard, stdin)
		ended <- err
	}()
	return <-ended
}
