// Package jiramarkup turns Jira's wiki markup into Markdown. What it does not know stays as text.
//
// [Markdown] cuts the text at block macros such as {code}, and converts the rest line by line: first headings, lists and tables, then
// the bold text, links and images within each line.
package jiramarkup

import (
	"regexp"
	"strings"
)

// Markdown converts a description or a comment. nameOf gives the name of an account that is mentioned.
func Markdown(text string, nameOf func(account string) string) string {
	d := document{nameOf: nameOf}
	for text = strings.ReplaceAll(text, "\r\n", "\n"); text != ""; {
		before, name, options, after := cutMacro(text)
		d.prose(before)
		switch text = after; name {
		case "code", "noformat":
			var code string
			code, text, _ = strings.Cut(after, "{"+name+"}")
			d.code(code, options)
		case "quote", "panel":
			d.gap()
			d.quoted = !d.quoted
			if title := option(options, "title"); title != "" {
				d.write("**" + d.inline(title) + "**")
			}
		}
	}
	return strings.TrimSpace(d.out.String())
}

var macro = regexp.MustCompile(`^\{(code|noformat|quote|panel)(?::([^{}\n]*))?\}`)

// cutMacro finds the next macro that sets a block apart. They can stand anywhere in a line.
func cutMacro(text string) (before, name, options, after string) {
	for i := range len(text) {
		if text[i] == '{' && (i == 0 || text[i-1] != '{' && text[i-1] != '\\') {
			if m := macro.FindStringSubmatch(text[i:]); m != nil {
				return text[:i], m[1], m[2], text[i+len(m[0]):]
			}
		}
	}
	return text, "", "", ""
}

func option(options, name string) string {
	for o := range strings.SplitSeq(options, "|") {
		if value, ok := strings.CutPrefix(o, name+"="); ok {
			return value
		}
	}
	return ""
}

type document struct {
	out    strings.Builder
	nameOf func(string) string
	// quoted is set inside a quote or panel, and started once that has a line.
	quoted, started bool
	// wantsGap puts an empty line before the next one.
	wantsGap bool
	// width is that of the table that is being written, or zero.
	width int
}

func (d *document) gap() { d.wantsGap, d.width = true, 0 }

func (d *document) write(line string) {
	if d.wantsGap && d.quoted && d.started {
		d.out.WriteString(">\n")
	} else if d.wantsGap {
		d.out.WriteString("\n")
	}
	if d.quoted {
		d.out.WriteString("> ")
	}
	d.out.WriteString(line)
	d.out.WriteString("\n")
	d.wantsGap, d.started = false, d.quoted
}

func (d *document) code(code, options string) {
	language, _, _ := strings.Cut(options, "|")
	if strings.ContainsAny(language, "=` ") || language == "none" {
		language = strings.Trim(option(options, "language"), "` ")
	}
	fence := strings.Repeat("`", max(3, longestTicks(code)+1))
	d.gap()
	if title := option(options, "title"); title != "" {
		d.write(title)
	}
	d.write(fence + language)
	for line := range strings.SplitSeq(strings.Trim(code, "\n"), "\n") {
		d.write(line)
	}
	d.write(fence)
	d.gap()
}

func longestTicks(text string) (longest int) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}

func (d *document) prose(text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if d.width > 0 && !strings.HasPrefix(line, "|") {
			d.gap()
		}
		switch first, rest, _ := strings.Cut(line, " "); {
		case line == "":
			d.gap()
		case len(line) >= 3 && line[0] == 'h' && '1' <= line[1] && line[1] <= '6' && line[2] == '.':
			d.write(strings.Repeat("#", int(line[1]-'0')) + " " + d.inline(strings.TrimSpace(line[3:])))
		case first == "bq.":
			d.write("> " + d.inline(rest))
			d.gap()
		case len(line) >= 4 && strings.Trim(line, "-") == "":
			d.gap() // or it would underline the line above as a heading
			d.write("---")
		case rest != "" && strings.Trim(first, "*#-") == "" && !strings.HasPrefix(first, "--"):
			d.write(bullet(first) + d.inline(strings.TrimSpace(rest)))
		case line[0] == '|' && strings.Trim(line, "| ") != "":
			d.tableRow(line)
		default:
			for part := range strings.SplitSeq(d.inline(line), "\n") {
				if part = strings.TrimSpace(part); part != "" {
					d.write(part)
				}
			}
		}
	}
}

var indents, bullets = strings.NewReplacer("#", "   ", "*", "  ", "-", "  "), strings.NewReplacer("#", "1. ", "*", "- ", "-", "- ")

// bullet indents an item by the width of the markers of the lists that hold it.
func bullet(marks string) string {
	return indents.Replace(marks[:len(marks)-1]) + bullets.Replace(marks[len(marks)-1:])
}

var bars = strings.NewReplacer(`\|`, "\x00", "||", "|", "\n", " ")

func (d *document) tableRow(line string) {
	// Inline markup is converted first, since links have bars too. NUL stands in for an escaped bar while the row is split.
	converted := bars.Replace(d.inline(line))
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(converted, "|"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), "\x00", `\|`)
	}
	row, rule := "| "+strings.Join(cells, " | ")+" |", strings.Repeat("| --- ", len(cells))+"|"
	switch {
	case len(cells) <= d.width:
		d.write(row)
		return
	case strings.HasPrefix(line, "||"):
		d.gap()
		d.write(row)
		d.write(rule)
	default: // Markdown has no table without a header, and hides cells that are beyond it
		d.gap()
		d.write(strings.Repeat("| ", len(cells)) + "|")
		d.write(rule)
		d.write(row)
	}
	d.width = len(cells)
}
