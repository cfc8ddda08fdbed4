package table

import "docket/board/transfer/internal/source"

//nolint:misspell // several languages
const (
	// plainTitles head nothing but titles.
	plainTitles = "title, task title, task name, issue title, card name, card title, item name, story title, story name, feature name, " +
		"titre, título, titel, titolo, tittel, 제목, タイトル, 件名, 标题, заголовок"
	// nameWords head people as well as titles.
	nameWords = "name, nom, nombre, nome, naam, navn, 이름"
	// These name a column of ids or statuses only if the cells below look like that.
	looseIDs      = "item, issue, ticket, task, story, user story, action, action item, requirement"
	looseStatuses = "stage, progress, phase, workflow, étape, etapa, fortschritt"
)

var (
	plainTitleNames  = source.WordSet(plainTitles)
	personNames      = source.WordSet(nameWords)
	looseIDNames     = source.WordSet(looseIDs)
	looseStatusNames = source.WordSet(looseStatuses)
)

//nolint:misspell // several languages
var spreadsheetNames = newVocabulary(map[field]string{
	title: plainTitles + ", " +
		"task, tâche, tarea, tarefa, aufgabe, taak, oppgave, 작업, 업무, 할 일, タスク, タスク名, 任务, 任务名称, задача, " +
		"summary, résumé, resumen, resumo, zusammenfassung, 요약, assignment, subject, " + nameWords + ", 名称, название, " +
		"user story, user stories, historia de usuario, história de usuário, product backlog item, backlog item, work item, action item, " +
		"requirement, requisito, requerimiento, tasks, story, stories, item, issue, feature, activity, actividad, atividade, action, todo, to do, " +
		"deliverable, product backlog, task description, description, descripción, descrição, beschreibung, omschrijving",
	id: "id, key, task id, issue id, issue key, item id, story id, user story id, us id, card id, ticket id, work item id, " +
		"#, number, nr, n°, task no, task number, ref, 번호, " + looseIDs,
	description: "description, task description, card description, descripción, descrição, descrizione, beschreibung, omschrijving, beschrijving, " +
		"beskrivelse, 설명, 説明, 描述, описание, details, body, content, 내용, user story, summary, notes, note",
	status:   "status, state, task status, current status, statut, état, estado, stato, situação, 상태, ステータス, 状态, статус, " + looseStatuses,
	list:     "column, board column, list, list name, section/column, bucket name, lane",
	priority: "priority, prio, prioritization, priorité, prioridad, prioridade, priorità, priorität, prioriteit, prioritet, 우선순위, 優先度, 优先级, приоритет",
	assignee: "assignee, assigned to, assigned, assignees, owner, task owner, responsible, who, resource names, responsable, assigné à, asignado a, responsável, " +
		"verantwortlich, zuständig, bearbeiter, eigenaar, ansvarlig, 담당자, 担当者, 负责人, исполнитель",
	creator: "created by, creator, reporter, reported by, author, requester, requested by",
	due: "due, due date, due on, due by, date due, deadline, target date, by when, échéance, date d'échéance, date limite, fecha límite, fecha de vencimiento, " +
		"vencimiento, prazo, data limite, scadenza, fällig, fällig am, fälligkeitsdatum, frist, 마감일, 기한, 期限, 截止日期, срок",
	created:   "created, created at, created on, created date, date created, creation date, created time",
	updated:   "updated, updated at, updated on, last updated, modified, last modified",
	completed: "ended, completed at, completed on, completed date, date completed, completed, complete, done, finished, closed at, resolved, erledigt",
	archived:  "archived",
	rank:      "card position",
	project:   "project, project name",
	checklist: "checklist",
	outcome:   "outcome",
	result:    "result",
	labels:    "labels, label, tags, tag, étiquettes, etiquetas, 라벨, 태그",
	parent:    "parent, parent id, parent key, parent task, parent issue, parent item",
	blockedBy: "blocked by, depends on, dependencies, dependency, predecessor, predecessors, predecessor id, blockers, dependencias",
	blocks:    "blocks, blocking, successor, successors, successor id",
	comment:   "comment, comments, commentaire, commentaires, comentario, comentarios, kommentar, kommentare",
})

// nameStems are parts of names. Each only hints at a field, which the column's cells must bear out.
//
//nolint:misspell // several languages
var nameStems = map[field]map[string]bool{
	title: source.WordSet("title, titre, titel, título, task, content, summary, subject, activit, actividad, atividade, attività, tâche, tarea, tarefa, aufgabe, " +
		"zadani, görev, задач, назван, наименован, тема, 작업, 업무, 제목, 할 일, 항목, タスク, 作業, 件名, 課題, 任务, 任務, 名称, 事项"),
	id:          source.WordSet("id, identif, key, code, código, no, nr, numer, number, wbs, номер, 번호, 番号, 编号, 序号"),
	description: source.WordSet("descri, detail, détail, detalle, detalhe, beschreib, opis, açıklama, описан, 설명, 내용, 説明, 内容, 詳細, 描述"),
	status:      source.WordSet("status, state, statut, état, estado, estatus, stato, situa, progres, avance, durum, статус, состоян, 상태, 진행, 진척, 状態, 状況, 状态, 進捗, 进度, ステータス"),
	priority:    source.WordSet("prior, öncelik, приоритет, 우선, 優先, 优先"),
	assignee: source.WordSet("assign, asign, owner, respons, encargad, atribu, verantwort, zuständig, toegewezen, odpowiedzial, sorumlu, " +
		"исполнител, ответствен, 담당, 担当, 负责, 負責"),
	due: source.WordSet("due, deadline, end, finish, target, fin, fim, ende, échéance, límite, vencim, prazo, entrega, termin, fällig, bitiş, " +
		"срок, дедлайн, окончан, 마감, 기한, 종료, 期限, 期日, 締切, 終了, 截止, 结束"),
	created:   source.WordSet("creat, créa, criaç, criad, erstell, созда, 생성, 등록, 作成, 创建"),
	updated:   source.WordSet("updat, modif, actualiz, atualiz, geändert, обновл, 수정, 更新"),
	completed: source.WordSet("done, complet, finished, closed, resolved, conclu, erledigt, выполнен, завершен, 완료, 完了, 完成"),
	labels:    source.WordSet("label, tags"),
	indent:    source.WordSet("indent, outline level"),
	parent:    source.WordSet("parent, epic, padre, pai, übergeordnet, родител, 상위, 親, 父"),
	blockedBy: source.WordSet("depend, blocked by, predec, prédéc, prereq, vorgänger, abhängig, зависи, предшеств, 선행, 의존, 先行, 依存, 前置, 依赖"),
	blocks:    source.WordSet("blocks, blocking, success, suces"),
}

// otherStems take a hint back: "Assigned by" is not the assignee, and "Planned completion" does not say that a task is done.
//
//nolint:misspell // several languages
var otherStems = map[field]map[string]bool{
	assignee: source.WordSet("by, por, par, von, id, team, group, department, response, 부서, 部署, 部门"),
	due:      source.WordSet("actual, real, réel, факт, 실제, 実績, 实际"),
	completed: source.WordSet("plan, planned, expect, estim, target, due, by, to, be, not, prev, prév, план, срок, " +
		"예정, 목표, 기한, 미완료, 予定, 期限, 未完, 计划, 预计"),
}

// bareDateNames say only that a column has dates. Beside tasks, that is when they are due.
var bareDateNames = source.WordSet("date, datum, fecha, data, дата, 날짜, 日付, 日期")
