package web

import (
	"net/http"
	"slices"
	"strings"

	"docket/board"
	"docket/web/internal/views"
	inboxview "docket/web/internal/views/inbox"
)

// inboxPageSize is the length of each list of open questions, and recentPageSize that of each list beneath them.
const (
	inboxPageSize  = 50
	recentPageSize = 10
)

func (s *site) showInbox(v visit) (err error) {
	page := inboxview.Inbox{Address: views.NewAddress("/inbox", v.QueryParams())}
	page.ForMe, err = s.inboxList(v, board.ForMe, "for-me", inboxPageSize)
	if err != nil {
		return err
	}
	page.ForAnyone, err = s.inboxList(v, board.ForAnyone, "for-anyone", inboxPageSize)
	if err != nil {
		return err
	}
	page.Replies, err = s.inboxList(v, board.Replies, "replies", recentPageSize)
	if err != nil {
		return err
	}
	page.Answered, err = s.inboxList(v, board.Answered, "answered", recentPageSize)
	if err != nil {
		return err
	}
	page.Mentions, err = s.mentions(v)
	if err != nil {
		return err
	}
	page.Watched, err = s.watchedNews(v)
	if err != nil {
		return err
	}
	page.Assistants, err = s.board.InboxAssistants(v.ctx, v.me)
	if err != nil {
		return err
	}
	page.Alerts, err = s.board.Accounts.ConnectionAlerts(v.ctx, v.me)
	if err != nil {
		return err
	}
	if err := s.keepInPlace(v, &page); err != nil {
		return err
	}
	page.Reading, err = s.openInInbox(v, page)
	if err != nil {
		return err
	}
	return s.show(v, "", page)
}

func (v visit) inboxFilter() board.InboxFilter {
	return board.InboxFilter{
		Project: strings.ToUpper(v.QueryParam("project")), Kind: board.QuestionKind(v.QueryParam("kind")), Assistant: v.QueryParam("assistant"),
	}
}

func (s *site) inboxList(v visit, part board.InboxPart, name string, limit int) (inboxview.InboxList, error) {
	list, err := s.board.FilteredInbox(v.ctx, v.me, part, v.inboxFilter(), board.Paging{Limit: limit, Cursor: v.QueryParam(name)})
	return inboxview.InboxList{InboxList: list, Name: name}, err
}

// mentions loads a page of the person's mentions, and keeps those that pass the filters.
func (s *site) mentions(v visit) (page board.Page[board.Mention], err error) {
	f := v.inboxFilter()
	if f.Kind != "" && f.Kind != inboxview.MentionKind {
		return page, nil
	}
	limit := recentPageSize
	if f != (board.InboxFilter{}) {
		limit = inboxPageSize
	}
	page, err = s.board.Mentions(v.ctx, v.me, board.Paging{Limit: limit, Cursor: v.QueryParam("mentions")})
	page.Items = slices.DeleteFunc(page.Items, func(m board.Mention) bool {
		inProject := f.Project == "" || strings.HasPrefix(m.Task, f.Project+"-")
		byAssistant := f.Assistant == "" || m.By != nil && m.By.IsAssistant() && m.By.Name == f.Assistant
		return !inProject || !byAssistant
	})
	return page, err
}

// openInInbox loads what the inbox shows beside its list. If that is deleted or out of the person's sight, nothing takes its place.
func (s *site) openInInbox(v visit, page inboxview.Inbox) (r inboxview.Reading, err error) {
	r.ID = page.IDToOpen()
	if r.ID == "" {
		return r, nil
	}
	if i := slices.IndexFunc(page.Mentions.Items, func(m board.Mention) bool { return m.ID == r.ID }); i >= 0 {
		r.Mention = &page.Mentions.Items[i]
		return r, nil
	}
	if r.News = page.NewsWithID(r.ID); r.News != nil {
		return r, nil
	}
	item, err := s.board.InboxItem(v.ctx, v.me, r.ID)
	if err != nil && board.ErrorOf(err).Code == board.NotFound {
		return r, nil
	}
	if err != nil {
		return r, err
	}
	r.ID, r.Question = item.ID, &item
	r.Diff, err = s.firstDiff(v, item)
	if err != nil {
		return r, err
	}
	r.Texts, err = s.readTexts(v, item)
	return r, err
}

// maxKept limits how many questions each list keeps in place, for an inbox that stays open for days. The oldest leave first.
const maxKept = 100

// keepInPlace orders the inbox for a live update. The questions that it already shows stay where they are, settled or not,
// and new ones go below them all, so that nothing moves under a pointer.
func (s *site) keepInPlace(v visit, page *inboxview.Inbox) (err error) {
	lists := []*inboxview.InboxList{&page.ForMe, &page.ForAnyone, &page.Arrived}
	page.Arrived.Name = "arrived"
	open := slices.Concat(page.ForMe.Items, page.ForAnyone.Items)
	var kept [3][]board.InboxItem
	for i, list := range lists {
		kept[i], err = s.inboxItems(v, strings.Fields(v.QueryParam(list.Shown())), open)
		if err != nil {
			return err
		}
	}
	shown := slices.Concat(kept[:]...)
	isShown := func(item board.InboxItem) bool { return slices.ContainsFunc(shown, sameID(item.ID)) }
	for i, list := range lists {
		arrivals := slices.DeleteFunc(list.Items, isShown)
		list.Items = kept[i]
		if len(slices.Concat(kept[i+1:]...)) == 0 {
			list.Items = append(list.Items, arrivals...)
		} else {
			page.Arrived.Items = append(page.Arrived.Items, arrivals...)
		}
	}
	page.Answered.Items = slices.DeleteFunc(page.Answered.Items, isShown)
	return nil
}

func sameID(id string) func(board.InboxItem) bool {
	return func(item board.InboxItem) bool { return item.ID == id }
}

// inboxItems loads questions by id, and skips those that are deleted or that the person can no longer see.
// It takes any that are in loaded from there.
func (s *site) inboxItems(v visit, ids []string, loaded []board.InboxItem) (items []board.InboxItem, err error) {
	for _, id := range ids[max(0, len(ids)-maxKept):] {
		if i := slices.IndexFunc(loaded, sameID(id)); i >= 0 {
			items = append(items, loaded[i])
		} else if item, err := s.board.InboxItem(v.ctx, v.me, id); err == nil {
			items = append(items, item)
		} else if board.ErrorOf(err).Code != board.NotFound {
			return nil, err
		}
	}
	return items, nil
}

// showNewQuestions tells a script which questions have come for the person since the projects' stamps in its query.
func (s *site) showNewQuestions(v visit) error {
	arrived, err := s.board.Arrivals(v.ctx, v.me, views.ReadStamps(v.QueryParams()))
	if err != nil {
		return err
	}
	return v.JSON(http.StatusOK, inboxview.DescribeNewQuestions(arrived))
}
