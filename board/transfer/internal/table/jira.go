package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
	"docket/board/transfer/internal/table/jiramarkup"
)

func readJira(t *table) error {
	t.warnOfCap(1000)
	t.unescapeFormulas(formulaSigns)
	t.dropRepeats()
	t.Name = t.commonValue(project)
	people, places := t.jiraPeople(), t.jiraPlaces()
	files, withFiles := 0, &tally{}
	err := t.each(func(r *record) {
		nameOf := func(account string) string {
			if people[account] == "" && isAccount(account) {
				r.warnOnce(r.task.Where, fmt.Sprintf("The file has no name for the account %.80s, so its id stands for it.", account))
			}
			return cmp.Or(people[account], account)
		}
		r.task.Origins = r.issueOrigins()
		r.task.Description = jiramarkup.Markdown(r.text(description), nameOf)
		if place, ok := places[r.take(rank)]; ok {
			r.task.Place = place
		}
		r.task.Labels = r.labels()
		r.task.Comments = r.comments()
		for i := range r.task.Comments {
			c := &r.task.Comments[i]
			c.By.Name, c.Body = nameOf(c.By.Name), jiramarkup.Markdown(c.Body, nameOf)
			if c.At.IsZero() {
				r.warn("A comment does not start with a date that can be read, so it is kept whole, without an author.")
			}
		}
		r.placeJira()
		if n := r.keepAttachments(); n > 0 {
			files += n
			withFiles.add(r.task.Where)
		}
	})
	if files > 0 {
		t.Warn("", "An export does not hold attached files (%d, in %s). Their names and addresses are kept as fields.", files, withFiles)
	}
	t.link()
	t.sortIssues()
	return err
}

// placeJira puts the issue in a column. It goes by the status's category (To Do, In
// Progress or Done), since teams make up their own statuses.
func (r *record) placeJira() {
	c := source.ColumnFor(r.take(status))
	if kind, ok := jiraCategories[source.Word(r.value(category))]; ok {
		r.take(category)
		if kind.Ends == "" || c.Ends == "" {
			c.Ends, c.Stage = kind.Ends, kind.Stage
		}
	}
	if reason := r.value(resolution); c.Ends == board.Completed && (source.ColumnFor(reason).Ends == board.Cancelled || jiraCancelledResolutions[source.Word(reason)]) {
		c = board.PortableColumn{Name: reason, Ends: board.Cancelled}
	}
	if r.place(c); c.Ends != "" {
		r.task.Ending = board.PortableOutcome{At: r.takeTime(completed), Summary: r.take(resolution)}
	}
}

func (r *record) keepAttachments() (n int) {
	for c := range r.all(attachment) {
		_, _, file := cutComment(c.text)
		source.Keep(&r.task, r.name(c.column), strings.Replace(file, ";http", " http", 1))
		n++
	}
	return n
}

// findJiraBlocks finds the columns of blocking links, such as "Inward issue link (Blocks)". Jira translates the direction in many
// ways, but not the type in brackets.
func (t *table) findJiraBlocks(settled map[field]bool) {
	for i, name := range t.names {
		before, kind := cutBracket(name)
		if kind = source.Word(kind); kind != "blocks" && kind != "blocker" || t.bases[i] == ByChoice {
			continue
		}
		for word := range strings.FieldsSeq(source.Word(before)) {
			if f := jiraDirections[word]; !settled[f] {
				t.fields[i], t.bases[i] = cmp.Or(t.fields[i], f), ByName
			}
		}
		if t.fields[i] == 0 {
			t.warnOnce("", fmt.Sprintf("The direction of the links in %q is not known, so they are kept as fields. Choose it with --field blocked-by=HEADER or --field blocks=HEADER.", name))
		}
	}
}

// isAccount tells Jira Cloud's ids from the user names of Jira Data Center, and from issues' numbers.
func isAccount(text string) bool { return len(text) >= 24 && !strings.ContainsAny(text, " @.") }

// jiraPeople maps account ids to names, since comments and mentions have only the ids. In every language, a run of columns of names
// (Watchers, Watchers) is followed by an equally long run of their ids (Watchers Id, Watchers Id).
func (t *table) jiraPeople() map[string]string {
	namesAt := make([]int32, len(t.names))
	for start, end := 0, 0; start < len(t.names); start = end {
		for end < len(t.names) && t.names[end] == t.names[start] {
			end++
		}
		ids := slices.Contains(strings.Fields(source.Word(t.names[start])), "id")
		for i := start; i < end; i++ {
			if namesAt[i] = -1; ids {
				namesAt[i] = int32(i - (end - start))
			}
		}
	}
	people := map[string]string{}
	for _, r := range t.rows {
		for _, c := range r.cells {
			if namesAt[c.column] >= 0 && isAccount(c.text) && people[c.text] == "" {
				people[c.text] = fmt.Sprintf("%.100s", line(r.at(namesAt[c.column]))) // every mention repeats it
			}
		}
	}
	return people
}

// jiraPlaces maps each of Jira's ranks to a card position. Ranks are texts that sort in the board's order.
func (t *table) jiraPlaces() map[string]int {
	if !t.has(rank) {
		return nil
	}
	ranks := make([]string, len(t.rows))
	for i, r := range t.rows {
		ranks[i] = t.peek(r, rank)
	}
	slices.Sort(ranks)
	places := make(map[string]int, len(ranks))
	for i, rank := range ranks {
		places[rank] = i
	}
	places[""] = len(ranks)
	return places
}
