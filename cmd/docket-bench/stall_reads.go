package main

import (
	"context"
	"errors"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

var readStalls = []stall{{"abandon 200 slow reads", 200, abandonReads}}

// abandonReads asks for a large project's insights many times at once, leaves before most are ready, and asks once more.
func abandonReads(ctx context.Context, s *stage) (func(context.Context) error, error) {
	if err := seed.Grow(ctx, s.db.path, s.Small, max(s.scaled(30_000), seed.MinSize)); err != nil {
		return nil, err
	}
	admin, err := s.signIn(ctx, seed.People[0].Email)
	read := func(ctx context.Context) error {
		_, err := admin.page(ctx, "/p/"+seed.Project+"/insights?weeks=52")
		return err
	}
	return func(ctx context.Context) error {
		admin.site = s.url
		g := newGroup(ctx)
		for range s.scaled(200) {
			g.start(func(ctx context.Context) error {
				soon, leave := context.WithTimeout(ctx, 200*time.Millisecond)
				defer leave()
				if err := read(soon); soon.Err() == nil {
					return err
				}
				return nil
			})
		}
		return errors.Join(g.wait(), read(ctx))
	}, err
}
