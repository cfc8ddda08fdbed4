package main

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"docket/cmd/docket-bench/internal/seed"
)

const (
	largeGroup = 30_000
	groupLabel = "large-group"
)

var changeStalls = []stall{
	groupStall("delete 30,000 subtasks", actOn("delete")),
	groupStall("rename the label of 30,000 subtasks", func(ctx context.Context, admin session, group string) error {
		project, _, _ := strings.Cut(group, "-")
		_, err := admin.post(ctx, "/p/"+project+"/settings/labels/rename", url.Values{"label": {groupLabel}, "name": {"renamed-group"}})
		return err
	}),
	groupStall("pause, resume, cancel and archive 30,000 subtasks", actOn("pause", "resume", "cancel", "archive")),
	groupStall("fail and retry 30,000 subtasks", actOn("fail", "retry-steps")),
}

// groupChange is what an admin does to a group.
type groupChange func(ctx context.Context, admin session, group string) error

// actOn takes actions from a task's menu, one after another.
func actOn(actions ...string) groupChange {
	return func(ctx context.Context, admin session, group string) error {
		for _, action := range actions {
			if _, err := admin.post(ctx, "/t/"+group+"/"+action, url.Values{}); err != nil {
				return err
			}
		}
		return nil
	}
}

func groupStall(name string, change groupChange) stall {
	return stall{name: name, capMegabytes: 300, prepare: func(ctx context.Context, s *stage) (func(context.Context) error, error) {
		group, err := createLabelledGroup(ctx, s.client(s.token), s.scaled(largeGroup))
		return func(ctx context.Context) error {
			admin, err := s.signIn(ctx, seed.People[0].Email)
			if err != nil {
				return err
			}
			return change(ctx, admin, group)
		}, err
	}}
}

func createLabelledGroup(ctx context.Context, c *client, steps int) (string, error) {
	group, err := c.value(ctx, toolCall(plain, "create_task", `{"title":"Check the claims","ends_with_subtasks":true}`, `"key":"`))
	r := newRand(1)
	for made := 0; made < steps && err == nil; made += subtasksPerCall {
		var subtasks []string
		for range min(subtasksPerCall, steps-made) {
			subtasks = append(subtasks, fmt.Sprintf(`{"title":%q,"labels":[%q]}`, seed.Title(r), groupLabel))
		}
		err = c.do(ctx, toolCall(plain, "update_task", fmt.Sprintf(`{"task":%q,"add_subtasks":[%s]}`, group, strings.Join(subtasks, ",")), `"key":"`))
	}
	return group, err
}
