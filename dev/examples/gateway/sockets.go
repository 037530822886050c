package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// A socketRig serves the load client over TCP.
type socketRig struct {
	server  *server
	cancel  context.CancelFunc
	client  *exec.Cmd
	orders  io.WriteCloser
	answers *json.Decoder
}

func connectSockets(h *hub, l load) (_ rig, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), l.timeLimit())
	r, secret := &socketRig{cancel: cancel}, []byte(rand.Text())
	defer func() {
		if err != nil {
			cancel()
			_ = r.finish() // err, the cause, is the one to report
		}
	}()
	if r.server, err = startServer(ctx, h, secret); err != nil {
		return nil, err
	}
	if err := r.startClient(ctx); err != nil {
		return nil, err
	}
	if err := r.ask(clientOrders{r.server.ports, secret, h.format, l.connections, l.size}); err != nil {
		return nil, err
	}
	// The last handshakes may still be on their way.
	for n := 0; n < l.connections; n, _ = h.status() {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("after %d connections: %w", n, ctx.Err())
		}
		time.Sleep(time.Millisecond)
	}
	return r, nil
}

func (r *socketRig) startClient(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, clientArgument)
	cmd.Stderr = os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	r.client, r.orders, r.answers = cmd, stdin, json.NewDecoder(stdout)
	return nil
}

func (r *socketRig) ask(order any) error {
	err := json.NewEncoder(r.orders).Encode(order)
	if err == nil {
		err = r.answers.Decode(new(any))
	}
	if err != nil {
		return fmt.Errorf("the load client did not answer: %w", err)
	}
	return nil
}

func (r *socketRig) publish(count int) error { return r.ask(count) }

func (r *socketRig) finish() (err error) {
	if r.client != nil {
		r.orders.Close()
		err = r.client.Wait()
	}
	r.cancel()
	if r.server != nil {
		err = errors.Join(err, r.server.wait())
	}
	return err
}
