package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"docket/board"
	"docket/board/form"
	"docket/cmd/docket/internal/client"
)

// steps are what each article goes through, in order.
var steps = []role{
	{"Scripted analyst", "trends", "Trend analysis", "Find an angle for the article.", onArticle(analyse)},
	{"Scripted researcher", "research", "Research", "Gather tips for the angle that trend analysis found.", onArticle(research)},
	{"Scripted writer", "writing", "Writing", "Turn the research into a short draft.", onArticle(write)},
	{"Scripted illustrator", "images", "Images", "Draw a picture for the draft.", onArticle(illustrate)},
}

// onArticle finds a step's article before it does the step.
func onArticle(do func(context.Context, *job) (outcome, error)) func(context.Context, *job) (outcome, error) {
	return func(ctx context.Context, j *job) (outcome, error) {
		var known bool
		j.article, known = articleNamed(j.task.ParentTitle)
		if !known {
			return outcome{}, errors.New("it knows only its own three articles, by their titles")
		}
		return do(ctx, j)
	}
}

const usualReaders, usualTipCount = "curious beginners", 3

func analyse(ctx context.Context, j *job) (outcome, error) {
	if err := j.simulateWork(ctx, 40, "Comparing angles"); err != nil {
		return outcome{}, err
	}
	angle, why := j.article.headlines()[0], "Chose"
	if j.article.asks == board.Choice {
		q, err := j.ask(ctx, askHuman{
			Kind: board.Choice, Prompt: "Which angle should the herb article take?", Options: j.article.headlines(),
			Details: "Your pick sets the headline and the tips. Or decline, with a headline of your own as the note." + signature,
		})
		switch note := clip(q.Answer.Note); {
		case err != nil:
			return outcome{}, err
		case q.State == board.Accepted:
			angle, why = q.Answer.Value, "You chose"
		case note != "":
			angle, why = note, "You suggested"
		default:
			why = "You passed, so I chose"
		}
	}
	return outcome{summary: why + " “" + angle + "”.", result: angleLine.line(angle)}, j.simulateWork(ctx, 90, "Writing up the angle")
}

func research(ctx context.Context, j *job) (outcome, error) {
	if err := j.simulateWork(ctx, 30, "Reading the trend analysis"); err != nil {
		return outcome{}, err
	}
	angle := cmp.Or(angleLine.in(j.input()), j.article.title)
	tips := j.article.tipsFor(angle)
	var q question
	if j.article.asks == board.Form {
		var err error
		if q, err = j.ask(ctx, readersForm(len(tips))); err != nil {
			return outcome{}, err
		}
	}
	given := func(name string) string { return clip(strings.Join(q.Answer.Values[name].Texts(), "")) }
	count, err := strconv.Atoi(given("tips"))
	if err != nil {
		count = usualTipCount
	}
	tips = tips[:min(max(count, 1), len(tips))]
	readers := cmp.Or(given("readers"), usualReaders)

	var notes strings.Builder
	notes.WriteString(angleLine.line(angle) + readersLine.line(readers) + toneLine.line(cmp.Or(given("tone"), string(warm))))
	for _, tip := range tips {
		notes.WriteString(tipLine.line(tip))
	}
	notes.WriteString(noteLine.line(clip(q.Answer.Note)))
	return outcome{summary: "Gathered tips for " + readers + ".", result: notes.String()}, j.simulateWork(ctx, 80, "Gathering tips")
}

func readersForm(mostTips int) askHuman {
	return askHuman{
		Kind: board.Form, Prompt: "Who is the Sunday walk article for?",
		Details: "The writer gets these answers with the research." + signature,
		Fields: []form.Field{
			{Name: "readers", Label: "Readers", Type: form.TextField, Required: true, Default: form.TextValue("people who sit all week")},
			{Name: "tone", Label: "Tone", Type: form.ChoiceField, Required: true, Options: []string{string(warm), string(brisk), string(playful)}, Default: form.TextValue(string(warm))},
			{Name: "tips", Label: fmt.Sprintf("Number of tips, from 1 to %d", mostTips), Type: form.IntegerField, Default: form.TextValue(strconv.Itoa(usualTipCount))},
		},
	}
}

func write(ctx context.Context, j *job) (outcome, error) {
	if err := j.simulateWork(ctx, 30, "Reading the research"); err != nil {
		return outcome{}, err
	}
	if err := j.simulateWork(ctx, 70, "Drafting"); err != nil {
		return outcome{}, err
	}
	text := draft(j.article, j.input())
	if j.article.asks == board.Approval {
		return seekApproval(ctx, j, text)
	}
	return outcome{summary: "Drafted “" + headline(text) + "”.", result: text}, nil
}

func draft(a article, research string) string {
	v := cmp.Or(voices[tone(toneLine.in(research))], voices[warm])
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n\n", cmp.Or(angleLine.in(research), a.title))
	fmt.Fprintf(&text, v.opening+"\n\n", cmp.Or(readersLine.in(research), usualReaders))
	for i, tip := range tipLine.all(research) {
		fmt.Fprintf(&text, "%d. %s\n", i+1, tip)
	}
	text.WriteString("\n" + v.closing)
	return withPostscript(text.String(), noteLine.in(research))
}

func withPostscript(draft, note string) string {
	if note == "" {
		return draft
	}
	return draft + "\n\nP.S. " + note
}

// seekApproval asks the visitor to approve a draft. After a decline it asks once more, and after a second it cancels the article.
func seekApproval(ctx context.Context, j *job, text string) (outcome, error) {
	approval := askHuman{
		Kind: board.Approval, Prompt: "May I use this draft of the letter article?", ExactAction: text, Editable: true,
		Details: "To change any of it, open **Edit the action** below. Your version is the one that goes on." + signature,
	}
	q, err := j.ask(ctx, approval)
	if err == nil && q.State == board.Declined {
		approval.Prompt, approval.ExactAction = "Is the letter article better now?", withPostscript(text, clip(q.Answer.Note))
		approval.Details = "A script cannot rewrite, so I added your note as a postscript. " +
			"Edit it as you like, or decline again to drop the article." + signature
		q, err = j.ask(ctx, approval)
	}
	switch approved := q.Answer.ExactAction; {
	case err != nil:
		return outcome{}, err
	case q.State == board.Declined:
		_, err := client.Tool[reply](ctx, j.server, "cancel_task", cancelTask{Tasks: []string{j.task.Parent}})
		return outcome{status: board.Cancelled, summary: "Dropped the draft. You said: " + clip(q.Answer.Note)}, err
	case approved == "": // a reply has it whole or not at all
		return outcome{}, errors.New("the approved text is empty, or too long for one reply")
	case q.Answer.Edited:
		return outcome{summary: "You edited and approved “" + headline(approved) + "”.", result: approved}, nil
	default:
		return outcome{summary: "You approved “" + headline(approved) + "”.", result: approved}, nil
	}
}

func illustrate(ctx context.Context, j *job) (outcome, error) {
	if err := j.simulateWork(ctx, 30, "Reading the draft"); err != nil {
		return outcome{}, err
	}
	caption := cmp.Or(headline(j.input()), j.article.title)
	page := fmt.Sprintf("```%s\n\n  ~ %s ~\n```\n\n%s", j.article.picture, caption, j.input())
	return outcome{summary: "Drew a picture for “" + caption + "”.", result: page}, j.simulateWork(ctx, 70, "Drawing the picture")
}
