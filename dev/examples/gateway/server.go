package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

var loopback = net.IPv4(127, 0, 0, 1)

// listenerCount spreads the connections over several ports. With one, Linux
// takes milliseconds to find each free source port once half are in use.
const listenerCount = 4

const handshakeLimit = time.Minute

// A server subscribes every connection to its hub, and hands that every frame it receives.
type server struct {
	hub      *hub
	secret   []byte
	ports    [listenerCount]int
	errs     [listenerCount]error // why accepting stopped, once handlers are done
	handlers sync.WaitGroup
}

// startServer listens on free ports of the loopback interface until ctx is done.
func startServer(ctx context.Context, h *hub, secret []byte) (*server, error) {
	s := &server{hub: h, secret: secret}
	s.handlers.Go(func() { h.run(ctx) })
	for i := range s.ports {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback})
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { listener.Close() })
		s.ports[i] = listener.Addr().(*net.TCPAddr).Port
		s.handlers.Go(func() { s.errs[i] = s.accept(ctx, listener) })
	}
	return s, nil
}

func (s *server) accept(ctx context.Context, listener *net.TCPListener) error {
	defer listener.Close()
	for {
		conn, err := listener.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		s.handlers.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			_ = s.serve(ctx, conn) // whatever the fault, it ends this connection alone
		})
	}
}

// wait returns when the context is done and all connections are closed.
func (s *server) wait() error {
	s.handlers.Wait()
	return errors.Join(s.errs[:]...)
}

func (s *server) serve(ctx context.Context, conn *net.TCPConn) error {
	timeout := time.AfterFunc(handshakeLimit, func() { conn.Close() })
	keys, err := handshake(conn, s.secret, serverSide)
	timeout.Stop()
	if err != nil {
		return err
	}
	link, err := newSocket(conn)
	if err != nil {
		return err
	}
	sub, err := s.hub.subscribe(link, keys.toClient)
	if err != nil {
		return err
	}
	defer sub.close()
	// Most connections only listen, and so never need a key or a buffer to receive with.
	first := make([]byte, 1)
	if _, err := io.ReadFull(conn, first); err != nil {
		return err
	}
	key, err := s.hub.newKey(keys.toServer)
	if err != nil {
		return err
	}
	return s.hub.receive(ctx, &publisher{key: key, outbox: &sub.outbox}, bufio.NewReader(io.MultiReader(bytes.NewReader(first), conn)))
}
