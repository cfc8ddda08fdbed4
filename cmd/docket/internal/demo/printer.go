package demo

import (
	"context"

	"docket/board"
)

// printer's task is the one that gets stuck. It fails once, and works when the visitor retries it.
var printer = role{"Scripted printer", "printing", "Print a test page", "Check the printer before the magazine goes to press.", printTestPage}

func printTestPage(ctx context.Context, j *job) (outcome, error) {
	if j.task.Attempt <= 1 {
		return outcome{status: board.Failed, summary: "The paper jammed. It is clear now, so press Retry."}, nil
	}
	if err := j.simulateWork(ctx, 40, "Feeding the paper again"); err != nil {
		return outcome{}, err
	}
	return outcome{summary: "Printed the test page, thanks to your retry."}, j.simulateWork(ctx, 80, "Printing")
}
