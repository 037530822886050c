package main

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"time"
)

// An object is data to upload, and the answers that the standard library gives for it.
type object struct {
	data           []byte
	etag, checksum string
}

func newObject(size int) object {
	data := make([]byte, size)
	rand.Read(data)
	return object{data, fmt.Sprintf(`"%x"`, md5.Sum(data)), fmt.Sprintf("%x", sha256.Sum256(data))}
}

// A client talks to a server in another process.
type client struct {
	url  string
	http http.Client
	stop func() error
}

func startServer() (*client, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, "-serve")
	cmd.Stderr = os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	c := &client{
		http: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * crowd}},
		stop: func() error { return errors.Join(stdin.Close(), cmd.Wait()) },
	}
	if _, err := fmt.Fscanln(stdout, &c.url); err != nil {
		return nil, errors.Join(fmt.Errorf("the server gave no address: %w", err), c.stop())
	}
	return c, nil
}

func (c *client) serverUsage() (u usage, err error) {
	response, err := c.http.Get(c.url + "/usage")
	if err != nil {
		return u, err
	}
	defer response.Body.Close()
	return u, json.NewDecoder(response.Body).Decode(&u)
}

// An uploader says where uploads go, and how fast.
type uploader struct {
	*client
	contender  string
	withSHA256 bool
	rate       float64 // bytes a second; 0 means no limit
	stallAfter int     // bytes; 0 means never
}

// put uploads o and checks the answer.
func (u uploader) put(ctx context.Context, o object) error {
	path := "/" + u.contender + "/md5"
	if u.withSHA256 {
		path = "/" + u.contender + "/both"
	}
	var body io.Reader = bytes.NewReader(o.data)
	if u.rate > 0 {
		body = &pacedReader{ctx: ctx, r: body, rate: u.rate, stallAfter: u.stallAfter, start: time.Now()}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, u.url+path, body)
	if err != nil {
		return err
	}
	request.ContentLength = int64(len(o.data))
	response, err := u.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch etag, checksum := response.Header.Get("ETag"), response.Header.Get(sha256Header); {
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s: %s", path, response.Status)
	case etag != o.etag && u.contender != noHash:
		return fmt.Errorf("%s: ETag is %s, want %s", path, etag, o.etag)
	case checksum != o.checksum && u.withSHA256:
		return fmt.Errorf("%s: SHA-256 is %s, want %s", path, checksum, o.checksum)
	}
	return nil
}

type pacedReader struct {
	ctx              context.Context
	r                io.Reader
	rate             float64
	start            time.Time
	sent, stallAfter int
}

func (p *pacedReader) Read(b []byte) (int, error) {
	if p.stallAfter > 0 && p.sent >= p.stallAfter {
		<-p.ctx.Done()
		return 0, p.ctx.Err()
	}
	time.Sleep(time.Duration(float64(p.sent)/p.rate*float64(time.Second)) - time.Since(p.start))
	n, err := p.r.Read(b)
	p.sent += n
	return n, err
}
