package transfer_test

import (
	"testing"
	"time"

	"docket/board"
	"docket/board/transfer"
)

func TestTableDatesAreReadInManySpellings(t *testing.T) {
	const day, evening, none = "2026-03-14 00:00:00", "2026-03-14 19:05:00", "0001-01-01 00:00:00"
	for want, spellings := range map[string][]string{
		day: {"2026-03-14", "2026/3/14", "20260314", "14/03/2026", "3-14-26", "14 Mar 2026", "14-MAR-26", "Saturday, March 14th, 2026", "14. März 2026",
			"14 de marzo de 2026", "2026年3月14日", "2026. 3. 14.", "14 марта 2026 г.", "２０２６/０３/１４", "46095",
			"Mar 14, 26", "Mar-14-26", "March 14th '26", "14th Mar 26", "14. März 26", "14/mars./26", "14Mar26", "2026-Mar-14", "14. 3. 26", "14/Mar/26 12:00 AM"},
		evening: {"2026-03-14T19:05", "2026-03-14T20:05:00+01:00", "2026-03-14 15:35:00.000 -0330", "14/Mar/26 7:05 PM", "14/mar/26 7:05 p. m.",
			"14/3월/26 7:05 오후", "14/三月/26 7:05 下午", "Sat Mar 14 2026 12:05:00 GMT-0700 (Pacific Daylight Time)", "3/14/2026 7:05\u202fPM"},
		none: {"14 Mar", "March 2026", "30/02/2026", "13/13/2026", "before 14 Mar 2026", "14 jui 2026", "2026-03-14 25:00", "14 Mar 2026 7:05 PST", "5", "1.2.3",
			"Mar 14-15", "Mar 14 – 15", "March 14th-15th", "Mar 14/15", "Mar 14 & 15", "10-12 June", "10.-12. Juni", "10-12 June 2026", "14 Mar - 15",
			"3/14-15", "10-12/06", "10.-12.06.", "Mar 2026-27", "14 Mar at 10"},
	} {
		for _, text := range spellings {
			p, _ := readSheet(t, "Title\tCreated\na\t"+text+"\n", transfer.Options{Dates: transfer.DayFirst})
			mustPrint(t, text, p.Tasks[0].CreatedAt.Format(time.DateTime), want)
			if want == none {
				mustPrint(t, text, p.Tasks[0].SourceFields, "[{Created "+text+"}]")
				mustWarnOnly(t, p, "row 2: Created")
			}
		}
	}
}

func TestTableDatesThatCouldBeEitherAreRefusedUnlessSettled(t *testing.T) {
	const unclear, mixed = "Title,Due,Created\na,01/02/2026,31/01/2026\n", "Title,Due\na,01/02/2026\nb,13/02/2026\nc,02/14/2026\n"
	mustRefuseFile(t, unclear, transfer.Options{}, `"Due", as in "01/02/2026" (row 2). Say which comes first with --dates day-first or --dates month-first`)
	mustRefuseFile(t, mixed, transfer.Options{}, `the day first in "13/02/2026" (row 3) and the month first in "02/14/2026" (row 4)`)
	mustRefuseFile(t, "Summary,Issue key,Comment\na,A-1,01/02/26 10:00;ola;Hello\n", transfer.Options{}, "--dates day-first")
	for _, c := range []struct {
		file     string
		order    transfer.DateOrder
		want     string
		warnings []string
	}{
		{unclear, transfer.DayFirst, "[2026-02-01]", nil},
		{unclear, transfer.MonthFirst, "[2026-01-02]", nil},
		{mixed, transfer.MonthFirst, "[2026-01-02 2026-02-13 2026-02-14]", nil},
		{"Title,Due,Start\na,02/02/2026,01/02/2026\n", "", "[2026-02-02]", nil},
		{"Title,Due\na,01/02/2026\nb,13/02/2026\n", transfer.MonthFirst, "[2026-02-01 2026-02-13]", []string{`The column "Due" is read in the order of "13/02/2026"`}},
	} {
		p, err := tryRead(c.file, transfer.Options{Dates: c.order})
		if err != nil {
			t.Fatal(err)
		}
		mustPrint(t, c.file, eachTask(p, func(t board.PortableTask) string { return t.Due }), c.want)
		mustWarnOnly(t, p, c.warnings...)
	}
}

func TestTableDatesThatCouldStartWithTheYearAreWarnedOf(t *testing.T) {
	for _, days := range []string{"26-03-14\nb,26-12-25", "26/3/14", "26.03.27"} {
		mustWarnOnly(t, read(t, "Title,Due\na,"+days+"\n"), `Dates in the column "Due" are read with the year last, as in "26`)
	}
	for _, days := range []string{"26-03-2014", "14/3/26\nb,2/4/26", "12/25/26", "26.03.26"} {
		mustWarnOnly(t, read(t, "Title,Due\na,"+days+"\n"))
	}
	p, _ := tryRead("Title,Due\na,14/03/26\n", transfer.Options{Dates: transfer.DayFirst})
	mustPrint(t, "told", fullCards(p), "row 2 | a | Backlog | 2026-03-14")
	mustWarnOnly(t, p)
}
