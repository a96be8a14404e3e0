package main

import (
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A pacer lets so many bytes a second pass, among all that share it.
type pacer struct {
	rate float64

	mu   sync.Mutex
	free time.Time // when the next bytes may go
}

func (p *pacer) wait(n int) {
	p.mu.Lock()
	// A little credit makes up for sleeps that overrun; an idle link earns no more.
	if earliest := time.Now().Add(-10 * time.Millisecond); p.free.Before(earliest) {
		p.free = earliest
	}
	p.free = p.free.Add(time.Duration(float64(n) / p.rate * float64(time.Second)))
	until := p.free
	p.mu.Unlock()
	time.Sleep(time.Until(until))
}

// A link carries TCP connections to a server, at one rate for all of them together in each direction.
type link struct {
	URL      string
	up, down pacer
	moved    atomic.Int64 // both ways, headers included
}

func (b *bench) link(serverURL string, megabits float64) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	b.check(err)
	b.cleanup(func() { _ = listener.Close() })
	l := &link{URL: "http://" + listener.Addr().String()}
	l.up.rate = megabits * 1e6 / 8
	l.down.rate = l.up.rate
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.connect(client, strings.TrimPrefix(serverURL, "http://"))
		}
	}()
	return l
}

func (l *link) connect(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		l.carry(server, client, &l.up)
	}()
	l.carry(client, server, &l.down)
}

func (l *link) carry(to io.Writer, from io.Reader, pace *pacer) {
	buffer := make([]byte, 256<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		pace.wait(n)
		l.moved.Add(int64(n))
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
