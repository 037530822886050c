//go:build unix

package main

import (
	"errors"
	"net"
	"syscall"
)

// openFileLimit returns how many files this process may have open, up to most.
func openFileLimit(most int) int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil || float64(limit.Cur) > float64(most) {
		return most
	}
	return int(limit.Cur)
}

// A socket is a link over TCP. Its fields let offer run without allocating.
type socket struct {
	*net.TCPConn
	raw     syscall.RawConn
	attempt func(fd uintptr) (done bool)
	offered []byte
	taken   int
	err     error
}

func newSocket(conn *net.TCPConn) (link, error) {
	raw, err := conn.SyscallConn()
	s := &socket{TCPConn: conn, raw: raw}
	s.attempt = func(fd uintptr) bool {
		s.taken, s.err = syscall.Write(int(fd), s.offered) // Go's sockets are non-blocking
		return true
	}
	return s, err
}

func (s *socket) offer(p []byte) (int, error) {
	s.offered = p
	err := s.raw.Write(s.attempt)
	s.offered = nil
	switch {
	case err != nil:
		return 0, err
	case s.err == nil:
		return s.taken, nil
	case errors.Is(s.err, syscall.EAGAIN) || errors.Is(s.err, syscall.EINTR):
		return 0, nil
	}
	return 0, s.err
}
