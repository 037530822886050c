package main

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == clientArgument {
		main()
		return
	}
	m.Run()
}

var testKey = bytes.Repeat([]byte("key!"), keySize/4)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// A comparison fails unless every frame that a hub seals opens with the standard library.
func TestEveryMessageIsDelivered(t *testing.T) {
	for _, connect := range []func(*hub, load) (rig, error){connectSockets, connectInMemory} {
		l := load{connections: batchSize + 3, size: 48, burst: 5, broadcasts: 2, time: time.Minute}
		for _, result := range must(compare(connect, l)) {
			for i, turns := range result.turns {
				if got, want := turns[0].frames, l.connections*result.burst; got != want {
					t.Errorf("%s: %d frames in a turn, want %d", engines[i].name, got, want)
				}
			}
		}
	}
}

func TestCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"-sockets 2 -memory 0 -size 16384 -broadcasts 2":  "| 2 sockets, 4 at a time | aescbc |",
		"-sockets 0 -memory 3 -size 0 -broadcasts 2 -csv": `"3 in memory, 1 at a time",Go's GCM,0,`,
	} {
		var out strings.Builder
		if err := run(strings.Fields(args), &out); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: got %v and\n%s", args, err, out.String())
		}
	}
	for args, want := range map[string]string{
		"-size 16385": "-size", "-burst 33": "-burst", "-memory -1": "negative", "-sockets 2000000000": "open-file limit", "extra": "unexpected",
	} {
		if err := run(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

// A testClient is both ends of one connection to a hub.
type testClient struct {
	*subscriber
	from    *publisher
	in, out *channel
}

func join(h *hub, l link) testClient {
	sub := must(h.subscribe(l, testKey))
	return testClient{sub, &publisher{key: must(h.newKey(testKey)), outbox: &sub.outbox},
		must(newChannel(h.format, testKey)), must(newChannel(h.format, testKey))}
}

func (c testClient) says(message string) arrival {
	return arrival{c.from, c.out.appendFrame(nil, []byte(message))}
}

func TestRelayDoesNotAllocate(t *testing.T) {
	h := newHub(engines[0])
	var c testClient
	for range batchSize + 1 {
		c = join(h, new(mailbox))
	}
	var waiting []arrival
	for range 100 {
		waiting = append(waiting, c.says("a message"))
	}
	kerneltest.NoAllocs(t, "relay", func() {
		h.relay(waiting[:3])
		waiting = waiting[3:]
	})
}

func TestForgeryEndsOnlyItsOwnConnection(t *testing.T) {
	for _, e := range engines {
		h, box := newHub(e), new(mailbox)
		honest, forger := join(h, box), join(h, new(mailbox))
		burst := []arrival{forger.says("a"), honest.says("bb"), forger.says("forged"), forger.says("too late"), honest.says(""), honest.says("c")}
		burst[2].frame[20] ^= 1
		h.relay(burst)
		write := bytes.NewReader(box.frames)
		for _, want := range []string{"a", "bb", "", "c"} {
			if err := honest.in.expect(write, []byte(want)); err != nil {
				t.Errorf("%s: message %q: %v", e.name, want, err)
			}
		}
		if n, _ := h.status(); n != 1 || write.Len() > 0 || honest.closed.Load() {
			t.Errorf("%s: %d subscribers and %d bytes are left, want the honest one and none", e.name, n, write.Len())
		}
	}
}

// A slowLink takes only the first bytes of an offer, and the rest when someone reads them.
type slowLink struct {
	*io.PipeWriter
	offered *bytes.Buffer
}

func (l slowLink) offer(p []byte) (int, error) { return l.offered.Write(p[:7]) }

func TestSlowReaderCatchesUpAndStalledOneIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, box, message := newHub(engines[0]), new(mailbox), strings.Repeat("m", 1000)
		pipe, w := io.Pipe()
		l := slowLink{w, new(bytes.Buffer)}
		fast, slow := join(h, box), join(h, l)
		publish := func() {
			h.relay([]arrival{fast.says(message)})
			must(0, fast.in.expect(bytes.NewReader(box.frames), []byte(message)))
			synctest.Wait()
		}
		for range 2 { // the second time, it starts from an empty queue again
			for range 20 {
				publish()
			}
			for r := io.MultiReader(l.offered, pipe); slow.in.frames < fast.in.frames; {
				must(0, slow.in.expect(r, []byte(message)))
			}
			synctest.Wait()
		}
		for range 2 + maxQueue/len(message) {
			publish()
		}
		if n, _ := h.status(); n != 1 || !slow.closed.Load() {
			t.Errorf("%d subscribers are left, want the fast one", n)
		}
	})
}

// serve starts a server, which stops with the test, and returns a way to connect to it.
func serve(t *testing.T, h *hub) (dial func() (conn net.Conn, in, out *channel)) {
	ctx, cancel := context.WithCancel(t.Context())
	s := must(startServer(ctx, h, testKey))
	t.Cleanup(func() {
		cancel()
		must(0, s.wait())
	})
	return func() (net.Conn, *channel, *channel) {
		conn := must(net.DialTCP("tcp", nil, &net.TCPAddr{IP: loopback, Port: s.ports[0]}))
		t.Cleanup(func() { conn.Close() })
		must(0, conn.SetDeadline(time.Now().Add(3*time.Minute)))
		keys := must(handshake(conn, testKey, clientSide))
		in, out := must(newChannel(h.format, keys.toClient)), must(newChannel(h.format, keys.toServer))
		must(conn.Write(out.appendFrame(nil, nil))) // its echo shows that the connection is subscribed
		must(0, in.expect(conn, nil))
		return conn, in, out
	}
}

func TestStalledSocketHoldsUpNobody(t *testing.T) {
	h := newHub(engines[0])
	dial := serve(t, h)
	dial() // and never read again
	conn, in, out := dial()
	message := make([]byte, maxMessage)
	for n := 2; n == 2; n, _ = h.status() {
		if out.frames > 10_000 {
			t.Fatal("the stalled connection is still there after 160 MB")
		}
		must(conn.Write(out.appendFrame(nil, message)))
		must(0, in.expect(conn, message))
	}
	must(conn.Write(out.appendFrame(nil, []byte("still here"))))
	must(0, in.expect(conn, []byte("still here")))
}

func TestServerClosesOnBadFrames(t *testing.T) {
	dial := serve(t, newHub(engines[0]))
	for name, damage := range map[string]func(out *channel) []byte{
		"changed":      func(out *channel) []byte { frame := out.appendFrame(nil, nil); frame[20] ^= 1; return frame },
		"replayed":     func(out *channel) []byte { out.frames--; return out.appendFrame(nil, nil) },
		"out of order": func(out *channel) []byte { out.frames++; return out.appendFrame(nil, nil) },
		"ragged":       func(*channel) []byte { return slices.Concat([]byte{0, 49}, make([]byte, 49)) },
		"too long":     func(*channel) []byte { return []byte{0xff, 0xff} },
		"too short":    func(*channel) []byte { return []byte{0, 1, 0} },
	} {
		conn, in, out := dial()
		must(conn.Write(damage(out)))
		if message, err := in.read(conn); err == nil || os.IsTimeout(err) {
			t.Errorf("%s frame: got %q, %v; want the connection closed at once", name, message, err)
		}
	}
}

func FuzzReadFrame(f *testing.F) {
	f.Add(must(newChannel(cbcFormat, testKey)).appendFrame(nil, []byte("seed")))
	f.Add([]byte{0, 48, 1, 2, 3})
	f.Fuzz(func(t *testing.T, data []byte) {
		h := newHub(engines[0])
		frame, err := h.readFrame(bytes.NewReader(data), nil)
		if err != nil {
			return
		}
		if opened := h.openAll([]arrival{{join(h, new(mailbox)).from, frame}}); len(opened) > 0 && string(opened[0]) != "seed" {
			t.Errorf("opened %q, which nobody sealed", opened[0])
		}
	})
}
