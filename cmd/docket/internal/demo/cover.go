package demo

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"docket/cmd/docket/internal/client"
)

const designerName = "Scripted designer"

// designer's task is the one that the visitor redirects. It goes on until a message comes.
var designer = role{
	designerName, "cover", "Draw the magazine’s cover",
	"The designer has started on a lighthouse. Tell it otherwise: write “Draw a cat” or “Draw a boat” below, and press **Send to " + designerName + "**.",
	drawCover,
}

const firstSubject = "lighthouse"

var coverPictures = map[string]string{
	firstSubject: `
  --  _A_  --
 ---  |o|  ---
      |=|
     /===\
 ~~~/_____\~~~`,
	"cat": `
    /\_/\
   ( o.o )
    > ^ <  _
   /     \/ /
   \_|_|_/_/`,
	"boat": `
       |\
      /| \
     /_|__\
   \-------/
 ~~~\_____/~~~`,
}

var (
	subjectWord = regexp.MustCompile(`\b(lighthouse|cat|boat)s?\b`)
	// ruledOut matches such words as "not a cat" and "instead of the lighthouse".
	ruledOut = regexp.MustCompile(`\b(no|not|don['’]t|instead of|rather than) (draw |want )?(a |the )?` + subjectWord.String())
)

// cover is what the designer is drawing.
type cover struct{ subject, lettering string }

// follow changes the cover as a message asks, and returns the designer's answer.
func (c *cover) follow(message string) string {
	asked := subjectWord.FindAllStringSubmatch(ruledOut.ReplaceAllString(strings.ToLower(message), ""), -1)
	if len(asked) == 0 {
		*c = cover{lettering: clip(message)}
		return "A script can draw only a lighthouse, a cat or a boat, so I am putting your words on the cover instead."
	}
	*c = cover{subject: asked[len(asked)-1][1]}
	return "A " + c.subject + " it is."
}

func (c cover) String() string {
	if c.subject == "" {
		return "your words"
	}
	return "a " + c.subject
}

func (c cover) page() string {
	picture := cmp.Or(coverPictures[c.subject], "\n  “"+c.lettering+"”")
	return fmt.Sprintf("```\n DEMO MAGAZINE\n%s\n```", picture)
}

func drawCover(ctx context.Context, j *job) (outcome, error) {
	// The designer learns of a message as a model would: from the reply to one of its own progress reports.
	// The report stays the same, since each change would add a line of history above the message box.
	for len(j.unread) == 0 {
		if err := j.simulateWork(ctx, 40, "Drawing a lighthouse. Prefer a cat or a boat? Open this task and tell me."); err != nil {
			return outcome{}, err
		}
		client.Sleep(ctx, 20*time.Millisecond) // so that the loop does not spin when there is no pace
	}
	var c cover
	for len(j.unread) > 0 {
		if err := j.answerMessages(ctx, c.follow); err != nil {
			return outcome{}, err
		}
		for range 3 {
			if err := j.simulateWork(ctx, 70, "Drawing "+c.String()+", as you asked"); err != nil {
				return outcome{}, err
			}
		}
	}
	return outcome{summary: "Drew " + c.String() + " on the cover, as you asked.", result: c.page()}, nil
}
