package mcpbridge_test

import (
	"testing"

	"docket/board"
	"docket/board/approval"
	"docket/board/policy"
)

func TestAnAssistantCannotTakePartOfAPolicysApprovalForTheAnswer(t *testing.T) {
	w := newWorld(t)
	ben, c := w.Person("Ben", board.Member), w.assistant("claude")
	must(0, w.SetPolicy(t.Context(), w.ana.Actor, "WEB", approval.NewPolicy{Policy: policy.Policy{Needed: 2}, Approvers: []string{"Ana", "Ben"}}))
	c.do("get_board", nil).has(object{"projects.0.policy": object{"approvals_needed": 2, "approvers": []string{"Ana", "Ben"}}})
	c.do("create_task", object{"title": "Release"})
	id := c.do("ask_human", object{"task": "WEB-1", "kind": "approval", "prompt": "Deploy?", "exact_action": "deploy", "editable": true}).str("question.id")

	shown := must(w.AnswerQuestion(t.Context(), ben.Actor, board.NewAnswer{Question: id, ExactAction: new("deploy --canary")})).TextID
	c.do("wait", object{"question": id, "timeout_seconds": 0}).has(object{
		"ended": false, "question.state": "open", "question.approved": nil, "question.answer": nil, "question.exact_action": "deploy",
		"question.approvals_needed": 2, "question.approvals": []object{{"by": "Ben", "at": w.Clock.Now()}},
	}).says("Not approved yet: 1 of the 2 needed", "more approvals are awaited")
	c.do("get_task", object{"task": "WEB-1"}).says("Not approved yet: 1 of the 2 needed")

	w.answer(board.NewAnswer{Question: id, Shown: shown})
	c.do("wait", object{"question": id}).has(object{"question.approved": true, "question.answer.exact_action": "deploy --canary", "question.approvals.#": 2})
}

func TestAnImportedReviewIsNotApprovedUnderAPolicy(t *testing.T) {
	w := newWorld(t)
	c := w.assistant("claude")
	c.do("create_task", object{"title": "Write", "needs_review": true})
	w.answer(board.NewAnswer{Question: c.do("finish_task", object{"task": "WEB-1", "outcome": "completed"}).str("question.id")})
	var file board.PortableProject
	must(0, w.Export(t.Context(), w.ana.Actor, board.Export{
		Whole: true,
		Begin: func(p board.PortableProject) error { file = p; return nil },
		Task:  func(task board.PortableTask) error { file.Tasks = append(file.Tasks, task); return nil },
	}))
	w.Project(board.NewProject{Key: "OPS"})
	must(0, w.SetPolicy(t.Context(), w.ana.Actor, "OPS", approval.NewPolicy{Policy: policy.Policy{Needed: 1}}))
	must(w.Import(t.Context(), w.ana.Actor, file, board.Import{Project: "OPS"}))
	id := must(w.Questions(t.Context(), w.ana.Actor, "OPS-1", board.Paging{})).Items[0].ID
	c.do("wait", object{"question": id}).has(object{"question.approved": false, "question.answer.imported": true}).says("Not approved")
}
