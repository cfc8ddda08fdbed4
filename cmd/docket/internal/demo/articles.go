package demo

import (
	"slices"

	"docket/board"
)

// article is what the script knows about one subject. Its tips are suggestions, so that the demo makes no claims of fact.
type article struct {
	title string
	// short goes in the titles of its steps.
	short string
	// asks is the one kind of question that the visitor gets about it.
	asks    board.QuestionKind
	angles  []angle
	picture string
}

type angle struct {
	headline string
	tips     []string
}

var articles = []article{
	{
		title: "Herbs on a windowsill", short: "herbs", asks: board.Choice,
		angles: []angle{
			{"Start with one pot", []string{
				"Pick the herb that you buy most often.", "Give it your brightest window.", "Add a second pot once the first looks happy.",
			}},
			{"Grow your own tea", []string{
				"Begin with mint, in a pot of its own.", "Pick a few leaves while the kettle boils.", "Keep a cup for whoever drops by.",
			}},
			{"A pizza garden", []string{
				"Put basil and oregano side by side.", "Keep scissors next to the pots.", "Scatter the leaves just before you eat.",
			}},
		},
		picture: `
    \ /     \|/     \ /
   \ | /   \\|//   \ | /
  __\|/__ __\|/__ __\|/__
  \     / \     / \     /
 __\___/___\___/___\___/__`,
	},
	{
		title: "A slow Sunday walk", short: "walk", asks: board.Form,
		angles: []angle{{"The walk with no destination", []string{
			"Turn down a street that you have never tried.", "Choose a colour, and look for it all the way.",
			"Sit on the first good bench.", "Come home past a bakery.",
		}}},
		picture: `
                  \ | /
     /\          -- O --
    /  \   /\     / | \
   /____\ /__\       o
 ____||____||_______/|\____`,
	},
	{
		title: "Writing a letter by hand", short: "letter", asks: board.Approval,
		angles: []angle{{"One page is plenty", []string{
			"Start with what you can see from your chair.", "Leave the crossings-out in.", "End with a question.",
		}}},
		picture: `
   _____________________
  |\                   /|
  |  \               /  |
  |    \____ <3 ___/    |
  |_____________________|`,
	},
}

func articleNamed(title string) (article, bool) {
	i := slices.IndexFunc(articles, func(a article) bool { return a.title == title })
	if i < 0 {
		return article{}, false
	}
	return articles[i], true
}

func (a article) headlines() (all []string) {
	for _, angle := range a.angles {
		all = append(all, angle.headline)
	}
	return all
}

// tipsFor returns the tips for a headline. A headline that the visitor made up gets the first angle's.
func (a article) tipsFor(headline string) []string {
	return a.angles[max(0, slices.Index(a.headlines(), headline))].tips
}

type tone string

const (
	warm    tone = "Warm"
	brisk   tone = "Brisk"
	playful tone = "Playful"
)

// voice is the sentences before and after the tips. The %s in opening is for the readers.
type voice struct{ opening, closing string }

var voices = map[tone]voice{
	warm:    {"This one is for %s. There is no hurry.", "That is all it takes. Enjoy it."},
	brisk:   {"For %s. Here is the plan.", "Now go."},
	playful: {"Calling %s: your mission begins here.", "Bonus points if you wear a hat."},
}
