package trello

import (
	"slices"

	"docket/board"
	"docket/board/transfer/internal/jsonfile"
	"docket/board/transfer/internal/source"
)

type action struct {
	Type, Date            string
	Member, MemberCreator member
	Data                  struct {
		Text            string
		Card, ListAfter struct{ ID string }
	}
}

func (a action) isComment() bool { return a.Type == "commentCard" || a.Type == "copyCommentCard" }

// activity is what the board's actions say of one card.
type activity struct {
	comments       []action
	created, moved action
}

func (r *reader) readActions(newestFirst []action) {
	r.activity = map[string]activity{}
	for _, a := range slices.Backward(newestFirst) {
		for _, m := range []member{a.Member, a.MemberCreator} {
			r.people[m.ID] = m.name()
		}
		card := r.activity[a.Data.Card.ID]
		switch {
		case a.isComment():
			card.comments = append(card.comments, a)
		case a.Type == "createCard" || a.Type == "copyCard" || a.Type == "convertToCardFromCheckItem" || a.Type == "emailCard":
			card.created = a
		case a.Data.ListAfter.ID != "":
			card.moved = a
		}
		r.activity[a.Data.Card.ID] = card
	}
}

func (r *reader) addComments(t *board.PortableTask, card *jsonfile.Record, comments []action) {
	for _, a := range comments {
		t.Comments = append(t.Comments, board.PortableComment{By: board.PortableWho{Name: a.MemberCreator.name()}, At: card.ParseTime(a.Date), Body: a.Data.Text})
	}
	source.SortComments(t.Comments)
	if all := jsonfile.Take[struct{ Comments jsonfile.Whole }](card, "badges").Comments; int(all) > len(comments) {
		r.Warn(t.Where, "The file has %d of its %d comments. Trello exports only a board's last 1,000 actions.", len(comments), all)
	}
}
