// Package runview draws runs: the live log and the list on a task's page, and each run's own page.
package runview

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"docket/board/runs"
	"docket/web/internal/views"
)

func pathFrom(r runs.Run, position int64) string {
	return views.WithQuery(views.RunPath(r), "from", strconv.FormatInt(position, 10))
}

var endingWords = map[runs.Ending]string{
	"": "Running", runs.Completed: "Completed", runs.Failed: "Failed", runs.Cancelled: "Cancelled", runs.HandedBack: "Handed back",
	runs.Lapsed: "Lapsed", runs.Revoked: "Revoked", runs.TakenBack: "Taken back", runs.Overtaken: "Ended by another",
}

// reviewWords replace "Completed" for work that went to review, since only an approval completes it.
var reviewWords = map[runs.ReviewState]string{
	runs.InReview: "In review", runs.Approved: "Approved", runs.Declined: "Declined", runs.ReviewExpired: "Not reviewed", runs.ReviewWithdrawn: "Not reviewed",
}

func outcomeWords(r runs.Run) string { return cmp.Or(reviewWords[r.Review], endingWords[r.Ending]) }

func outcomeIcon(r runs.Run) views.IconName {
	switch r.Review {
	case runs.Declined:
		return views.IconName(runs.Cancelled)
	case runs.InReview, runs.ReviewExpired, runs.ReviewWithdrawn:
		return views.IconPaused
	case runs.Approved:
	}
	switch r.Ending {
	case "":
		return "working"
	case runs.Completed, runs.Failed, runs.Cancelled:
		return views.IconName(r.Ending)
	}
	return views.IconPaused
}

// length is how long a run took, or has taken so far: "42 s", "3 min 5 s" or "2 h 10 min".
func length(ctx context.Context, r runs.Run) string {
	d := max(0, views.If(r.Ending == "", views.Now(ctx), r.EndedAt).Sub(r.StartedAt))
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

// lastLines is how long a page goes on following a run that has ended. A worker lets a command that has finished its own task
// go on for a minute.
const lastLines = 90 * time.Second

// mayGrow reports whether it is worth polling a run's log.
func mayGrow(ctx context.Context, r runs.Run) bool {
	return r.Ending == "" || views.Now(ctx).Sub(r.EndedAt) < lastLines
}
