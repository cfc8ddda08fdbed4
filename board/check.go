package board

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// Problem is a fault in what is stored. It prints as one line.
type Problem struct {
	rule string // what is wrong
	// tasks holds the keys of the first five tasks that it is wrong with, and count their number. The file's own faults have none.
	tasks []string
	count int
}

const problemTasksShown = 5

func (p Problem) String() string {
	switch more := p.count - len(p.tasks); {
	case more > 0:
		return fmt.Sprintf("%s and %d more: %s", textutil.Join(p.tasks), more, p.rule)
	case p.count > 0:
		return textutil.Join(p.tasks) + ": " + p.rule
	}
	return p.rule
}

// Check reads the whole database, as of one moment, and lists what is damaged or breaks the board's rules. It mends nothing.
// It is for whoever runs the program, so it takes no actor.
func (b *Board) Check(ctx context.Context) (problems []Problem, err error) {
	err = b.transact(ctx, store.Read, func(tx *tx) error {
		problems, err = tx.check(ctx)
		return err
	})
	return problems, refusal.Wrap(err)
}

func (tx *tx) check(ctx context.Context) (problems []Problem, _ error) {
	faults, err := tx.Faults()
	for _, fault := range faults {
		problems = append(problems, Problem{rule: "The file is damaged: " + fault})
	}
	if len(faults) > 0 || err != nil {
		return problems, err
	}
	projects, err := store.LoadAll(tx.Tx, tx.project, `SELECT id FROM projects ORDER BY id`)
	if err != nil {
		return nil, err
	}
	for _, p := range projects {
		for _, check := range []func(*project) ([]Problem, error){tx.brokenProjectRules, tx.allBrokenTaskRules, tx.cycles, tx.damagedFiles} {
			found, err := check(p)
			if err != nil {
				return nil, err
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			problems = append(problems, found...)
		}
	}
	return problems, nil
}

func problemWith(p *project, rule string, numbers []int64) []Problem {
	if len(numbers) == 0 {
		return nil
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	problem := Problem{rule: rule, count: len(numbers)}
	for _, n := range numbers[:min(len(numbers), problemTasksShown)] {
		problem.tasks = append(problem.tasks, store.TaskKey(p.Key, n))
	}
	return []Problem{problem}
}

func (tx *tx) brokenProjectRules(p *project) (problems []Problem, err error) {
	err = sliceutil.ForEach(projectRules, func(r rule) error {
		broken, err := tx.Exists(`SELECT 1 FROM projects p WHERE p.id = $1 AND (`+r.broken+`)`, p.ID)
		if broken {
			problems = append(problems, Problem{rule: p.Key + ": " + r.says})
		}
		return err
	})
	return problems, err
}

func (tx *tx) allBrokenTaskRules(p *project) ([]Problem, error) { return tx.brokenTaskRules(p, 1) }

// brokenTaskRules looks at the project's tasks from a row on.
func (tx *tx) brokenTaskRules(p *project, from store.RowID) ([]Problem, error) {
	found, err := sliceutil.Map(taskRules, func(r rule) ([]Problem, error) {
		numbers, err := sqldb.Values[int64](tx.SQL, `SELECT t.number FROM tasks t WHERE t.project_id = $1 AND t.id >= $2 AND (`+r.broken+`)`, p.ID, from)
		return problemWith(p, r.says, numbers), err
	})
	return slices.Concat(found...), err
}

func (tx *tx) cycles(p *project) ([]Problem, error) {
	graph, err := tx.loadGraph(p, false)
	if err != nil {
		return nil, err
	}
	nodes, _ := sliceutil.Map(slices.Sorted(maps.Keys(graph)), func(id store.RowID) (*node, error) { return graph[id], nil })
	cutCycles(nodes)
	nodes = slices.DeleteFunc(nodes, func(n *node) bool { return !slices.ContainsFunc(n.blockers, func(l *edge) bool { return l.cut }) })
	numbers, err := sliceutil.Map(nodes, func(n *node) (int64, error) {
		return sqldb.Value[int64](tx.SQL, `SELECT number FROM tasks WHERE id = $1`, n.id)
	})
	return problemWith(p, "One of its blockers makes tasks wait for each other for ever.", numbers), err
}

func (tx *tx) damagedFiles(p *project) ([]Problem, error) {
	files, err := tx.attachments(p, `t.project_id = $1 AND NOT f.removed`, p.ID)
	if err != nil {
		return nil, err
	}
	var numbers []int64
	err = sliceutil.ForEach(files, func(f Attachment) error {
		content, err := tx.content(f.id)
		if err != nil || digestOf(content) == f.SHA256 && int64(len(content)) == f.Size {
			return err
		}
		number, err := sqldb.Value[int64](tx.SQL, `SELECT number FROM tasks WHERE id = $1`, f.taskID)
		numbers = append(numbers, number)
		return err
	})
	return problemWith(p, "The content of an attachment does not match its hash.", numbers), err
}
