package transfer_test

import (
	"strings"
	"testing"

	"docket/board"
	"docket/board/transfer"
)

func TestJiraExportIsRead(t *testing.T) {
	p := read(t, fixture(t, "jira/english.csv"))
	mustPrint(t, "project", p.Source+" "+p.Name, "Jira Bakery")
	mustPrint(t, "cards", fullCards(p), `BAK-1 | Open the shop | To Do | normal
BAK-2 | Buy an oven | Installed | urgent | under 9000 | ended 2026-03-03 12:30:00
BAK-3 | Bake a test loaf | Proving | high | Ines Duarte | 2026-04-01 | bread+trial | under BAK-1 | after BAK-2
BAK-4 | Paint the van | Won't Do | low | under BAK-1 | after OPS-9 | after BAK-2 | ended 2026-03-06 00:10:00`)
	mustPrint(t, "columns", p.Columns, "[{To Do  backlog 0} {Proving  active 0} {Won't Do cancelled  0} {Installed completed  0}]")
	mustPrint(t, "places", eachTask(p, func(t board.PortableTask) int { return t.Place }), "[3 1 2 0]")
	mustPrint(t, "description", p.Tasks[2].Description, "## Steps\n1. Mix **well**\n1. Wait")
	const unedited = "0001-01-01 00:00:00 +0000 UTC"
	mustPrint(t, "comments", p.Tasks[2].Comments, "[{ Ola Berg 2026-03-03 19:31:00 +0000 UTC Rye; spelt; ask @Ines Duarte "+unedited+" []} "+
		"{ 5f00000000000000000000cc 2026-03-04 08:00:00 +0000 UTC Agreed "+unedited+" []}]")
	mustPrint(t, "kept", p.Tasks[1].SourceFields, "[{Priority Highest} {Attachment quote.pdf https://jira.example/1} {Issue key BAK-2} {Issue id 10002} "+
		"{Issue Type Task} {Project name Bakery} {Outward issue link (Relates) BAK-1}]")
	mustWarnOnly(t, p, "row 3: The file has no name for the account 5f00000000000000000000cc", "An export does not hold attached files (1, in row 4)", `row 5: It blocks "OPS-7"`)
}

func TestJiraExportIsReadInOtherLanguages(t *testing.T) {
	p := read(t, fixture(t, "jira/french.csv"))
	mustPrint(t, "cards", fullCards(p), "PAN-1 | Pétrir la pâte | À faire\nPAN-2 | Livrer le pain | Livré | 2026-08-03 | after PAN-1")
	mustPrint(t, "columns", p.Columns, "[{À faire  backlog 0} {Livré completed  0}]")
	mustPrint(t, "created", p.Tasks[1].CreatedAt, "2026-02-19 19:31:00 +0000 UTC")

	p = read(t, "Resumen,Clave de incidencia,ID de la incidencia,Estado,Principal,Clave principal,Fecha de vencimiento,Otro (Blocks)\n"+
		"Horno,PAN-1,7,Finalizada,,,21/abr/26 12:00 AM,\nLeña,PAN-2,8,Por hacer,7,PAN-1,,PAN-1\n")
	mustPrint(t, "cards", fullCards(p), "PAN-1 | Horno | Finalizada | 2026-04-21\nPAN-2 | Leña | Por hacer | under PAN-1")
	mustWarnOnly(t, p, `The direction of the links in "Otro (Blocks)" is not known`)
}

func TestJiraStatusThatEndsOnlySomeIssuesBecomesTwoColumns(t *testing.T) {
	p := read(t, "Summary,Issue key,Status,Status Category\na,A-1,Resolved,In Progress\nb,B-2,Resolved,Done\n")
	mustPrint(t, "columns", p.Columns, "[{Resolved  active 0} {Resolved (completed) completed  0}]")
}

func TestJiraExportsThatWereJoinedGiveEachIssueOnce(t *testing.T) {
	file := fixture(t, "jira/french.csv")
	p := read(t, file+file)
	mustPrint(t, "titles", titles(p), "Pétrir la pâte|Livrer le pain")
	mustWarnOnly(t, p, "row 5: Left out, since it repeats PAN-2 of row 2", "row 6: Left out")
}

func TestJiraIssueIsKnownAgainButNotTakenForAnotherSites(t *testing.T) {
	const header = "Summary,Issue key,Issue id,Created\n"
	for row, want := range map[string]string{
		"Renamed,SCRUM-1,10000,02/Mar/26 1:05 PM":    "1",
		"Oven,SCRUM-1,10000,02/Mar/26 7:05 PM":       "1",
		"Other site,SCRUM-1,10000,09/Jan/25 8:00 AM": "0",
	} {
		mustPrint(t, row, knownAgain(t, header+"Oven,SCRUM-1,10000,02/Mar/26 1:05 PM", header+row), want)
	}
}

func TestJiraExportThatIsCutOffIsRefused(t *testing.T) {
	file := fixture(t, "jira/english.csv")
	for _, at := range []string{"# Wait", "Installed"} {
		start, _, _ := strings.Cut(file, at)
		mustRefuseFile(t, start, transfer.Options{}, "cut off")
	}
}

func TestJiraAttachmentsGiveOneWarning(t *testing.T) {
	file := "Summary,Issue key,Attachment,Attachment\n"
	for _, n := range "1234567" {
		file += "a,A-" + string(n) + ",a.png,b.png\n"
	}
	mustWarnOnly(t, read(t, file), "An export does not hold attached files (14, in row 2, row 3, row 4, row 5, row 6 and 2 more)")
}
