package main

import (
	"context"
	"fmt"
	"time"
)

const (
	// newsTasks is how many tasks change before the overview is timed. Of every six, one stays claimed, one fails and four complete.
	newsTasks = 60
	newsTitle = "Fresh news"
)

var (
	probeOverview = pageProbe("/", newsTitle)
	probeOldNews  = callProbe(func(*fixture) call { return toolCall(plain, "get_board", `{"since":"2020-01-01"}`, `"task_count":`) })
	probeNews     = callProbe(func(s *fixture) call {
		return toolCall(plain, "get_board", fmt.Sprintf(`{"since":%q}`, s.newsSince.Format(time.RFC3339Nano)), fmt.Sprintf(`"task_count":%d`, newsTasks))
	})
)

// makeNews does the same day's work on a board of any size. All that was seeded is older.
func (s *fixture) makeNews(ctx context.Context) error {
	s.newsSince = time.Now()
	for i := range newsTasks {
		key, err := s.assistant.value(ctx, toolCall(plain, "create_task", fmt.Sprintf(`{"title":"%s %d"}`, newsTitle, i), `"key":"`))
		if err != nil {
			return err
		}
		// The longest lease, so that no claim lapses during a slow run.
		claim, err := s.assistant.value(ctx, toolCall(plain, "claim_task", fmt.Sprintf(`{"task":%q,"lease_seconds":86400}`, key), `"claim_id":"`))
		if err != nil {
			return err
		}
		outcome := "completed"
		switch i % 6 {
		case 0:
			continue
		case 1:
			outcome = "failed"
		}
		finish := fmt.Sprintf(`{"claim_id":%q,"outcome":%q,"summary":"As it went."}`, claim, outcome)
		if err := s.assistant.do(ctx, toolCall(plain, "finish_task", finish, `"status":"`+outcome+`"`)); err != nil {
			return err
		}
	}
	return nil
}
