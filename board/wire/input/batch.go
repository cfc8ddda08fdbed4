package input

import (
	"encoding/json"

	"docket/board"
	"docket/board/wire/args"
	"docket/board/wire/record"
)

// FinishItems finishes several claims.
type FinishItems struct {
	Items []FinishItem `arg:"items,required" api:"At most 100. Each stands or falls alone."`
}

// FinishItem is one of them. It keeps what is wrong with it, so that one bad item does not refuse the whole call.
type FinishItem struct {
	itemFields
	refusal *board.Error
}

type itemFields struct {
	ClaimID string  `arg:"claim_id,required"`
	Outcome outcome `arg:"outcome,required"`
	Summary string  `arg:"summary"`
	Result  string  `arg:"result,json" api:"Any other JSON value is kept as its JSON text."`
}

var itemReader = args.For[itemFields]()

// UnmarshalJSON is called by package args. It never fails.
func (item *FinishItem) UnmarshalJSON(raw []byte) error {
	fields, err := itemReader.Read(raw)
	item.itemFields = fields
	if err != nil {
		var named struct {
			ClaimID string `json:"claim_id"`
		}
		_ = json.Unmarshal(raw, &named) // without an id, the reply names the item by its place
		item.ClaimID, item.refusal = named.ClaimID, board.ErrorOf(err)
	}
	return nil
}

// ItemsToFinish converts the arguments for the board. worker is [board.Finish.Worker].
func ItemsToFinish(items []FinishItem, worker bool) []board.FinishItem {
	return record.Each(items, func(a FinishItem) board.FinishItem {
		return board.FinishItem{
			ClaimID: a.ClaimID, Ending: board.ClaimEnding(a.Outcome), Summary: a.Summary, Result: a.Result, Worker: worker, Refusal: a.refusal,
		}
	})
}

// FinishTaskOrItems is a [FinishTask] or [FinishItems], for the tool that takes both.
type FinishTaskOrItems struct {
	Outcome outcome `arg:"outcome"`
	finishDetails
	Items []FinishItem `arg:"items" doc:"Up to 100 claims at once. Replies with each task's status: input_required is in review, working will be tried again"`
}

// Check refuses a call that has neither form, or both.
func (a FinishTaskOrItems) Check() error {
	switch {
	case len(a.Items) == 0 && a.Outcome == "":
		return board.Invalid.Errorf("outcome is required, and is missing or empty. To finish several claims, give items instead.")
	case len(a.Items) == 0:
		return nil
	case a.Usage != Usage{}:
		return board.Invalid.Errorf("Nothing was finished: usage belongs to one claim, so it cannot go with items. " +
			"Leave it out, and give the whole batch's usage when you finish one of its claims alone.")
	case a.Outcome != "" || a.finishDetails != finishDetails{}:
		return board.Invalid.Errorf("Nothing was finished: give items alone, each with its own claim_id, outcome, summary and result.")
	}
	return nil
}

// Finish converts the single form for the board.
func (a FinishTaskOrItems) Finish() board.Finish {
	return FinishTask{a.Outcome, a.finishDetails}.Finish()
}
