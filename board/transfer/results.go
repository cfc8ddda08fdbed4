package transfer

import (
	"context"
	"io"
	"slices"
	"strings"

	"docket/board"
	"docket/board/results"
	"docket/board/transfer/internal/table"
)

// maxResultColumns is the most properties that get a column. The column Result holds every result whole.
const maxResultColumns = 100

// The properties' columns come between these.
var (
	stepHeadings   = []string{"Key", "Title", "Status", "Summary", "Who"}
	resultHeadings = []string{"Result", "Ended (UTC)"}
)

// WriteResults writes a task's subtasks, with their results, as a spreadsheet that Excel opens. It holds a few at a time.
func WriteResults(ctx context.Context, w io.Writer, b *board.Board, a board.Actor, task string) error {
	return b.ExportResults(ctx, a, task, func(all board.AllResults) error {
		columns := results.NewColumns(all.Schema, maxResultColumns)
		err := all.Walk(func(s board.StepResult) error {
			columns.Add(results.Parse(s.Result))
			return nil
		})
		if err != nil {
			return err
		}
		headings := slices.Concat(stepHeadings, propertyHeadings(columns.Names), resultHeadings)
		return table.WriteRows(w, headings, func(visit func([]table.Cell) error) error {
			return all.Walk(func(s board.StepResult) error { return visit(resultRow(s, columns.Names)) })
		})
	})
}

// propertyHeadings keeps a property such as status apart from the step's own column, by heading it "Result: status".
func propertyHeadings(names []string) (headings []string) {
	for _, name := range names {
		taken := slices.Concat(stepHeadings, resultHeadings, headings)
		for slices.ContainsFunc(taken, func(h string) bool { return strings.EqualFold(h, name) }) {
			name = "Result: " + name
		}
		headings = append(headings, name)
	}
	return headings
}

func resultRow(s board.StepResult, properties []string) (row []table.Cell) {
	var who string
	if s.Who != nil {
		who = s.Who.Name
	}
	for _, text := range []string{s.Key, s.Title, string(s.Status), s.Summary, who} {
		row = append(row, table.Cell{Text: text, IsText: true})
	}
	// Numbers are meant to be summed, whether they are properties or whole results.
	values := results.Parse(s.Result).Values
	for _, name := range properties {
		row = append(row, table.Cell{Text: values[name].Text(), IsText: !values[name].IsNumber()})
	}
	return append(row, table.Cell{Text: s.Result, IsText: !results.Value(s.Result).IsNumber()}, table.Cell{Text: utcTime(s.EndedAt)})
}
