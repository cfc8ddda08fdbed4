package main

import (
	"context"
	"fmt"
	"time"
)

// idle measures how soon a server with a large board is ready, and its memory at rest.
func (b *bench) idle(ctx context.Context) (table, error) {
	db, err := b.copyOf(ctx, b.Large)
	if err != nil {
		return table{}, err
	}
	var starts []time.Duration
	var s *server
	for range b.Rounds + 1 {
		if s != nil {
			s.stop()
		}
		began := time.Now()
		if s, err = b.Docket.serve(ctx, db); err != nil {
			return table{}, err
		}
		// The port is open before its address is printed, so this waits until the server answers.
		if _, err := get(ctx, s.url+"/healthz"); err != nil {
			s.stop()
			return table{}, err
		}
		starts = append(starts, time.Since(began))
	}
	defer s.stop()
	ready := median(starts[1:]) // the first may have had to migrate the copy
	b.logf("idle: resting for %s", b.Duration)
	if err := sleep(ctx, b.Duration); err != nil {
		return table{}, err
	}
	used := s.memory()
	if _, err := get(ctx, s.url+"/healthz"); err != nil {
		return table{}, err
	}

	t := table{title: fmt.Sprintf("a server with %s tasks", count(b.Large)), columns: []string{"figure"}}
	t.add(fmt.Sprintf("from start to /healthz, median of %d", b.Rounds), judge("within 200 ms", ready <= 200*time.Millisecond), millis(ready))
	t.addMemory(fmt.Sprint("resident memory after ", b.Duration), used.now, used.known, 50)
	return t, nil
}
