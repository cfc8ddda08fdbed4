package main

import (
	"fmt"
	"math/rand/v2"

	"docket/cmd/docket-bench/internal/seed"
)

// The texts in these calls are plain ASCII, which Go and JSON quote alike.

const (
	listLength   = 50
	searchLength = 25
)

// newRand has a fixed seed, so that every run makes the same calls.
func newRand(stream int) *rand.Rand { return rand.New(rand.NewPCG(uint64(stream), 3)) }

func getTask(number int) call {
	key := seed.Key(number)
	return toolCall(plain, "get_task", `{"task":"`+key+`"}`, `"key":"`+key+`"`)
}

func listing(arguments string, rows int) call {
	c := toolCall(plain, "list_tasks", arguments, `"key":"`)
	c.times = rows
	return c
}

func listTasks(size seed.Size) call {
	return listing(fmt.Sprintf(`{"limit":%d}`, listLength), min(listLength, int(size)))
}

// search expects a full page, unless the board is too small to have one.
func search(word string, leastHits int) call {
	c := listing(fmt.Sprintf(`{"query":%q,"limit":%d}`, word, searchLength), searchLength)
	if leastHits < searchLength {
		c.times = 0
	}
	return c
}

// newTask is the content of a task to create, in Docket or in Backlog.md.
type newTask struct{ title, description, label string }

func randomTask(r *rand.Rand) newTask {
	return newTask{seed.Title(r), seed.Prose(r, 3), seed.Labels[r.IntN(len(seed.Labels))]}
}

func createTask(t newTask) call {
	return toolCall(plain, "create_task", fmt.Sprintf(`{"title":%q,"description":%q,"labels":[%q]}`, t.title, t.description, t.label), `"key":"`)
}

// retitle is the update that is measured. A new title is also indexed for search, which makes it slower than most updates.
func retitle(number int, title string) call {
	return toolCall(plain, "update_task", fmt.Sprintf(`{"task":%q,"title":%q}`, seed.Key(number), title), fmt.Sprintf(`"title":%q`, title))
}

func addComment(number int, body string) call {
	return toolCall(plain, "add_comment", fmt.Sprintf(`{"task":%q,"body":%q}`, seed.Key(number), body), `"comment":{`)
}

func claimNext() call { return toolCall(plain, "claim_task", `{}`, `"claim_id":"`) }

// handleOnTask opens a handle. [client.value] returns the handle's id.
func handleOnTask(number int) call {
	return toolCall(withTasks, "wait", `{"tasks":["`+seed.Key(number)+`"]}`, `"taskId":"`)
}

func pollHandle(id string) call {
	return call{method: "tasks/get", name: id, body: rpc("tasks/get", withTasks, `"taskId":"`+id+`"`), want: `"status":"working"`}
}

func handleOnQuestion(id string) call {
	return toolCall(withTasks, "wait", `{"question":"`+id+`"}`, `"taskId":"`)
}

// askApproval asks a question. [client.value] returns the question's id.
func askApproval(key, prompt, details string) call {
	return toolCall(plain, "ask_human", fmt.Sprintf(`{"kind":"approval","task":%q,"prompt":%q,"details":%q}`, key, prompt, details), `"question":{"id":"`)
}

// holdWait asks for the longest wait that there is.
func holdWait(question string) call {
	return toolCall(plain, "wait", `{"question":"`+question+`","timeout_seconds":240}`, `"id":"`+question+`"`)
}
