package app

import (
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/workflow"
)

// The connection budget. A transaction that waits for a lock keeps its connection, so each kind that may queue behind a
// long one has a limit, and further callers wait without a connection.
const (
	jobChanges        = 3
	stops             = 2
	mailLists         = 2
	mailDecisions     = 1
	workflowOperators = 2

	limitedConnections = jobChanges + stops + automation.ResultTransactions + mailLists + mailDecisions + workflowOperators +
		auth.SignInTransactions
)

// This fails to compile unless the limits leave one connection free, even when all of them are used up.
const _ uint = postgres.DefaultConnections - limitedConnections - 1

var (
	automationLimits   = automation.Limits{Changes: jobChanges, Stops: stops}
	notificationLimits = notification.Limits{Lists: mailLists, Decisions: mailDecisions}
	workflowLimits     = workflow.Limits{Operators: workflowOperators}
)
