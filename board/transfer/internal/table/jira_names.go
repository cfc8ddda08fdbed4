package table

import (
	"docket/board"
	"docket/board/transfer/internal/source"
)

// Jira writes its headers in the language of whoever exports.
//
//nolint:misspell // several languages
var jiraNames = newVocabulary(map[field]string{
	title: "summary, résumé, resumen, resumo, zusammenfassung",
	id: "issue key, work item key, clé de ticket, clé du ticket, clé de demande, clave de incidencia, clave de la incidencia, clave de actividad, " +
		"chave da item, chave do item, chave da pendência, vorgangsschlüssel",
	secondID:    "issue id, work item id, id de ticket, id du ticket, id de la incidencia, id da item, id do item, vorgangs-id",
	description: "description, descripción, descrição, beschreibung",
	status:      "status, état, estado",
	category:    "status category, catégorie d'état, categoría de estado, categoria do status, statuskategorie",
	resolution:  "resolution, resolución, resolução, lösung",
	priority:    "priority, priorité, prioridad, prioridade, priorität",
	assignee:    "assignee, personne assignée, responsable, persona asignada, responsável, zugewiesene person, bearbeiter",
	creator:     "reporter, rapporteur, informador, relator, autor, creator, créateur, creador, criador, ersteller",
	due:         "due date, date d'échéance, échéance, fecha de vencimiento, data limite, data de entrega, fälligkeitsdatum",
	created:     "created, création, creada, creado, criado, erstellt",
	updated:     "updated, mise à jour, actualizada, actualizado, atualizado(a), atualizado, aktualisiert",
	completed:   "resolved, résolu, résolue, resuelta, resuelto, resolvido, erledigt",
	rank:        "custom field (rank), champs personnalisés (rank), campo personalizado (rank), benutzerdefinierte felder (rank)",
	project:     "project name, space name, nom du projet, nombre del proyecto, nome do projeto, projektname",
	labels:      "labels, étiquettes, etiquetas, categorias, rótulos, stichwörter",
	parent: "parent, parent id, parent key, id du parent, clé parent, principal, clave principal, id principal, pai, chave pai, übergeordnet, " +
		"custom field (epic link), champs personnalisés (epic link), campo personalizado (epic link), benutzerdefinierte felder (epic link)",
	comment:    "comment, comments, commentaire, comentario, comentar, kommentar",
	attachment: "attachment, pièce jointe, adjunto, anexo, anhang",
})

// An inward link on an issue names what blocks it.
var jiraDirections = source.Words(map[field]string{
	blockedBy: "inward, entrant, entrante, interna, interno, entrada, eingehende, eingehender",
	blocks:    "outward, sortant, saliente, externa, externo, saída, ausgehende, ausgehender",
})

var jiraCategories = source.Words(map[board.PortableColumn]string{
	{Stage: board.BacklogStage}: "to do, new, à faire, por hacer, tareas por hacer, itens pendentes, tarefas pendentes, a fazer, zu erledigen, aufgaben",
	{Stage: board.ActiveStage}:  "in progress, en cours, en curso, em andamento, in arbeit, wird ausgeführt",
	{Ends: board.Completed}:     "done, complete, terminé, terminé(e), listo, finalizada, itens concluídos, concluído, fertig, erledigt",
})

// jiraCancelledResolutions are the resolutions, beside the usual words for cancelled, by which an issue ends undone.
var jiraCancelledResolutions = source.WordSet("declined, cannot reproduce, incomplete, invalid, not a bug, as designed, works as designed, withdrawn, doublon, duplicado, duplicada, duplikat")
