package main

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"docket/cmd/docket-bench/internal/seed"
)

var pageStalls = []stall{
	{"view fifty comments of nested lists", 200, commentedTask(strings.Repeat(strings.Repeat("- ", 130)+"x\n", 30))},
	{"view fifty comments of 256 KiB", 200, commentedTask(strings.Repeat("<<<<<<< ", 32_000))},
	{"view pages among 1,000 projects", 200, manyProjects},
}

// largestPage is more than any of these pages may weigh.
const largestPage = 4 * megabyte

func commentedTask(body string) func(context.Context, *stage) (func(context.Context) error, error) {
	return func(ctx context.Context, s *stage) (func(context.Context) error, error) {
		task, writer := s.Small.OpenTask(newRand(1)), s.client(s.token)
		for range s.scaled(50) {
			if err := writer.do(ctx, addComment(task, body)); err != nil {
				return nil, err
			}
		}
		return s.viewing("/t/" + seed.Key(task)), nil
	}
}

func manyProjects(ctx context.Context, s *stage) (func(context.Context) error, error) {
	admin, err := s.signIn(ctx, seed.People[0].Email)
	if err != nil {
		return nil, err
	}
	for i := range s.scaled(1000) {
		key := fmt.Sprint("P", i)
		if _, err := admin.post(ctx, "/projects/new", url.Values{"project_name": {"Project " + key}, "project_key": {key}}); err != nil {
			return nil, err
		}
	}
	return s.viewing("/", inboxPath, boardPath, "/t/"+seed.Key(1), "/find?q=fix"), nil
}

// viewing is the work of reading each of some pages twenty times.
func (s *stage) viewing(paths ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		person, err := s.signIn(ctx, seed.People[0].Email)
		if err != nil {
			return err
		}
		for i := range s.scaled(20) * len(paths) {
			path := paths[i%len(paths)]
			page, err := person.page(ctx, path)
			if err != nil {
				return err
			}
			if len(page) > largestPage {
				return fmt.Errorf("%s has %s bytes", path, count(len(page)))
			}
		}
		return nil
	}
}
