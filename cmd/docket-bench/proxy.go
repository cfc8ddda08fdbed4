package main

import (
	"context"
	"net"
	"slices"
	"sync/atomic"
	"time"
)

// proxy stands between a node and its database. It counts round trips, and can make each take longer.
type proxy struct {
	host string
	// trips counts the times that the node began to send: first, or after the database had answered.
	trips atomic.Int64
	// pieces counts what the node sent, and held is the nanoseconds that they spent here in all.
	pieces, held atomic.Int64

	delay   time.Duration
	running *group
}

// startProxy holds whatever is sent to target for delay, and passes the answers on at once.
func startProxy(ctx context.Context, target string, delay time.Duration) (*proxy, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", anyPort)
	if err != nil {
		return nil, err
	}
	p := &proxy{host: listener.Addr().String(), delay: delay, running: newGroup(ctx)}
	context.AfterFunc(p.running.ctx, func() { _ = listener.Close() })
	p.running.start(func(context.Context) error {
		for {
			node, err := listener.Accept()
			if err != nil {
				return err
			}
			p.running.start(func(ctx context.Context) error { return p.relay(ctx, node, target) })
		}
	})
	return p, nil
}

func (p *proxy) stop() { p.running.stop() }

// meanHold is the delay that was really added, which a busy machine makes longer than the one asked for.
func (p *proxy) meanHold() time.Duration {
	return time.Duration(p.held.Load() / max(1, p.pieces.Load()))
}

// piece is some bytes on their way to the database.
type piece struct {
	data    []byte
	arrived time.Time
}

func (p *proxy) relay(ctx context.Context, node net.Conn, target string) error {
	defer node.Close()
	database, err := new(net.Dialer).DialContext(ctx, "tcp", target)
	if err != nil {
		return err
	}
	defer database.Close()
	timer, err := newFineTimer()
	if err != nil {
		return err
	}
	defer timer.close()

	var awaitsAnswer atomic.Bool
	// With a queue, pieces that are sent together are held together, and not one after another.
	queue := make(chan piece, 256)
	g := newGroup(ctx)
	context.AfterFunc(g.ctx, func() { _, _ = node.Close(), database.Close() })
	g.start(func(ctx context.Context) error {
		defer close(queue)
		_ = readEach(node, func(data []byte) error { // at the end, what is queued is still sent
			if !awaitsAnswer.Swap(true) {
				p.trips.Add(1)
			}
			select {
			case queue <- piece{slices.Clone(data), time.Now()}:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
		return nil
	})
	g.start(func(context.Context) error { return p.forward(queue, database, timer) })
	g.start(func(context.Context) error {
		return readEach(database, func(data []byte) error {
			awaitsAnswer.Store(false)
			_, err := node.Write(data)
			return err
		})
	})
	_ = g.wait() // either side may hang up, and the node reports it if that matters
	return nil
}

func (p *proxy) forward(queue <-chan piece, to net.Conn, timer fineTimer) error {
	for next := range queue {
		if err := timer.sleep(p.delay - time.Since(next.arrived)); err != nil {
			return err
		}
		p.pieces.Add(1)
		p.held.Add(int64(time.Since(next.arrived)))
		if _, err := to.Write(next.data); err != nil {
			return err
		}
	}
	return net.ErrClosed
}

func readEach(from net.Conn, use func([]byte) error) error {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return err
		}
		if err := use(buffer[:n]); err != nil {
			return err
		}
	}
}
