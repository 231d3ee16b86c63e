package cause

import (
	"cmp"
	"fmt"
	"net/url"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/api/storable"
)

// subject is what a cause's items are. It is named as their collection is in the audit trail.
type subject string

const (
	devices       subject = "devices"
	runs          subject = "runs"
	executions    subject = "executions"
	handlers      subject = "handlers"
	workflows     subject = "workflows"
	mailDuties    subject = "notification-duties"
	mailDays      subject = "notification-runs"
	brokers       subject = "brokers"
	database      subject = "database"
	subscriptions subject = "subscriptions"
	transactions  subject = "transactions"
)

const maxTitleLength = 60

// Titled adds what people call a thing to its id, as in: pump-1 “North well”.
func Titled(id, title string) string {
	if title == "" || title == id {
		return id
	}

	return id + " “" + storable.Truncate(title, maxTitleLength) + "”"
}

// Encode returns an item as the API shows it, without its id and its times.
func (c Cause) Encode(item Item) *adminv1.AlertItem {
	encoded := &adminv1.AlertItem{Name: cmp.Or(item.Name, item.DeviceID), DeviceId: item.DeviceID, ErrorCode: item.ErrorCode, Detail: item.Detail}
	of, id := traitsOf[c].subject, encoded.GetName()

	switch of {
	case devices:
		encoded.RunId, encoded.Path = item.RecordID, "/devices/"+url.PathEscape(id)
		if item.RecordID != 0 {
			encoded.Path = fmt.Sprint("/runs/", item.RecordID)
		}
	case runs:
		id = fmt.Sprint(item.RecordID)
		encoded.RunId, encoded.Path = item.RecordID, "/runs/"+id
	case executions:
		id = fmt.Sprint(item.RecordID)
		encoded.ExecutionId, encoded.Path = item.RecordID, "/executions/"+id
	case handlers:
		encoded.ExecutionId, encoded.Path = item.RecordID, fmt.Sprint("/executions/", item.RecordID)
	case workflows:
		encoded.Path = "/workflows/" + url.PathEscape(id)
	case mailDuties:
		encoded.Path = "/mail"
	case mailDays:
		encoded.Path = "/mail/" + id
	case subscriptions:
		id, encoded.Path = fmt.Sprint(item.RecordID), "/subscriptions"
	case transactions:
		id, encoded.Path = item.Key, "/"
	case brokers, database:
		encoded.Path = "/"
	}

	encoded.Resource = string(of) + "/" + id

	return encoded
}

// locate returns an alert's resource, and the page on which it is mended. A loss is acknowledged on the alert's own page,
// which also lists the items of any alert that has several.
func (c Cause) locate(alert *adminv1.Alert) (resource, path string) {
	resource, path = string(traitsOf[c].subject), fmt.Sprint("/alerts/", alert.GetId())

	only := alert.GetCount() == 1 && len(alert.GetExamples()) == 1
	if only {
		resource = alert.GetExamples()[0].GetResource()
	}

	switch hold, workflow := alert.GetArguments()[Hold], alert.GetArguments()[Workflow]; {
	case hold != "":
		return "holds/" + hold, "/holds/" + hold
	case workflow != "":
		resource = "workflows/" + workflow
	}

	if only && !c.IsLoss() {
		path = alert.GetExamples()[0].GetPath()
	}

	return resource, path
}
