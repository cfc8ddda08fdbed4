package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"
)

var requestStalls = []stall{
	{"200 unfinished posts of 8 MiB to /login", 300, unfinishedPosts("/login", 8<<20)},
	{"200 unfinished posts of 5 MiB to the GitHub webhook", 300, unfinishedPosts("/hooks/github/WEB", 5<<20)},
	{"40 uploads of 25 MiB", 300, manyUploads},
	{"100 calls of 4 MiB", 300, largeCalls},
}

// unfinishedPosts sends all but the last byte of each post, and keeps the connections open until all have.
func unfinishedPosts(path string, size int) func(context.Context, *stage) (func(context.Context) error, error) {
	return func(_ context.Context, s *stage) (func(context.Context) error, error) {
		return func(ctx context.Context) error {
			host, body := strings.TrimPrefix(s.url, "http://"), []byte(strings.Repeat("a", size-1))
			open, closeAll := context.WithCancel(ctx)
			defer closeAll()
			return inParallel(ctx, s.scaled(200), func(ctx context.Context, _ int) error {
				conn, err := new(net.Dialer).DialContext(ctx, "tcp", host)
				if err != nil {
					return err
				}
				context.AfterFunc(open, func() { _ = conn.Close() })
				_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: %d\r\n\r\n", path, host, size)
				if err == nil {
					_, err = conn.Write(body)
				}
				return err
			})
		}, nil
	}
}

func tasksForFiles(ctx context.Context, s *stage, count int) (keys []string, _ error) {
	c, r := s.client(s.token), newRand(0)
	for range count {
		key, err := c.value(ctx, createTask(randomTask(r)))
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func manyUploads(ctx context.Context, s *stage) (func(context.Context) error, error) {
	keys, err := tasksForFiles(ctx, s, s.scaled(40))
	return func(ctx context.Context) error {
		return inParallel(ctx, len(keys), func(ctx context.Context, i int) error {
			content := io.LimitReader(rand.NewChaCha8([32]byte{byte(i)}), int64(s.scaled(25<<20)))
			request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/api/v1/tasks/"+keys[i]+"/attachments?name=noise.bin", content)
			if err != nil {
				return err
			}
			request.Header.Set("Authorization", "Bearer "+s.token)
			response, err := newTransport().RoundTrip(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusCreated {
				return fmt.Errorf("an upload gave HTTP %d", response.StatusCode)
			}
			return nil
		})
	}, err
}

// largeCalls sends a call again for as long as the server says that it has too many at once.
func largeCalls(ctx context.Context, s *stage) (func(context.Context) error, error) {
	keys, err := tasksForFiles(ctx, s, s.scaled(100))
	content := strings.Repeat("QUJD", s.scaled(1_000_000))
	return func(ctx context.Context) error {
		return inParallel(ctx, len(keys), func(ctx context.Context, i int) error {
			c := s.client(s.token)
			attach := toolCall(plain, "attach_file", `{"task":"`+keys[i]+`","name":"a.txt","base64":"`+content+`"}`, `"attachment":{`)
			for {
				if err := c.do(ctx, attach); err == nil || !strings.Contains(err.Error(), "HTTP 429") {
					return err
				}
				if err := sleep(ctx, time.Second); err != nil {
					return err
				}
			}
		})
	}, err
}
