package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
)

// clientArgument makes the program the load client. The server starts it as a
// second process, so that each has the whole open-file limit.
const clientArgument = "load-client"

// clientOrders come from the server, on standard input. They hold no address:
// the client talks only to that server, on loopback.
type clientOrders struct {
	Ports             [listenerCount]int
	Secret            []byte
	Format            format
	Connections, Size int
}

// runClient connects, and says so. Then, for each number on stdin, it publishes
// that many messages, and answers when they have reached every connection.
func runClient(stdin io.Reader, stdout io.Writer) error {
	in, out := json.NewDecoder(stdin), json.NewEncoder(stdout)
	var c client
	if err := in.Decode(&c.clientOrders); err != nil {
		return err
	}
	c.delivered = make(chan error, c.Connections+1)
	for i := range c.Connections {
		if err := c.connect(c.Ports[i%listenerCount]); err != nil {
			return err
		}
	}
	for {
		if err := out.Encode("ready"); err != nil {
			return err
		}
		var count int
		if err := in.Decode(&count); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := c.publish(count); err != nil {
			return err
		}
	}
}

type client struct {
	clientOrders
	publisher net.Conn // the first connection
	outgoing  *channel
	waiting   atomic.Int64 // frames that have yet to arrive
	delivered chan error   // nil when waiting reaches 0; or one error from each connection
}

func (c *client) publish(count int) error {
	var frames []byte
	for range count {
		frames = c.outgoing.appendFrame(frames, c.outgoing.nextMessage(make([]byte, c.Size)))
	}
	c.waiting.Store(int64(count * c.Connections))
	if _, err := c.publisher.Write(frames); err != nil {
		return err
	}
	return <-c.delivered
}

func (c *client) connect(port int) error {
	conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: loopback, Port: port})
	if err != nil {
		return err
	}
	// Lingering would hold thousands of ports after the run.
	if err := conn.SetLinger(0); err != nil {
		return err
	}
	keys, err := handshake(conn, c.Secret, clientSide)
	if err != nil {
		return err
	}
	go func() { c.delivered <- c.receive(conn, keys.toClient) }()
	if c.publisher == nil {
		c.publisher = conn
		c.outgoing, err = newChannel(c.Format, keys.toServer)
	}
	return err
}

// receive opens and checks every frame of one connection.
func (c *client) receive(conn net.Conn, key []byte) error {
	incoming, err := newChannel(c.Format, key)
	if err != nil {
		return err
	}
	for r, want := bufio.NewReader(conn), make([]byte, c.Size); ; {
		if err := incoming.expect(r, incoming.nextMessage(want)); err != nil {
			return fmt.Errorf("after %d frames: %w", incoming.frames, err)
		}
		if c.waiting.Add(-1) == 0 {
			c.delivered <- nil
		}
	}
}
