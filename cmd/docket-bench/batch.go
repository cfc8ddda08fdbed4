package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"docket/cmd/docket-bench/internal/seed"
)

const (
	subtasksPerCall = 500
	claimsPerCall   = 100

	verdictSchema = `{"type":"object","required":["verdict"],"properties":{"verdict":{"enum":["true","false"]}}}`
	verdict       = `"outcome":"completed","result":{"verdict":"true"}`
)

// batchWay is one way to work through a batch, with the times that it took in each round.
type batchWay struct {
	// step claims and finishes some steps of a group, and returns how many.
	step                             func(ctx context.Context, c *client, group string) (int, error)
	creating, working, cpu, meantime []time.Duration
}

// batch compares single calls with batch calls, for one assistant that works through a large group.
func (b *bench) batch(ctx context.Context) (table, error) {
	db, err := b.copyOf(ctx, b.Medium)
	if err != nil {
		return table{}, err
	}
	tokens, err := b.Docket.addAssistants(ctx, db, 2)
	if err != nil {
		return table{}, err
	}
	s, err := b.Docket.serve(ctx, db)
	if err != nil {
		return table{}, err
	}
	defer s.stop()
	single, batched := &batchWay{step: finishOne}, &batchWay{step: finishMany}
	for round := range b.Batches {
		b.logf("batch: round %d of %d", round+1, b.Batches)
		for _, way := range []*batchWay{single, batched} {
			if err := b.timeBatch(ctx, way, s, tokens); err != nil {
				return table{}, err
			}
		}
	}
	t := table{title: fmt.Sprintf("a group of %s steps, median of %d", count(b.Steps), b.Batches), columns: []string{"single calls", "batch calls", "ratio"}}
	gain, slowest := float64(median(single.working))/float64(median(batched.working)), slices.Max(batched.meantime)
	t.add("creating it", target{}, millis(median(single.creating)), millis(median(batched.creating)), blank)
	t.add("from created to ended", judge("ratio at least 5", gain >= 5), millis(median(single.working)), millis(median(batched.working)), ratio(gain))
	if len(batched.cpu) > 0 {
		t.add("the server's CPU meanwhile", target{}, millis(median(single.cpu)), millis(median(batched.cpu)), blank)
	}
	t.add("other writes, p50", target{}, millis(median(single.meantime)), millis(median(batched.meantime)), blank)
	t.add("other writes, slowest", judge("under 1,000 ms", slowest < time.Second), millis(slices.Max(single.meantime)), millis(slowest), blank)
	return t, nil
}

// timeBatch creates a group and works through it, while another assistant keeps writing to the same project.
func (b *bench) timeBatch(ctx context.Context, way *batchWay, s *server, tokens []string) error {
	worker, other := s.client(tokens[0]), s.client(tokens[1])
	writes, err := writeDuring(ctx, other, b.Medium, func(ctx context.Context) error {
		began := time.Now()
		group, err := createBatch(ctx, worker, b.Steps)
		if err != nil {
			return err
		}
		created := time.Now()
		cpuBefore, _ := s.cpu()
		for left := b.Steps; left > 0; {
			finished, err := way.step(ctx, worker, group)
			if err != nil {
				return err
			}
			left -= finished
		}
		err = worker.do(ctx, toolCall(plain, "wait", `{"tasks":["`+group+`"]}`, fmt.Sprintf(`"ended":true,"subtask_counts":{"completed":%d}`, b.Steps)))
		way.creating, way.working = append(way.creating, created.Sub(began)), append(way.working, time.Since(created))
		if cpu, known := s.cpu(); known {
			way.cpu = append(way.cpu, cpu-cpuBefore)
		}
		return err
	})
	way.meantime = append(way.meantime, writes...)
	return err
}

func createBatch(ctx context.Context, c *client, steps int) (group string, _ error) {
	r := newRand(1)
	for made := 0; made < steps; made += subtasksPerCall {
		var subtasks []string
		for range min(subtasksPerCall, steps-made) {
			subtasks = append(subtasks, fmt.Sprintf(`{"title":%q}`, seed.Title(r)))
		}
		list := "[" + strings.Join(subtasks, ",") + "]"
		add := toolCall(plain, "update_task", fmt.Sprintf(`{"task":%q,"add_subtasks":%s}`, group, list), `"key":"`)
		if group == "" {
			add = toolCall(plain, "create_task", fmt.Sprintf(`{"title":"Check the claims","result_schema":%q,"subtasks":%s}`, verdictSchema, list), `"key":"`)
		}
		var err error
		if group, err = c.value(ctx, add); err != nil {
			return "", err
		}
	}
	return group, nil
}

func finishOne(ctx context.Context, c *client, group string) (int, error) {
	id, err := c.value(ctx, toolCall(plain, "claim_task", `{"parent":"`+group+`"}`, `"claim_id":"`))
	if err != nil {
		return 0, err
	}
	return 1, c.do(ctx, toolCall(plain, "finish_task", `{"claim_id":"`+id+`",`+verdict+`}`, `"status":"completed"`))
}

var claimID = regexp.MustCompile(`"claim_id":"\w+"`)

func finishMany(ctx context.Context, c *client, group string) (int, error) {
	if err := c.do(ctx, toolCall(plain, "claim_task", fmt.Sprintf(`{"parent":%q,"count":%d}`, group, claimsPerCall), `"claim_id":"`)); err != nil {
		return 0, err
	}
	var items []string
	for _, id := range claimID.FindAllString(c.reply.String(), -1) {
		items = append(items, "{"+id+","+verdict+"}")
	}
	finish := toolCall(plain, "finish_task", `{"items":[`+strings.Join(items, ",")+`]}`, `"status":"completed"`)
	finish.times = len(items)
	return len(items), c.do(ctx, finish)
}
