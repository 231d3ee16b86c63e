package server

import (
	"context"

	"github.com/dakik-dev/dakik/internal/auth"
)

func callerOf(ctx context.Context) auth.Caller {
	return auth.CallerFrom(ctx)
}
