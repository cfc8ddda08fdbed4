package source

import (
	"regexp"
	"strings"
	"unicode"

	"docket/board"
	"docket/board/internal/terms"
)

// Word normalises a name for look-up, by dropping letter case, accents, punctuation and emoji: "✅ À faire!" becomes "a faire".
func Word(name string) string {
	// In Turkish, I is the capital of ı.
	plain := strings.ReplaceAll(terms.Plain(name), "ı", "i")
	return strings.Join(strings.FieldsFunc(plain, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number) }), " ")
}

// Words builds a map from each [Word] to its meaning, given a comma-separated list of names for each meaning.
func Words[T comparable](lists map[T]string) map[string]T {
	table := map[string]T{}
	for meaning, list := range lists {
		for name := range strings.SplitSeq(list, ",") {
			table[Word(name)] = meaning
		}
	}
	return table
}

// WordSet is [Words] for one list.
func WordSet(list string) map[string]bool { return Words(map[bool]string{true: list}) }

// statusWords maps a status's name to its meaning. Only a whole name matches, since "Not done" and "Done by Friday" have not ended.
//
//nolint:misspell // several languages
var statusWords = Words(map[board.PortableColumn]string{
	{Ends: board.Completed}: "done, complete, completed, closed, resolved, finished, fixed, shipped, released, terminé, terminée, terminé(e), fait, " +
		"hecho, listo, resuelto, resuelta, cerrado, cerrada, completada, résolu, fermé, abgeschlossen, geschlossen, concluída, resolvido, completato, fatto, voltooid, afgerond, " +
		"finalizado, finalizada, terminado, completado, erledigt, fertig, concluído, feito, gereed, klaar, ferdig, 완료, 完了, 完成, 已完成, готово, " +
		"terminada, hecha, realizado, realizada, feita, finalisé, achevé, completata, klart, færdig, valmis, hotovo, zrobione, zakończone, ukończone, tamamlandı, bitti, selesai, " +
		"hoàn thành, выполнено, выполнена, завершено, завершена, сделано, закрыта, закрыто, решена, виконано, 완료됨, 済, 済み, 完了済み, 対応済み",
	{Ends: board.Cancelled}: "cancelled, canceled, won't do, wont do, won't fix, wontfix, not planned, duplicate, rejected, abandoned, dropped, obsolete, removed, " +
		"annulé, annulée, cancelado, cancelada, abgebrochen, annullato, iptal, отменено, отменена, 취소, 취소됨, 中止, 已取消",
	{Ends: board.Failed}: "failed",
	{Stage: board.ActiveStage}: "in progress, doing, started, active, wip, in review, review, code review, testing, in testing, qa, in development, " +
		"inprogress, in process, ongoing, working, working on it, in test, under review, en proceso, en revisión, in bearbeitung, em progresso, " +
		"en cours, en curso, en progreso, in arbeit, em andamento, bezig, 진행 중, 진행중, 進行中, 进行中, в работе, " +
		"in corso, w trakcie, w toku, devam ediyor, в процессе, 진행, 対応中, 作業中",
})

// ColumnFor reads what the name of a list or a status plainly means. Any other name is a backlog column.
func ColumnFor(name string) board.PortableColumn {
	c, ok := statusWords[Word(name)]
	if c.Name = name; !ok {
		c.Stage = board.BacklogStage
	}
	return c
}

var priorityWords = Words(map[board.Priority]string{
	board.Urgent: "urgent, highest, critical, blocker, p0, urgente, critique, crítica, kritisch, 긴급",
	board.High:   "high, major, p1, must, must have, haute, élevée, alta, alto, hoch, hoog, høy, 높음, 高",
	board.Normal: "normal, medium, none, no priority, p2, should, should have, med, mediana, moyenne, media, medio, mittel, gemiddeld, middels, 보통, 中",
	board.Low:    "low, lowest, minor, trivial, p3, p4, could, could have, nice to have, basse, faible, baja, bajo, baixa, niedrig, laag, lav, 낮음, 低",
})

// numbered is the start of a name such as "P2-High" or "1 - Critical".
var numbered = regexp.MustCompile(`^p?\d `)

// IsPriority reports whether a name is that of a priority.
func IsPriority(name string) bool {
	return priorityWords[numbered.ReplaceAllString(Word(name), "")] != ""
}

// IsOnlyPriority reports whether a name can hardly be anything but a priority. High and Low may also be risks or efforts.
func IsOnlyPriority(name string) bool { return onlyPriorities[Word(name)] }

var onlyPriorities = WordSet("urgent, urgente, p0, must have, should have, could have, 긴급")

// SetPriority sets the task's priority from a name such as "Major" or "P1". A name that is not Docket's own is also kept as a source field.
func SetPriority(t *board.PortableTask, name string) {
	word := Word(name)
	if t.Priority = priorityWords[numbered.ReplaceAllString(word, "")]; string(t.Priority) != word {
		Keep(t, "Priority", name)
	}
}
