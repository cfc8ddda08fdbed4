package backlogmd

import (
	"regexp"
	"strings"

	"docket/board"
	"docket/board/transfer/internal/source"
)

var (
	markerPattern = regexp.MustCompile(`^<!-- (SECTION:\w+|AC|DOD|COMMENTS):(BEGIN|END) -->$`)
	itemPattern   = regexp.MustCompile(`^(?:[-*+]|\d+\.)\pZ+\[([\pZxX])\]\pZ+(?:#\d+\pZ+)?(\S.*)$`)
	headingStart  = regexp.MustCompile(`^##?[\t\pZ]`)
	blockStart    = regexp.MustCompile("^([-*+] |\\d+\\. |#|```|~~~|<!--|\\|)")
)

// body sorts a task's lines into acceptance criteria, comments and the rest, which is its description.
type body struct {
	description strings.Builder
	comments    []string
	items       []item

	marked   string // the name of the open pair of markers
	fence    string // what closes the open block of code
	criteria bool   // whether the section is the acceptance criteria
	heading  string // held back until its section proves to have something left
	inItem   bool
}

type item struct {
	lines []string
	done  bool
}

// readBody fills in a task's description, checklist and comments from the Markdown after its front matter.
func (r *reader) readBody(t *board.PortableTask, text string) {
	var b body
	for line := range strings.SplitSeq(text, "\n") {
		b.add(line)
	}
	for _, item := range b.items {
		t.Checklist = append(t.Checklist, board.ChecklistItem{Text: strings.Join(item.lines, " "), Done: item.done})
	}
	if rest := r.addComments(t, b.comments); rest != "" {
		r.Warn(t.Where, "Text among its comments is not laid out as one, and is kept in the description.")
		b.description.WriteString("\n## Comments\n\n" + rest)
	}
	t.Description = strings.TrimSpace(b.description.String())
}

func (b *body) add(line string) {
	trimmed, continues := strings.TrimSpace(line), b.inItem
	b.inItem = false
	marker := markerPattern.FindStringSubmatch(trimmed)
	switch {
	case marker != nil && marker[2] == "END" && marker[1] == b.marked:
		b.marked, b.fence = "", ""
	case b.marked == "COMMENTS":
		b.comments = append(b.comments, line)
	case b.fence != "":
		if strings.HasPrefix(trimmed, b.fence) && strings.Trim(trimmed, b.fence[:1]) == "" {
			b.fence = ""
		}
		b.describe(line)
	case opensFence(trimmed) != "":
		b.fence = opensFence(trimmed)
		b.describe(line)
	case marker != nil:
		if marker[2] == "BEGIN" && (b.marked == "" || !strings.HasPrefix(marker[1], "SECTION")) {
			b.marked = marker[1]
		}
	case b.marked == "" && headingStart.MatchString(line):
		title := source.Word(line)
		b.criteria, b.heading = strings.HasPrefix(title, "acceptance criteria"), ""
		if b.criteria || title == "comments" {
			b.heading = line
		} else if title != "description" || b.description.Len() > 0 {
			b.describe(line)
		}
	case b.marked == "AC" || b.marked == "" && b.criteria:
		b.addCriterion(line, trimmed, continues)
	default:
		b.describe(line)
	}
}

func opensFence(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(line, line[:1])
	if strings.Contains(rest, "`") {
		return ""
	}
	return line[:len(line)-len(rest)]
}

func (b *body) addCriterion(line, trimmed string, continues bool) {
	if match := itemPattern.FindStringSubmatch(trimmed); match != nil {
		b.items, b.inItem = append(b.items, item{[]string{match[2]}, strings.EqualFold(match[1], "x")}), true
	} else if continues && trimmed != "" && (line[0] == ' ' || line[0] == '\t') && !blockStart.MatchString(trimmed) {
		last := &b.items[len(b.items)-1]
		last.lines, b.inItem = append(last.lines, trimmed), true
	} else {
		b.describe(line)
	}
}

func (b *body) describe(line string) {
	blank := strings.TrimSpace(line) == ""
	if blank && b.fence == "" && (b.heading != "" || b.description.Len() == 0 || strings.HasSuffix(b.description.String(), "\n\n")) {
		return
	}
	if b.heading != "" {
		b.description.WriteString(b.heading + "\n\n")
		b.heading = ""
	}
	b.description.WriteString(line)
	b.description.WriteByte('\n')
}
