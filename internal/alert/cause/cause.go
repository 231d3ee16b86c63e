// Package cause says what each cause of an alert means: its kind and severity, who may see it, its page in the panel, and
// its words in both languages. It needs no database.
package cause

import (
	"fmt"
	"maps"
	"slices"
	"time"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/list"
)

// Cause is why an alert opens. The contract's AlertCause describes each.
type Cause string

// The causes.
const (
	DeviceFailing          Cause = "device_failing"
	RunLost                Cause = "run_lost"
	StopUnconfirmed        Cause = "stop_unconfirmed"
	DeviceSilent           Cause = "device_silent"
	ExecutionFailed        Cause = "execution_failed"
	ExecutionNeedsOperator Cause = "execution_needs_operator"
	NoWorker               Cause = "no_worker"
	ScheduleBlocked        Cause = "schedule_blocked"
	OccurrenceMissed       Cause = "occurrence_missed"
	NoGateway              Cause = "no_gateway"
	MailDutyFailing        Cause = "mail_duty_failing"
	MailDayLost            Cause = "mail_day_lost"
	MailUndelivered        Cause = "mail_undelivered"
	BrokerDown             Cause = "broker_down"
	BrokerWarning          Cause = "broker_warning"
	ClockJumped            Cause = "clock_jumped"
	WrittenOff             Cause = "written_off"
	SubscriptionFailing    Cause = "subscription_failing"
	LongTransaction        Cause = "long_transaction"
)

// The keys of an alert's arguments.
const (
	Hold      = "hold"
	Reason    = "reason"
	Stop      = "stop"
	Workflow  = "workflow"
	ErrorCode = "error_code"
)

// Enum pairs the causes with the contract's.
var Enum = convert.NewEnum[Cause, adminv1.AlertCause]()

// Item is one device, run or other thing that is in trouble.
type Item struct {
	// Key tells it from the other items of its cause, in any alert.
	Key string `json:"k"`
	// Arguments choose its alert.
	Arguments map[string]string `json:"a,omitempty"`
	// Name is empty for an item that has a device.
	Name     string `json:"n,omitempty"`
	DeviceID string `json:"d,omitempty"`
	// RecordID is its run, its execution or its subscription.
	RecordID  int64  `json:"r,omitempty"`
	ErrorCode string `json:"c,omitempty"`
	Detail    string `json:"t,omitempty"`
	// Grace is for what a check infers from having heard nothing. The item is not added until the leader has been running for that long.
	Grace time.Duration `json:"-"`
}

// HoldArguments are those of a hold's alert.
func HoldArguments(id int64, reason string, stop bool) map[string]string {
	return map[string]string{Hold: fmt.Sprint(id), Reason: storable.Truncate(reason, maxTitleLength), Stop: fmt.Sprint(stop)}
}

// Keys returns those of the items.
func Keys(items []Item) []string {
	return list.Map(items, func(item Item) string { return item.Key })
}

// RecordIDs returns those of the items.
func RecordIDs(items []Item) []int64 {
	return list.Map(items, func(item Item) int64 { return item.RecordID })
}

// KeySet is Keys as a set.
func KeySet(items []Item) map[string]bool {
	keys := make(map[string]bool, len(items))
	for _, item := range items {
		keys[item.Key] = true
	}

	return keys
}

type traits struct {
	kind     adminv1.AlertKind
	critical bool
	// loss says that it stays open until somebody acknowledges it.
	loss    bool
	subject subject
}

var traitsOf = map[Cause]traits{
	DeviceFailing:          {kind: adminv1.AlertKind_ALERT_KIND_DEVICE_FAILING, subject: devices},
	RunLost:                {kind: adminv1.AlertKind_ALERT_KIND_RUN_LOST, subject: runs, critical: true, loss: true},
	StopUnconfirmed:        {kind: adminv1.AlertKind_ALERT_KIND_STOP_UNCONFIRMED, subject: devices, critical: true},
	DeviceSilent:           {kind: adminv1.AlertKind_ALERT_KIND_DEVICE_SILENT, subject: devices},
	ExecutionFailed:        {kind: adminv1.AlertKind_ALERT_KIND_EXECUTION_FAILED, subject: executions, critical: true, loss: true},
	ExecutionNeedsOperator: {kind: adminv1.AlertKind_ALERT_KIND_EXECUTION_FAILED, subject: executions, critical: true},
	NoWorker:               {kind: adminv1.AlertKind_ALERT_KIND_WORK_STALLED, subject: handlers, critical: true},
	ScheduleBlocked:        {kind: adminv1.AlertKind_ALERT_KIND_WORK_STALLED, subject: workflows},
	OccurrenceMissed:       {kind: adminv1.AlertKind_ALERT_KIND_WORK_STALLED, subject: workflows, critical: true, loss: true},
	NoGateway:              {kind: adminv1.AlertKind_ALERT_KIND_WORK_STALLED, subject: devices, critical: true},
	MailDutyFailing:        {kind: adminv1.AlertKind_ALERT_KIND_MAIL, subject: mailDuties},
	MailDayLost:            {kind: adminv1.AlertKind_ALERT_KIND_MAIL, subject: mailDays, loss: true},
	MailUndelivered:        {kind: adminv1.AlertKind_ALERT_KIND_MAIL, subject: mailDays, loss: true},
	BrokerDown:             {kind: adminv1.AlertKind_ALERT_KIND_SYSTEM, subject: brokers, critical: true},
	BrokerWarning:          {kind: adminv1.AlertKind_ALERT_KIND_SYSTEM, subject: brokers},
	ClockJumped:            {kind: adminv1.AlertKind_ALERT_KIND_SYSTEM, subject: database},
	WrittenOff:             {kind: adminv1.AlertKind_ALERT_KIND_SYSTEM, subject: database, critical: true},
	SubscriptionFailing:    {kind: adminv1.AlertKind_ALERT_KIND_SYSTEM, subject: subscriptions},
	LongTransaction:        {kind: adminv1.AlertKind_ALERT_KIND_SYSTEM, subject: transactions},
}

// All returns the causes, by name.
func All() []Cause {
	return slices.Sorted(maps.Keys(traitsOf))
}

// Kind is that of the cause's alerts.
func (c Cause) Kind() adminv1.AlertKind {
	return traitsOf[c].kind
}

// Critical reports whether something was lost or is unsafe, or nothing goes on until somebody acts.
func (c Cause) Critical() bool {
	return traitsOf[c].critical
}

// Severity is that of the cause's alerts.
func (c Cause) Severity() adminv1.AlertSeverity {
	if c.Critical() {
		return adminv1.AlertSeverity_ALERT_SEVERITY_CRITICAL
	}

	return adminv1.AlertSeverity_ALERT_SEVERITY_WARNING
}

// IsLoss reports whether its items stay open until somebody acknowledges them, or makes the loss good.
func (c Cause) IsLoss() bool {
	return traitsOf[c].loss
}

// HasDevices reports whether each of its items has a device.
func (c Cause) HasDevices() bool {
	return traitsOf[c].subject == devices || traitsOf[c].subject == runs
}
