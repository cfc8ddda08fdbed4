package seed

import (
	"math/rand/v2"
	"strconv"

	"docket/board"
)

// Project is the key of the one project, which holds every task.
const Project = "BENCH"

// The project's own columns.
const (
	Backlog    = "Backlog"
	Ready      = "Ready"
	InProgress = "In progress"
)

// OpenQuestions is how many tasks need input, at any size from 1,000.
const OpenQuestions = 40

// slot describes one task of the pattern. parent and blocker name earlier slots, counted from 1.
type slot struct {
	status          board.Status
	column          string
	parent, blocker int
	group           bool
	// answered gives it a question in its past, and mayAsk an open one in some repeats.
	answered, mayAsk bool
}

// pattern repeats through the project, so that every size has the same mix and 1,000 tasks fill each column's first page.
var pattern = [...]slot{
	{status: board.Completed, column: InProgress, group: true},
	{status: board.Completed, column: InProgress, parent: 1},
	{status: board.Completed, column: InProgress, parent: 1, blocker: 2},
	{status: board.Completed, column: InProgress, parent: 1, blocker: 3},
	{status: board.Working, column: Backlog},
	{status: board.Completed, column: InProgress, answered: true},
	{status: board.Working, column: Ready, blocker: 6},
	{status: board.Failed, column: InProgress},
	{status: board.Completed, column: InProgress},
	{status: board.Working, column: InProgress, group: true},
	{status: board.Completed, column: InProgress, parent: 10},
	{status: board.Working, column: InProgress, parent: 10, blocker: 11},
	{status: board.Working, column: Ready, parent: 10, blocker: 12},
	{status: board.Completed, column: InProgress},
	{status: board.Working, column: Backlog},
	{status: board.Cancelled, column: Backlog},
	{status: board.Completed, column: InProgress, answered: true},
	{status: board.Working, column: Ready},
	{status: board.Completed, column: InProgress},
	{status: board.Working, column: InProgress, mayAsk: true},
	{status: board.Working, column: Backlog, blocker: 20},
	{status: board.Completed, column: InProgress},
	{status: board.Working, column: Ready},
	{status: board.Completed, column: InProgress},
	{status: board.Working, column: Backlog},
}

// MinSize is the least number of tasks that holds one of every kind.
const MinSize = len(pattern)

// Size is a number of tasks. They are numbered from 1, and the size decides all that is in them.
type Size int

// Key is that of the task with a number.
func Key(number int) string { return Project + "-" + strconv.Itoa(number) }

// AnyTask picks a task's number.
func (s Size) AnyTask(r *rand.Rand) int { return 1 + r.IntN(int(s)) }

// OpenTask picks the number of a task that has not ended.
func (s Size) OpenTask(r *rand.Rand) int {
	for {
		if number := s.AnyTask(r); !slotOf(number).status.Ended() {
			return number
		}
	}
}

// RareHits is the number of tasks that hold [RareWord].
func (s Size) RareHits() int { return min(int(s), RareHits) }

func slotOf(number int) slot { return pattern[(number-1)%len(pattern)] }

// inPattern is the number of the task in another slot of the same repeat of the pattern.
func inPattern(number, slot int) int { return (number-1)/len(pattern)*len(pattern) + slot }

// chosen picks some of the numbers from 1 to total, evenly spread: 2 of 10 are 5 and 10.
func chosen(number, some, total int) bool {
	return number <= total && number*some/total != (number-1)*some/total
}

func (s Size) asks(number int) bool {
	return slotOf(number).mayAsk && chosen(1+(number-1)/len(pattern), OpenQuestions, int(s)/len(pattern))
}
