package web

func (s *site) routeTasks(r router) {
	r.get("/t/:task", s.live(s.showTask))
	r.form("/t/:task/edit", s.live(s.showEdit), s.editTask)
	r.form("/t/:task/description", s.showEarlierDescription, s.putBackDescription)
	r.form("/t/:task/comment", s.showTask, s.addComment)
	r.form("/t/:task/update", s.showTask, s.updateTask)
	r.form("/t/:task/move", s.showMove, s.moveTask)
	r.form("/t/:task/ask", s.showAsk, s.ask)
	for action, perform := range s.taskActions() {
		r.form("/t/:task/"+string(action), s.showAction(action), s.performAction(action, perform))
	}

	r.upload("/t/:task/attachments", s.showTask, s.upload)
	r.form("/t/:task/detach", s.showTask, s.removeAttachment)
	r.get("/attachments/:attachment", s.sendAttachment)
}
