package cause

import (
	"testing"

	"github.com/stretchr/testify/assert"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

func TestEveryCauseOfTheContractHasItsWordsAndItsPage(t *testing.T) {
	for number := 1; number < len(adminv1.AlertCause_name); number++ {
		for _, language := range []notificationv1.Language{notificationv1.Language_LANGUAGE_ENGLISH, notificationv1.Language_LANGUAGE_TURKISH} {
			alert := &adminv1.Alert{Id: 7, Cause: adminv1.AlertCause(number), Count: 1}
			alert.Examples = []*adminv1.AlertItem{Enum.Decode(alert.GetCause()).Encode(Item{Name: "x", ErrorCode: "TWO\r\nLINES", RecordID: 3})}
			Describe(alert, language)

			assert.NotZero(t, alert.GetKind(), alert)
			assert.NotEmpty(t, alert.GetAdvice(), alert)
			assert.Regexp(t, `^[^{}:\r\n][^{}\r\n]+$`, alert.GetSummary(), alert)
			assert.Regexp(t, `^/`, alert.GetPath(), alert)
		}
	}
}

func TestASubscriptionForSomeDevicesGetsOtherAlertsOnlyByName(t *testing.T) {
	north, stalled := map[string]string{"farm": "north"}, []adminv1.AlertKind{adminv1.AlertKind_ALERT_KIND_WORK_STALLED}

	assert.Equal(t, All(), ForSubscription(nil, nil, 0).Causes)
	assert.Equal(t, []Cause{DeviceFailing, DeviceSilent, NoGateway, RunLost, StopUnconfirmed}, ForSubscription(nil, north, 0).Causes)
	assert.Equal(t, []Cause{NoGateway, NoWorker, OccurrenceMissed, ScheduleBlocked}, ForSubscription(stalled, north, 0).Causes)
}
