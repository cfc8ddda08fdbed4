package main

import (
	"io"
	"net"
	"testing"
)

func TestTheProxyCountsATripForEachAnswerThatIsAwaited(t *testing.T) {
	t.Parallel()
	database, err := new(net.ListenConfig).Listen(t.Context(), "tcp", anyPort)
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	go func() { // echoes every two bytes
		conn, err := database.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for pair := make([]byte, 2); err == nil; {
			if _, err = io.ReadFull(conn, pair); err == nil {
				_, err = conn.Write(pair)
			}
		}
	}()
	p, err := startProxy(t.Context(), database.Addr().String(), addedDelay)
	if err != nil {
		t.Fatal(err)
	}
	defer p.stop()
	node, err := new(net.Dialer).DialContext(t.Context(), "tcp", p.host)
	if err != nil {
		t.Fatal(err)
	}
	defer node.Close()
	for _, sent := range []string{"ab", "cd", "ef"} {
		for _, b := range []byte(sent) {
			if _, err := node.Write([]byte{b}); err != nil {
				t.Fatal(err)
			}
		}
		got := make([]byte, 2)
		if _, err := io.ReadFull(node, got); err != nil || string(got) != sent {
			t.Fatalf("sent %s, and got %s (%v)", sent, got, err)
		}
	}
	if p.trips.Load() != 3 || p.meanHold() < addedDelay {
		t.Errorf("it counted %d trips of 3, and held them for %v", p.trips.Load(), p.meanHold())
	}
}
