package main

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/csv"
	"io"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/md5"
)

func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{"-serve"}) {
		main()
		return
	}
	m.Run()
}

// A load fails unless every answer is the standard library's.
func TestEveryLoad(t *testing.T) {
	var out strings.Builder
	if err := run([]string{"-csv", "-turns", "1"}, &out, 32<<10); err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil || len(records) < 18 || !slices.Equal(records[0][1:3], []string{ours, "17825792"}) {
		t.Errorf("got %v and\n%s", err, out.String())
	}
}

func TestClientNoticesWrongAnswers(t *testing.T) {
	for want, server := range map[string]*httptest.Server{
		"ETag is":    httptest.NewServer(upload(sha1.New, sha256.New)),
		"SHA-256 is": httptest.NewServer(upload(md5.NewShared, sha256.New224)),
	} {
		u := uploader{client: &client{url: server.URL}, contender: ours, withSHA256: true}
		if err := u.put(context.Background(), newObject(100)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		server.Close()
	}
}

func TestCommandLine(t *testing.T) {
	var out strings.Builder
	if err := run([]string{"-only", "alone"}, &out, 1024); err != nil || strings.Count(out.String(), " ms |") != 2 {
		t.Errorf("got %v and\n%s", err, out.String())
	}
	for args, want := range map[string]string{"-turns 0": "positive", "-only (": "-only", "-only zebra": "no load", "extra": "unexpected"} {
		if err := run(strings.Fields(args), io.Discard, 1024); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
