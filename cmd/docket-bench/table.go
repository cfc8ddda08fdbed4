package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// table is what one part found.
type table struct {
	title string
	// columns name the figures that follow each row's name.
	columns []string
	rows    []row
	notes   []string
}

type row struct {
	name    string
	figures []string
	target  target
}

// target is empty for a row that only informs.
type target struct{ text, verdict string }

const (
	// blank is for a figure that has no meaning in its row, and notReported for one that this system or server does not give.
	blank       = "-"
	notReported = "not reported"
)

func judge(text string, met bool) target {
	if met {
		return target{text, "met"}
	}
	return target{text, "MISSED"}
}

func (t *table) add(name string, against target, figures ...string) {
	t.rows = append(t.rows, row{name, figures, against})
}

// addMemory adds a row whose target is to stay under limit megabytes.
func (t *table) addMemory(name string, bytes uint64, known bool, limit uint64) {
	text := fmt.Sprintf("under %d MB", limit)
	if known {
		t.add(name, judge(text, bytes < limit*megabyte), megabytes(bytes))
	} else {
		t.add(name, target{text: text}, notReported)
	}
}

func (t *table) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

func (t *table) print(out io.Writer, part string) error {
	var cells, text strings.Builder
	w := tabwriter.NewWriter(&cells, 0, 0, 3, ' ', 0)
	for _, r := range append([]row{{"", t.columns, target{text: "target"}}}, t.rows...) {
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", r.name, strings.Join(r.figures, "\t"), r.target.text, r.target.verdict)
	}
	if err := w.Flush(); err != nil {
		return err
	}
	fmt.Fprintf(&text, "\n%s: %s\n", part, t.title)
	for line := range strings.Lines(cells.String()) {
		fmt.Fprintln(&text, strings.TrimRight(line, " \n"))
	}
	for _, note := range t.notes {
		fmt.Fprintln(&text, " ", note)
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// english puts commas in large numbers.
var english = message.NewPrinter(language.English)

func count[T ~int | ~float64](n T) string { return english.Sprintf("%.0f", float64(n)) }

func ratio(r float64) string { return english.Sprintf("%.2f", r) }

func millis(d time.Duration) string { return english.Sprintf("%.2f ms", d.Seconds()*1000) }

const megabyte = 1e6

func megabytes(bytes uint64) string { return english.Sprintf("%.1f MB", float64(bytes)/megabyte) }
