package main

import (
	"fmt"
	"math/rand/v2"
)

// cycleTools are the calls in a task's life, in order.
var cycleTools = [...]string{"create_task", "claim_task", "get_task", "finish_task"}

// cycle is a client that creates a task, claims the project's next, reads and finishes that, and starts again.
type cycle struct {
	*client
	project    string
	made       int
	key, claim string
}

// next is the call that follows the client's last reply.
func (c *cycle) next(r *rand.Rand) call {
	tool := cycleTools[c.made%len(cycleTools)]
	c.made++
	switch tool {
	case "create_task":
		t := randomTask(r)
		return toolCall(plain, tool, fmt.Sprintf(`{"project":%q,"title":%q,"description":%q}`, c.project, t.title, t.description), `"key":"`+c.project+`-`)
	case "claim_task":
		return toolCall(plain, tool, fmt.Sprintf(`{"project":%q}`, c.project), `"claim_id":"`)
	case "get_task":
		c.key, c.claim = c.project+"-"+c.after(`"key":"`+c.project+`-`), c.after(`"claim_id":"`)
		return toolCall(plain, tool, fmt.Sprintf(`{"task":%q}`, c.key), `"key":"`+c.key+`"`)
	default:
		return toolCall(plain, tool, fmt.Sprintf(`{"claim_id":%q,"outcome":"completed","summary":"Done."}`, c.claim), `"status":"completed"`)
	}
}

// workProject is the key of one of the projects that cycles work in.
func workProject(i int) string { return fmt.Sprint("WORK", i+1) }

// cycleLoad spreads a client for each token over the nodes, and over that many projects.
func cycleLoad(nodes []*server, tokens []string, projects int) *load {
	l := &load{server: nodes[0]}
	var cycles []*cycle
	for i, token := range tokens {
		c := nodes[i%len(nodes)].client(token)
		l.clients, cycles = append(l.clients, c), append(cycles, &cycle{client: c, project: workProject(i % projects)})
	}
	l.next = func(i int, r *rand.Rand) call { return cycles[i].next(r) }
	for _, node := range nodes {
		l.meters = append(l.meters, node.cpu)
	}
	return l
}

func tasksIn(calls float64) float64 { return calls / float64(len(cycleTools)) }
