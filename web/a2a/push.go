package a2a

import (
	"context"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board/delegation"
)

const servesPushes = false

// addPush takes the push configuration that comes with a message.
func addPush(*delegation.Send, *a2a.PushConfig) error { return a2a.ErrPushNotificationNotSupported }

// CreateTaskPushConfig is not supported.
func (*handler) CreateTaskPushConfig(context.Context, *a2a.PushConfig) (*a2a.PushConfig, error) {
	return nil, a2a.ErrPushNotificationNotSupported
}

// GetTaskPushConfig is not supported.
func (*handler) GetTaskPushConfig(context.Context, *a2a.GetTaskPushConfigRequest) (*a2a.PushConfig, error) {
	return nil, a2a.ErrPushNotificationNotSupported
}

// ListTaskPushConfigs is not supported.
func (*handler) ListTaskPushConfigs(context.Context, *a2a.ListTaskPushConfigRequest) (*a2a.ListTaskPushConfigResponse, error) {
	return nil, a2a.ErrPushNotificationNotSupported
}

// DeleteTaskPushConfig is not supported.
func (*handler) DeleteTaskPushConfig(context.Context, *a2a.DeleteTaskPushConfigRequest) error {
	return a2a.ErrPushNotificationNotSupported
}
