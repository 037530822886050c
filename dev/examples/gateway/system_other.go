//go:build !unix

package main

import "net"

// openFileLimit returns how many files this process may have open, up to most.
func openFileLimit(most int) int { return most }

// A socket is a link over TCP. It has no write that cannot block, so all goes through the outbox's queue.
type socket struct{ *net.TCPConn }

func newSocket(conn *net.TCPConn) (link, error) { return socket{conn}, nil }

func (socket) offer([]byte) (int, error) { return 0, nil }
