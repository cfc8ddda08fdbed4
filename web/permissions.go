package web

import (
	"docket/board/standing"
	"docket/web/internal/views"
	accountview "docket/web/internal/views/account"
)

func (s *site) showPermissions(v visit) (err error) {
	page := accountview.Permissions{Flash: v.flash()}
	if v.QueryParam(accountview.EndedParam) != "" {
		page.Part = standing.Ended
	}
	page.Page, err = s.board.Permissions.List(v.ctx, v.me, page.Part, v.paging())
	if err != nil {
		return err
	}
	return s.show(v, "", page)
}

func (s *site) showPermission(v visit) error {
	permission, uses, err := s.board.Permissions.Uses(v.ctx, v.me, v.Param("permission"), v.paging())
	if err != nil {
		return err
	}
	return s.show(v, "", accountview.Permission{Permission: permission, Uses: uses})
}

func (s *site) revokePermission(v visit) error {
	if err := s.board.Permissions.Revoke(v.ctx, v.me, v.Param("permission")); err != nil {
		return err
	}
	return v.goTo(views.PermissionRevoked.At(views.PermissionsPath))
}
